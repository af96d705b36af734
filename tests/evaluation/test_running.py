import json

import pytest

from staffdesk.evaluation import report
from staffdesk.evaluation.cases import Case, labelled_cases
from staffdesk.evaluation.marking import Marks, mark
from staffdesk.evaluation.running import examine, examinee, labelled_result
from staffdesk.graph.events import ToolUsed
from staffdesk.testing import ScriptedModel, call
from tests.running import staffdesk
from tests.standin import Refusal, calls, says


async def test_every_label_is_a_call_that_works_with_its_figure_in_the_result(settings):
    cases = labelled_cases()
    assert sum(case.held_out for case in cases) * 3 == len(cases)
    async with examinee(settings, ScriptedModel()) as assistant:
        offered = {tool["function"]["name"] for tool in assistant.services.toolbox.schemas}
        assert {case.tool for case in cases} == {None, *offered}
        for case in cases:
            if case.tool:
                result = await labelled_result(assistant, case)
                assert not {"error", "no_data"} & result.keys(), (case.say, result)
                used = [ToolUsed(case.tool, case.args, result)]
                assert mark(case, str(result), used, result) == Marks(True, True, True), case.say


async def test_arguments_are_compared_by_meaning(settings):
    pay = Case("Pay?", "pay", tool="get_payslip", args={"month": "2026-08"})
    wednesday = {"leave_type": "annual", "start": "2026-09-23"}
    leave = Case("A day off", "request", tool="request_leave", args=wednesday)
    attempts = [
        (pay, call("get_payslip", month="last month"), True),
        (pay, call("get_payslip", month="July"), False),
        (leave, call("request_leave", leave_type="年假", start="下周三", reason="rest"), True),
        (leave, call("request_leave", leave_type="年假", start="下周三下午"), False),
    ]
    model = ScriptedModel(*(step for _, attempt, _ in attempts for step in (attempt, "Done.")))
    async with examinee(settings, model) as assistant:
        outcomes = [await examine(assistant, case) for case, _, _ in attempts]
    assert [outcome.marks.arguments for outcome in outcomes] == [right for *_, right in attempts]
    assert list(report.as_table("m", outcomes).columns[2].cells) == ["1/2 50%"] * 2 + ["2/4 50%"]


async def test_a_follow_up_sees_its_earlier_turn_and_no_other_request(settings):
    model = ScriptedModel("Noted.", "Blue.", "Who knows?")
    async with examinee(settings, model) as assistant:
        await examine(assistant, Case("Which is my bicycle?", before="My bicycle is the blue one."))
        await examine(assistant, Case("What did I say about my bicycle?"))
    assert "blue one" in str(model.prompts[1])
    assert "blue one" not in str(model.prompts[2])


@pytest.fixture
def environment(provider, tmp_path):
    return provider.environment() | {"STAFFDESK_DATABASE_URL": f"sqlite:///{tmp_path}/real.db"}


def test_the_command_scores_the_configured_model_away_from_real_records(
    provider, environment, tmp_path
):
    provider.script = [
        *(calls("get_payslip", {"month": "May"}), says("It was 1 million, or 1,000,000.")),
        *(calls("get_leave"), says("I cannot tell.")),
    ]
    done = staffdesk(environment, "eval", "--topic", "pay", "--held-out", "--json")

    totals = json.loads(done.stdout)["totals"]["all"]
    assert [totals[key] for key in ("requests", "tool", "arguments", "figures")] == [2, 1, 1, 0]
    assert totals["mean_prompt_tokens"] == 200
    assert "1/2 wrong figures" in done.stderr
    assert not (tmp_path / "real.db").exists()


def test_a_failing_provider_is_an_error_and_not_a_score(provider, environment):
    provider.default = Refusal(401)
    done = staffdesk(environment, "eval", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "STAFFDESK_API_KEY" in done.stderr
