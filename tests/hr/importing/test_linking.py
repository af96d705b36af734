from datetime import timedelta
from itertools import permutations

import pytest
from sqlalchemy import insert, update

from staffdesk.errors import Conflict, NotFound
from staffdesk.hr import demo
from staffdesk.hr.company import Company
from staffdesk.persistence import conversations, owners
from staffdesk.persistence.tables import chat, hr

ROSTER = "工号,姓名,入职日期,邮箱"
PAY = "邮箱,姓名,月份,实发工资"


def net_pay(admin, key):
    return admin.ask("get_payslip", key).get("net_pay")


def sign_in(admin, key):
    person_id, expiry = admin.person(key).id, admin.now + timedelta(days=1)
    with admin.database.writing() as connection:
        row = {"digest": key, "employee_id": person_id, "expires_at": expiry}
        connection.execute(insert(chat.tokens).values(row))
        owners.lock(connection, person_id, admin.now)
        conversations.create(connection, person_id, "你好", admin.now)


def test_a_unique_name_links_and_namesakes_are_reported(admin):
    report = admin.samples("wecom-daily.xlsx", "dingtalk-attendance.xlsx")
    assert admin.person("LinZhiXia") == admin.person("0012")
    doubts = {each.person.id: {c.id for c in each.candidates} for each in report.unlinked}
    assert doubts == {"ChenYiZhou": {"0027", "0105"}, "ChenYiZhou01": {"0027", "0105"}}


def test_a_link_by_hand_moves_the_records_and_later_files_follow_it(admin):
    admin.samples("dingtalk-attendance.xlsx", "payroll.xlsx")
    assert net_pay(admin, "0027") is None
    admin.importer.link("chenyizhou@example.com", "0027")
    assert net_pay(admin, "0027") == 9049.33
    admin.csv(PAY, "chenyizhou@example.com,陈一舟,2026-10,9100")
    assert net_pay(admin, "0027") == 9100
    assert [each.person.id for each in admin.importer.unlinked()] == ["chenyizhou01@example.com"]
    admin.importer.link("chenyizhou01@example.com", "chenyizhou01@example.com")
    assert not admin.importer.unlinked()


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_name_that_proves_not_to_be_unique_links_nobody_in_any_order(admin, order):
    files = [
        ("工号,姓名,日期,迟到次数", "1,张伟,2026-09-01,1"),
        (PAY, "zw@example.com,张伟,2026-09,8000"),
        (ROSTER, "1,张伟,2020-01-01,", "2,张伟,2021-01-01,"),
    ]
    report = [admin.csv(*files[at]) for at in order][-1]
    assert [net_pay(admin, key) for key in ("1", "2", "zw@example.com")] == [None, None, 8000]
    assert admin.september("1")["late_count"] == 1
    assert [each.person.id for each in report.unlinked] == ["zw@example.com"]


def test_tokens_conversations_and_appointments_survive_the_roster(admin):
    admin.samples("wecom-daily.xlsx", "1_attlog.dat")
    for key in ("LinZhiXia", "12", "27"):
        sign_in(admin, key)
    with admin.database.writing() as connection:
        people = update(hr.people)
        connection.execute(people.where(hr.people.c.id == "31").values(is_admin=True))
        connection.execute(people.where(hr.people.c.id == "44").values(manager_id="31"))
    admin.samples("roster-gbk.csv")
    lin = admin.person("0012").id
    owners = {row.digest: row.employee_id for row in admin.rows(chat.tokens)}
    assert owners == {"LinZhiXia": lin, "12": lin, "27": "27"}
    assert sorted(row.employee_id for row in admin.rows(chat.sessions)) == sorted([lin, lin, "27"])
    assert admin.person("0027").id == "27"
    assert admin.person("0031").is_admin
    assert admin.person("0044").manager_id == "0031"


def erasures(admin):
    return {row.employee_id: row.erasures for row in admin.rows(chat.owners)}


def test_servers_are_told_to_read_again_the_messages_of_someone_who_gains_conversations(admin):
    admin.samples("wecom-daily.xlsx", "1_attlog.dat")
    for key in ("LinZhiXia", "12"):
        sign_in(admin, key)
    admin.samples("roster-gbk.csv")
    assert erasures(admin) == {admin.person("0012").id: 1}


def test_a_mistyped_number_does_not_hand_over_a_payslip(admin):
    admin.csv(ROSTER, "1,张伟,2020-01-01,", "2,李娜,2020-01-01,")
    report = admin.csv("工号,姓名,月份,实发工资", "2,张伟,2026-09,8000")
    assert [row.person_id for row in admin.rows(hr.payslips)] == ["2-2"]
    admin.importer.link(report.unlinked[0].person.id, "1")
    assert (net_pay(admin, "1"), net_pay(admin, "2")) == (8000, None)


def test_a_number_given_to_a_new_hire_does_not_inherit_the_leavers_pay(admin):
    admin.csv(ROSTER, "7,张伟,2020-01-01,")
    admin.csv("工号,姓名,月份,实发工资", "7,张伟,2026-08,8000")
    admin.csv(ROSTER, "7,李娜,2026-09-01,")
    assert (net_pay(admin, "张伟"), net_pay(admin, "李娜")) == (8000, None)


