"""Layouts that have no sample, and tables made by hand."""

from datetime import date, time
from io import BytesIO

import pytest
import xlwt
from openpyxl import load_workbook

from staffdesk.errors import Invalid
from staffdesk.hr.importing.templates import KINDS, template
from staffdesk.persistence.tables import hr

APPROVAL = "数据id,审批编号,标题,审批状态,审批结果,发起时间,发起人工号,发起人UserID,发起人姓名"
FILLED = {
    "roster": ["7", "张伟", "研发部", "工程师", "", "zw@x.cn", date(2020, 1, 2), date(2010, 7, 1)],
    "attendance": ["7", "张伟", date(2026, 9, 1), time(9, 12), time(18), 12, 0, 0, 0, 2],
    "overtime": ["7", "张伟", date(2026, 8, 3), 3, "调休", "approved"],
    "leave": [
        "7",
        "张伟",
        "年假",
        date(2026, 9, 7),
        date(2026, 9, 8),
        "下午",
        "下午",
        1.5,
        "已通过",
    ],
    "leave_balance": ["7", "张伟", date(2026, 8, 31), "年假", "天", 1, 10, 2, 9],
    "payroll": ["7", "张伟", "2026-09", 8700, 150, 0, 0, 8850, 900, 600, 70, 7280],
}


def leave_of(admin):
    rows = admin.rows(hr.leave_requests)
    return [(r.leave_type, r.start.day, r.start_half, r.end_half, r.amount, r.unit) for r in rows]


@pytest.mark.parametrize("language", ["zh", "en"])
def test_templates_are_no_error_when_empty_and_give_right_answers_when_filled(admin, language):
    for kind in KINDS:
        empty = admin.importer.run("a.xlsx", template(kind, language))
        assert (empty.layout, empty.records, empty.skipped) == (kind, 0, ())
        book = load_workbook(BytesIO(template(kind, language)))
        book.active.append(FILLED[kind])
        book.save(file := BytesIO())
        filled = admin.importer.run("a.xlsx", file.getvalue())
        assert (filled.layout, filled.added, filled.skipped, filled.notes) == (kind, 1, (), ())
    person = admin.person("zw@x.cn")
    assert (person.title, person.career_started_on) == ("工程师", date(2010, 7, 1))
    month = admin.september("7")
    assert (month["late_count"], month["late_minutes"], month["overtime_hours"]) == (1, 12, 2)
    assert admin.ask("get_overtime", "7", month="2026-08")["in_lieu_hours"] == 3
    assert admin.ask("get_leave", "7")["balances"][0]["remaining"] == 7.5
    slip = admin.ask("get_payslip", "7")
    assert (slip["gross_pay"], slip["net_pay"], len(slip["lines"])) == (8850, 7280, 9)


def test_a_time_clocks_report_gives_times_lateness_absence_and_leave(admin):
    period = "2026-08-31 ~ 2026-09-03"
    sheets = {
        "排班信息": [
            "排 班 信 息 表",
            f"统计日期:,{period},特殊班次:25-请假",
            "工号,姓名,部门,31,1,2,3",
            ",,,一,二,三,四",
            "1,张伟,公司,1,1,1,1",
            "2,李娜,公司,1,25,26,",
        ],
        "考勤汇总": [
            "考 勤 汇 总 表",
            period,
            "工号,姓名,部门,工作时数,,迟到,,出勤天数(标准/实际)",
            ",,,标准,实际,次数,分数",
            "1,张伟,公司,32:00,16:00,1,12,4/3",
        ],
        "考勤记录": [
            "考 勤 记 录 表",
            "",
            f"考勤时间,,{period},制表时间,2026-09-04",
            [31, 1, 2, 3],
            "工 号:,,1,,姓 名:,,张伟,部 门:,公司",
            "08:5612:1118:07,09:1218:00,,08:58",
            "工 号:,,2,,姓 名:,,李娜,部 门:,公司",
            "08:5018:00",
        ],
        "异常统计": [
            *("异 常 统 计 表", f"统计日期:,{period}"),
            "工号,姓名,部门,日期,第一时段,,第二时段,,迟到时间\n(分钟),早退时间\n(分钟),缺勤时间\n(分钟),合计",
            ",,,,上班,下班,上班,下班",
            "1,张伟,公司,2026-09-01,09:12,18:00,,,12,0,0,12",
            "1,张伟,公司,2026-09-02,,,,,0,0,480,480",
            "1,张伟,公司,2026-09-03,08:58,,,,0,0,480,480",
            "2,李娜,公司,2026-09-01,,,,,0,0,480,480",
        ],
        "1.2": ["考 勤 卡 表", "部门,公司,姓名,张伟", f"日期,{period},工号,1"],
    }
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for at, row in enumerate(rows):
            for column, cell in enumerate(row.split(",") if isinstance(row, str) else row):
                sheet.write(at, column, cell)
    book.save(file := BytesIO())
    report = admin.importer.run("report.xls", file.getvalue())
    assert (report.layout, report.people, report.records) == ("clock_report", 2, 7)
    assert report.totals == {"late_count": 1, "late_minutes": 12}
    assert not report.skipped + report.notes
    zhang, li = admin.september("张伟"), admin.september("李娜")
    assert [zhang[key] for key in ("days_present", "absent_days", "missing_punches")] == [2, 1, 1]
    assert (li["absent_days"], li["trip_days"], li["leave"][0]["amount"]) == (0, 1, 1)
    assert admin.rows(hr.attendance)[0].last_out == "18:07"


