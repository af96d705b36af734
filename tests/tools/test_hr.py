import json
from datetime import datetime

import pytest

from staffdesk.hr import demo
from staffdesk.hr.company import Company
from staffdesk.hr.desk import Desk
from staffdesk.llm.tokens import count_tokens
from staffdesk.persistence.database import Database
from staffdesk.settings import Settings
from staffdesk.tools import hr_tools
from staffdesk.tools.caller import Caller
from staffdesk.tools.toolbox import Toolbox

NOW = datetime.fromisoformat("2027-01-06T10:00+08:00")


@pytest.fixture(scope="module")
def toolbox(tmp_path_factory):
    database = Database.open(Settings(home=tmp_path_factory.mktemp("demo")))
    demo.fill(database, Company(), NOW.date())
    yield Toolbox(hr_tools(Desk(database, Company())))
    database.close()


async def ask(toolbox, tool, language="zh", **arguments):
    return json.loads((await toolbox.run(tool, arguments, Caller("E001", NOW, language))).json)


def test_there_are_eight_tools_and_none_lets_the_model_say_who_is_asking(toolbox):
    functions = [schema["function"] for schema in toolbox.schemas]
    assert {f["name"]: " ".join(f["parameters"]["properties"]) for f in functions} == {
        "get_attendance": "month employee",
        "get_leave": "year employee",
        "request_leave": "leave_type start end reason hours start_half end_half cancel",
        "get_overtime": "month employee",
        "get_payslip": "month",
        "find_people": "query",
        "search_policy": "query",
        "get_calendar": "start end",
    }
    assert [f["name"] for f in functions if f["parameters"].get("required")] == ["search_policy"]


def test_the_schemas_cost_at_most_850_tokens(toolbox):
    assert count_tokens(json.dumps(toolbox.schemas, ensure_ascii=False)) <= 850


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("get_attendance", {"month": 12, "employee": "null"}),
        ("get_leave", {"employee": "我"}),
        ("get_leave", {"employee": "你"}),
        ("get_attendance", {"employee": "you"}),
        ("request_leave", {"start": "明天", "start_half": "下午", "hours": "2"}),
        ("request_leave", {"start": "next Monday", "end_half": "AM", "cancel": False}),
        ("get_overtime", {"month": "last month", "employee": "E001"}),
        ("get_payslip", {"month": "latest"}),
        ("find_people", {"query": "E010\0"}),
        ("get_calendar", {}),
    ],
)
async def test_arguments_as_models_send_them_get_a_short_answer(toolbox, tool, arguments, language):
    result = await toolbox.run(tool, arguments, Caller("E001", NOW, language))
    assert not result.failed, result.json
    assert "no_data" not in result.json
    assert count_tokens(result.json) < 350


async def test_the_demos_payslip_adds_up_and_pays_the_overtime_that_is_due(toolbox):
    slip = await ask(toolbox, "get_payslip", month="上个月")
    overtime = await ask(toolbox, "get_overtime", month="上个月")
    assert sum(line["amount"] for line in slip["lines"]) == pytest.approx(slip["net_pay"])
    assert slip["lines"][1]["amount"] == overtime["pay_due"] > 0


@pytest.mark.parametrize(
    ("question", "section"),
    [
        ("年假没休完可以结转吗", "5 年假"),
        ("忘记打卡怎么办", "3 忘记打卡与补卡"),
        ("出差住酒店的标准", "13 出差与差旅标准"),
        ("Do I need a doctor's note when I am sick?", "6 Sick leave"),
        ("Can I work from home?", "15 Remote work"),
    ],
)
async def test_the_demos_handbook_answers_in_either_language(toolbox, question, section):
    result = await ask(toolbox, "search_policy", query=question)
    assert result["passages"][0]["section"] == section