def test_a_later_roster_corrects_a_name_or_an_id_card(admin):
    header = "工号,姓名,入职日期,身份证号"
    admin.csv(header, "1,张玮,2020-01-01,", "2,李娜,2020-01-01,990000199001010011")
    report = admin.csv(header, "1,张伟,2020-01-01,", "2,李娜,2020-01-01,990000199001010012")
    assert (report.added, report.updated) == (0, 2)
    assert [person.name for person in admin.desk.source.everyone()] == ["张伟", "李娜"]


@pytest.mark.parametrize("column", ["邮箱", "企业微信账号"])
def test_keys_that_a_roster_had_swapped_follow_its_correction(admin, column):
    header = f"工号,姓名,入职日期,{column}"
    admin.csv(header, "1,张伟,2020-01-01,b@x.cn", "2,张伟,2021-01-01,a@x.cn")
    admin.csv(f"{column},姓名,月份,实发工资", "a@x.cn,张伟,2026-09,100", "b@x.cn,张伟,2026-09,200")
    admin.csv(header, "1,张伟,2020-01-01,a@x.cn", "2,张伟,2021-01-01,b@x.cn")
    assert (net_pay(admin, "1"), net_pay(admin, "2")) == (100, 200)


def test_an_address_that_several_people_share_links_none_of_them(admin):
    report = admin.csv(ROSTER, "1,Ann Lee,2020-01-01,hr@x.cn", "2,Ann,2020-01-01,hr@x.cn")
    assert report.people == 2
    assert "given to several people" in report.notes[0]


def test_namesakes_with_nothing_to_tell_them_apart_get_no_payslip(admin):
    report = admin.csv("姓名,月份,实发工资", "张伟,2026-09,1", "张伟,2026-09,2", "李娜,2026-09,3")
    assert [row for row, _ in report.skipped] == [2, 3]
    assert [row.net_pay for row in admin.rows(hr.payslips)] == [3]


def test_a_clock_number_that_fits_the_wrong_employee_can_be_moved(admin):
    admin.csv(ROSTER, "0012,张伟,2020-01-01,", "0027,李娜,2020-01-01,")
    admin.csv("12\t2026-09-01 09:00:00\t1\t0", "12\t2026-09-01 18:00:00\t1\t1")
    assert admin.september("0012")["days_present"] == 1
    admin.importer.link("clock:12", "0027")
    admin.csv("12\t2026-09-02 09:00:00\t1\t0", "12\t2026-09-02 18:00:00\t1\t1")
    assert admin.september("0012")["no_data"]
    assert admin.september("0027")["days_present"] == 2


def test_two_employees_are_not_linked_by_a_slip(admin):
    admin.samples("roster-gbk.csv", "wecom-daily.xlsx")
    for record, person in ("0027", "0105"), ("wecom:ChenYiZhou", "0105"), ("陈一舟", "0012"):
        with pytest.raises(Conflict):
            admin.importer.link(record, person)
    with pytest.raises(NotFound):
        admin.importer.link("nobody", "0012")
    assert len(admin.desk.source.everyone()) == 7


def test_a_leaver_stays_one_after_an_older_roster_until_hired_again(admin):
    admin.samples("dingtalk-attendance.xlsx")
    admin.csv("工号,姓名,入职日期,状态", "0044,孟远帆,2023-10-09,在职")
    assert not admin.person("0044").active
    admin.csv("工号,姓名,入职日期,状态", "0044,孟远帆,2026-11-02,在职")
    assert admin.person("0044").active


def test_a_leaver_is_not_brought_back_by_a_list_that_is_silent_on_leaving(admin):
    admin.csv("工号,姓名,状态,离职日期", "1,张伟,离职,2026-09-15", "2,李娜,待离职,2026-10-31")
    admin.csv("工号,姓名,邮箱", "1,张伟,zw@x.cn")
    assert [person.active for person in admin.desk.source.everyone()] == [False, True]


def test_managers_are_found_by_number_or_unique_name_and_never_in_a_circle(admin):
    rows = ["1,王芳,3", "2,张伟,王芳", "3,张伟,1", "4,李娜,张伟", "5,赵强,张伟(0002)"]
    report = admin.csv("工号,姓名,直属上级", *rows)
    managers = [person.manager_id for person in admin.desk.source.everyone()]
    assert managers == ["3", "1", None, None, "2"]
    assert len(report.notes) == 2


def test_real_people_are_never_mixed_up_with_the_demo_company(admin):
    demo.fill(admin.database, Company(), admin.now.date())
    invented = admin.person("E001")
    sign_in(admin, "E001")
    with pytest.raises(Conflict, match="--replace-demo"):
        admin.csv(ROSTER, "E001,真名,2020-01-01,")
    report = admin.csv(PAY, f"real@x.cn,{invented.name},2026-09,1")
    assert "--replace-demo" in report.notes[0]
    assert admin.person("real@x.cn").id != "E001"

    admin.csv(ROSTER, "E001,真名,2020-01-01,", replace_demo=True)
    assert {person.id for person in admin.desk.source.everyone()} == {"E001", "real@x.cn"}
    assert net_pay(admin, "E001") is None
    assert not admin.rows(chat.tokens) + admin.rows(chat.sessions) + admin.importer.documents()
    assert erasures(admin) == {"E001": 1}
