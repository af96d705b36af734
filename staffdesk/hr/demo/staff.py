"""The demo company's people. Every one of them is invented."""

from dataclasses import replace
from datetime import date, timedelta
from random import Random

from staffdesk.hr.records import Person

_FAMILY = "林Lin 周Zhou 沈Shen 顾Gu 许Xu 韩Han 叶Ye 方Fang 程Cheng 宋Song 陆Lu 梁Liang 夏Xia"
_GIVEN = "晓雯Xiaowen 子航Zihang 思远Siyuan 若彤Ruotong 嘉禾Jiahe 雨桐Yutong 明哲Mingzhe"
_CHIEF = 90
# The head's number, the numbers of those below, the department, and the two titles.
_DEPARTMENTS = (
    (10, range(1, 10), "研发部 Engineering", "研发经理 Engineering Manager", "工程师 Engineer"),
    (20, range(11, 20), "产品部 Product", "产品总监 Head of Product", "设计师 Designer"),
    (30, range(21, 30), "销售部 Sales", "销售经理 Sales Manager", "销售代表 Sales Rep"),
    (40, range(31, 40), "客服部 Support", "客服经理 Support Manager", "客服专员 Support Agent"),
    (50, range(41, 50), "运营部 Operations", "运营经理 Operations Manager", "运营专员 Planner"),
    (60, range(51, 55), "财务部 Finance", "财务经理 Finance Manager", "会计 Accountant"),
    (100, range(61, 64), "人事部 HR", "人事经理 HR Manager", "人事专员 HR Specialist"),
)


def staff(today: date) -> list[Person]:
    people = {_CHIEF: _person(_CHIEF, None, "总经办 Management", "总经理 General Manager", today)}
    for head, below, department, head_title, title in _DEPARTMENTS:
        people[head] = _person(head, _CHIEF, department, head_title, today)
        people |= {number: _person(number, head, department, title, today) for number in below}
    # What any real roster has: an admin, namesakes, a joiner and a leaver.
    people[100] = replace(people[100], is_admin=True)
    people[35] = replace(people[35], name=people[25].name, alias=people[25].alias)
    people[19] = replace(people[19], hired_on=today - timedelta(days=75))
    people[29] = replace(people[29], left_on=today - timedelta(days=50), active=False)
    return list(people.values())


def _person(number: int, head: int | None, department: str, title: str, today: date) -> Person:
    chance, families, givens = Random(number), _FAMILY.split(), _GIVEN.split()
    # The two lists have no common factor in their lengths, so no name comes twice.
    turn = 70 if number == 100 else number - 1
    family, given = families[turn % len(families)], givens[turn % len(givens)]
    years = 12 if number <= 2 or number % 10 == 0 else chance.randint(3, 23)
    career = date(today.year - years, 7, 1)
    return Person(
        id=f"E{number:03}",
        name=family[0] + given[:2],
        alias=f"{family[1:]} {given[2:]}",
        employee_no=f"E{number:03}",
        department=department,
        title=title,
        email=f"{given[2:]}.{family[1:]}@example.com".lower(),
        phone=f"8{number:03}",
        manager_id=f"E{head:03}" if head else None,
        hired_on=date(today.year - chance.randint(2, min(years - 1, 8)), chance.randint(1, 12), 1),
        career_started_on=career,
    )
