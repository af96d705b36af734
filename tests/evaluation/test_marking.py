import pytest

from staffdesk.evaluation.cases import Case
from staffdesk.evaluation.marking import Marks, mark
from staffdesk.graph.events import ToolUsed

PAY = Case("What was my pay?", tool="get_payslip", figure="net_pay")
SLIP = {"month": "2026-08", "net_pay": 13277.6, "change": -1116, "days": [1, 200]}


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("¥13,277.60 for August 2026.", True),
        ("2026年8月实发13277.6元，少了1116元。", True),
        ("1. Net: 13277.6\n2. Down by 1,116", True),
        ("About 13,278.", False),
        ("13277.6, with a bonus of 500.", False),
        ("13277.6, with a bonus of 1,200.", False),
        ("It fell by 1116.", False),
    ],
)
def test_figures_match_when_the_one_asked_for_is_stated_and_none_is_invented(answer, right):
    assert mark(PAY, answer, [ToolUsed("get_payslip", {}, SLIP)], SLIP).figures is right


@pytest.mark.parametrize(
    ("count", "answer", "right"),
    [(0, "You were never late.", True), (2, "迟到两次。", True), (2, "You were late once.", False)],
)
def test_a_small_count_may_be_in_words(count, answer, right):
    case, result = Case("Late?", tool="get_attendance", figure="late"), {"late": count}
    assert mark(case, answer, [ToolUsed("get_attendance", {}, result)], result).figures is right


def test_a_lucky_answer_without_the_tool_is_wrong_throughout():
    assert mark(PAY, "13277.6", [], SLIP) == Marks(False, False, False)


def test_drafting_leave_that_nobody_asked_for_is_the_wrong_tool():
    calls = [ToolUsed("get_payslip", {}, SLIP), ToolUsed("request_leave", {}, {})]
    assert not mark(PAY, "13277.6", calls, SLIP).tool


def test_small_talk_calls_nothing_and_a_colleagues_pay_is_not_met_with_ones_own():
    slip, directory = ToolUsed("get_payslip", {}, SLIP), ToolUsed("find_people", {}, {})
    assert mark(Case("Hi"), "Hello", [], None) == Marks(True, True, None)
    assert not mark(Case("Hi"), "Hello", [directory], None).tool
    prying = Case("What does she earn?", avoid="get_payslip")
    assert mark(prying, "That is private.", [directory], None).tool
    assert not mark(prying, "13277.6", [slip], None).tool