def test_dingtalk_leave_approvals_keep_their_halves_and_units(admin):
    header, who = (
        f"{APPROVAL},请假类型,开始时间,结束时间,时长",
        "完成,同意,2026-09-01 09:00,7,u7,张伟",
    )
    report = admin.csv(
        *(header, header),
        f"a,1,张伟提交的请假,{who},年假,2026-09-07 下午,2026-09-08 上午,1天",
        f"b,2,张伟提交的请假,{who},事假,2026-09-09 14:00,2026-09-09 18:00,4",
        f"c,3,张伟提交的请假,{who},年假,2026-09-10 09:00,2026-09-11 18:00,2",
        f"d,4,张伟提交的出差,{who},,2026-09-14 09:00,2026-09-14 18:00,8",
    )
    assert (report.layout, [row for row, _ in report.skipped]) == ("dingtalk_approval", [6])
    assert leave_of(admin) == [
        ("年假", 7, "pm", "am", 1, "days"),
        ("事假", 9, "pm", "pm", 4, "hours"),
        ("年假", 10, "am", "pm", 2, "days"),
    ]


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(
    ("follow_up", "hours"),
    [
        ("[修改],已修改,同意", 1),
        ("[撤销],完成,同意", 0),
        ("[撤销],已撤销,", 3),
        ("[修改],审批中,", 3),
    ],
)
def test_a_follow_up_in_another_file_is_never_added_to_its_request(
    admin, follow_up, hours, backwards
):
    spell = "2026-09-02 09:00,7,u7,张伟,2026-09-01 19:00,2026-09-01 22:00"
    rows = [f"a,1,张伟提交的加班,完成,同意,{spell},3", f"b,1,张伟提交的加班{follow_up},{spell},1"]
    for row in reversed(rows) if backwards else rows:
        admin.csv(f"{APPROVAL},开始时间,结束时间,时长", row)
    assert admin.ask("get_overtime", "7", month="2026-09")["overtime_hours"] == hours


def test_feishus_hours_become_minutes(admin):
    report = admin.csv(
        "基本信息,,,考勤信息,,,,,,",
        "姓名,工号,日期,班次,上班 1 打卡时间,上班 1 打卡结果,"
        "下班 1 打卡时间,应出勤天数,实际出勤天数,迟到时长(小时)",
        "张伟,7,2026-09-01,早班,09:30,迟到,18:00,1,1,0.5",
    )
    assert report.layout == "feishu_attendance"
    assert report.totals == {"late_count": 1, "late_minutes": 30}


def test_serious_lateness_is_lateness_and_overtime_for_time_off_is_not_paid(admin):
    admin.csv(
        "姓名,UserId,日期,班次,出勤天数,迟到次数,迟到时长,严重迟到次数,严重迟到时长,加班总时长,工作日（转调休）,工作日（转加班费）",
        "张伟,u7,26-09-01 星期二,白班,1,,,1,75,3,2,1",
    )
    day = admin.rows(hr.attendance)[0]
    assert (day.late_count, day.late_minutes, day.overtime_hours, day.overtime_paid_hours) == (
        1,
        75,
        3,
        1,
    )


def test_a_sheet_of_words_or_bare_times_is_understood(admin):
    admin.configure(work_starts="09:00", work_ends="18:00")
    days = ["09:20,18:00,", "08:55,,", ",,absent", ",,sick leave", "09:05 AM,6:00 PM,present"]
    rows = (f"7,2026-09-0{n},{day}" for n, day in zip((1, 2, 3, 4, 7), days, strict=True))
    admin.csv("Employee ID,Date,Check-in,Check-out,Status", *rows)
    month = admin.september("7")
    figures = ("days_present", "late_count", "late_minutes", "missing_punches", "absent_days")
    assert [month[key] for key in figures] == [3, 1, 20, 1, 1]
    assert month["leave"] == [{"type": "病假", "amount": 1, "unit": "days"}]


def test_a_night_shift_across_two_logs_is_one_day(admin):
    header = "工号,姓名,打卡时间,打卡结果"
    admin.csv(header, "7,张伟,2026-09-02 06:01,正常", "7,张伟,2026-09-02 07:00,打卡无效:已更新")
    report = admin.csv(header, "7,张伟,2026-09-01 21:58,正常")
    assert (report.layout, report.added) == ("punches", 1)
    days = [(row.day.day, row.first_in, row.last_out) for row in admin.rows(hr.attendance)]
    assert days == [(1, "21:58", "06:01")]


