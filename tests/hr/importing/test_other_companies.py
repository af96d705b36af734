"""The known layouts, as another company's settings or habits would change them."""

import csv
from datetime import date
from io import StringIO

import pytest
from python_calamine import CalamineWorkbook

from staffdesk.errors import Invalid
from staffdesk.persistence.tables import hr


def dingtalk_sheet(samples, name, without=None):
    book = CalamineWorkbook.from_path(samples / "dingtalk-attendance.xlsx")
    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
    kept = [at for at, label in enumerate(rows[2]) if label != without]
    csv.writer(text := StringIO()).writerows([row[at] for at in kept] for row in rows)
    return text.getvalue()


def test_a_dingtalk_report_without_user_ids_gives_the_same_days(admin, samples):
    report = admin.csv(dingtalk_sheet(samples, "每日统计", without="UserId"))
    assert (report.layout, report.added) == ("dingtalk_attendance", 210)
    whole = admin.samples("dingtalk-attendance.xlsx")
    assert (whole.added, whole.updated) == (0, 0)


def test_monthly_totals_alone_are_refused_with_the_sheet_to_export(admin, samples):
    with pytest.raises(Invalid, match="每日统计"):
        admin.csv(dingtalk_sheet(samples, "月度汇总"))


@pytest.mark.parametrize(
    "header",
    [
        "考勤号码,日期,上班时间,下班时间,签到时间,签退时间,迟到时间,是否旷工",
        "AC-No.,Date,On duty,Off duty,Clock In,Clock Out,Late,Absent",
    ],
)
def test_the_times_that_were_due_are_not_taken_for_punches(admin, header):
    admin.csv(header, "7,2026/9/1,09:00,18:00,09:12,18:05,00:12,", "7,2026/9/2,09:00,18:00,,,,True")
    days = [
        (d.first_in, d.last_out, d.late_minutes, d.absent_days) for d in admin.rows(hr.attendance)
    ]
    assert days == [("09:12", "18:05", 12, 0), (None, None, 0, 1)]


def test_a_clock_log_may_open_with_a_run_of_broken_dates(admin):
    broken = ["  1\t1971--10--29 -23:-41:-7\t1\t0\t1\t0"] * 40
    report = admin.csv(*broken, "  1\t2026-09-01 08:55:00\t1\t0\t1\t0", name="attlog.dat")
    assert (report.layout, report.records, len(report.skipped)) == ("zkteco_attlog", 1, 40)


@pytest.mark.parametrize(
    ("upper", "lower", "values"),
    [
        ("劳动合同,", "开始日期,结束日期", "2023-01-02,2026-01-01"),
        ("开始日期,结束日期", ",", "2023-01-02,2026-01-01"),
        ("合同,,", "类型,开始时间,结束时间", "固定期限,2025-01-02,2026-01-01"),
        ("紧急联系人,,", "姓名,phone,邮箱", "王芳,13800000000,wf@example.com"),
        ("税前工资", "", "9000"),
    ],
)
def test_a_rosters_contracts_contacts_and_salaries_change_nothing(admin, upper, lower, values):
    report = admin.csv(
        f"工号,姓名,一级部门,入职时间,员工状态,{upper}",
        f",,,,,{lower}",
        f"7,张伟,研发,2020-01-02,离职,{values}",
    )
    (person,) = admin.rows(hr.people)
    assert (report.layout, person.hired_on, person.has_left) == ("roster", date(2020, 1, 2), True)
    assert (person.email, person.phone) == ("", "")


def test_wecom_leave_approvals_tell_namesakes_apart_by_account(admin):
    admin.samples("wecom-daily.xlsx")
    report = admin.csv(
        "审批编号,申请人,申请人账号,请假类型,开始时间,结束时间,请假时长,当前审批状态",
        "1,陈一舟,ChenYiZhou01,年假,2026/10/12 上午,2026/10/13 下午,2.0天,已通过",
    )
    assert not report.unlinked
    assert [row.person_id for row in admin.rows(hr.leave_requests)] == ["ChenYiZhou01"]


@pytest.mark.parametrize(
    ("title", "sheet", "month"),
    [
        ("二〇二六年九月份工资表", "工资", 9),
        ("2026年十月工资表", "工资", 10),
        ("2026年十一月工资表", "工资", 11),
        ("2026年工资表", "2月", 2),
    ],
)
def test_a_payrolls_month_may_be_in_words_or_in_the_sheets_name(admin, title, sheet, month):
    admin.xlsx(**{sheet: [title, "工号,入职日期,应发小计,实发", "7,2020-01-02,9200,8300"]})
    (slip,) = admin.rows(hr.payslips)
    assert (slip.month, slip.gross_pay, slip.net_pay) == (date(2026, month, 1), 9200, 8300)


def test_leave_with_no_limit_does_not_cost_a_row_its_other_balances(admin):
    admin.csv("假期余额", "工号,年假(天),病假(天)", "7,5,不限制余额")
    assert [(row.leave_type, row.remaining) for row in admin.rows(hr.balances)] == [("年假", 5)]


def test_balances_that_cannot_be_read_never_pass_in_silence(admin):
    lines = ("工号,入职日期,年假（天）,,调休（小时）", "7,2020-01-02,1,5,8")
    with pytest.raises(Invalid, match="年假剩余"):
        admin.csv("假期余额表", *lines)
    report = admin.csv(*lines)
    assert (report.layout, "年假剩余" in report.notes[0]) == ("roster", True)