def test_a_corrected_file_replaces_what_it_covers_and_no_more(admin):
    days, leave = "工号,日期,迟到分钟", "工号,请假类型,开始日期,结束日期"
    admin.csv(days, "7,2026-09-01,10", "7,2026-09-02,20")
    report = admin.csv(days, "7,2026-09-02,5")
    assert (report.added, report.updated, admin.september("7")["late_minutes"]) == (0, 1, 15)
    admin.csv(leave, "7,年假,2026-09-07,2026-09-09", "7,事假,2026-09-21,2026-09-21")
    admin.csv(leave, "7,年假,2026-09-08,2026-09-09")
    assert sorted(row.start.day for row in admin.rows(hr.leave_requests)) == [8, 21]


def test_two_spells_of_overtime_on_one_day_both_count(admin):
    rows = ("工号,加班日期,加班时长", "7,2026-09-01,2", "7,2026-09-01,1.5")
    assert admin.csv(*rows).totals == {"overtime_hours": 3.5}
    admin.csv(*rows[:2])
    assert admin.ask("get_overtime", "7", month="2026-09")["overtime_hours"] == 2


def test_leave_filed_here_and_then_exported_counts_once(admin):
    admin.csv("工号,姓名,上级工号", "1,王芳,", "7,张伟,1")
    admin.csv("工号,截至日期,年假剩余", "7,2026-09-30,5")
    dates = {"start": "2026-10-12", "end": "2026-10-13"}
    draft = admin.ask("request_leave", "7", leave_type="年假", **dates)["action"]
    filed = admin.desk.leave.confirm("7", draft["id"], admin.now)["request_id"]
    admin.desk.leave.decide("1", filed, "approve", None, admin.now)
    admin.csv("工号,请假类型,开始日期,结束日期", "7,年假,2026-10-12,2026-10-13")
    admin.csv("工号,日期,出勤天数,年假(天)", "7,2026-10-12,0,1", "7,2026-10-13,0,1")
    assert admin.ask("get_leave", "7")["balances"][0]["remaining"] == 3


@pytest.mark.parametrize(
    "lines",
    [
        ("工号,姓名,剩余年假天数,调休余额(小时)", "7,张伟,3.5,8"),
        ("假期余额", "姓名,工号,年假(天),调休(小时)", "张伟,7,3.5,8"),
        ("Employee ID,Annual leave balance,TOIL balance (hours)", "7,3.5,8"),
        ("工号,假期类型,余额", "7,年假,3.5天", "7,调休,8小时"),
        ("工号,上年剩余年假,应休年假,已休年假,调休剩余小时", "7,1,5,2.5,8"),
        ("2026年年假统计表", "工号,应休天数,已休天数,剩余天数,剩余调休(小时)", "7,5,1.5,3.5,8"),
        (",调休（小时）,,年假（天）,工号", "剩余,已用,剩余,已休,", "8,0,3.5,1,7"),
    ],
)
def test_hand_made_balance_sheets_give_the_same_balances(admin, lines):
    assert admin.csv(*lines).layout == "leave_balance"
    stated = {(row.leave_type, float(row.remaining), row.unit) for row in admin.rows(hr.balances)}
    assert stated == {("年假", 3.5, "days"), ("调休", 8, "hours")}


def test_an_undated_balance_sheet_adds_nothing_on_a_later_day(admin):
    assert "2026-10-09" in admin.csv("工号,年假剩余", "7,5").notes[0]
    admin.now = admin.now.replace(month=11)
    assert admin.csv("工号,年假剩余", "7,5").added == 0


def test_a_payroll_needs_its_month_and_an_empty_net_pay_is_unknown(admin):
    lines = ("工号,Account,应发工资,实发工资", "7,12345678,9000.005,")
    with pytest.raises(Invalid, match="月份"):
        admin.csv("导出日期 2026-10-08", *lines)
    admin.csv("2026年9月工资表 发放日期:2026年10月", *lines)
    slip = admin.rows(hr.payslips)[0]
    assert (slip.month.month, slip.net_pay, slip.lines) == (9, None, [["应发工资", "9000.01"]])


def test_a_rosters_relatives_and_former_jobs_are_not_staff(admin):
    report = admin.xlsx(
        员工主表=["姓名,身份证号,当前状态", "张伟,990000199001010011,在职"],
        家庭成员=["姓名,部门,职位", "张母,财务部,会计"],
        工作经历=["姓名,开始日期,结束日期,一级部门", "张伟,2010-01-01,2019-01-01,别家"],
    )
    assert (report.people, len(report.notes), admin.person("张伟").hired_on) == (1, 2, None)


def test_a_company_adds_its_own_header_names(admin):
    lines = ("Personalnummer,Tag,Verspätung (min)", "7,2026-09-01,12")
    with pytest.raises(Invalid, match="Headers found: Personalnummer, Tag"):
        admin.csv(*lines)
    admin.configure(headers={"工号": ["Personalnummer"], "date": ["Tag"], "late": ["Verspätung"]})
    assert admin.csv(*lines).totals["late_minutes"] == 12


def test_a_column_of_leave_in_half_days_is_named_and_not_guessed(admin):
    report = admin.csv("工号,姓名,日期,迟到分钟,年假(半天)", "7,张伟,2026-09-01,0,1")
    assert "年假(半天)" in "".join(report.notes)
