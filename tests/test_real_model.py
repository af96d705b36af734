"""A few turns on the real embedded model: `pytest -m real_model`. Wording is never asserted."""

import pytest

from staffdesk.evaluation.cases import Case
from staffdesk.evaluation.marking import mark
from staffdesk.evaluation.running import examinee, labelled_result
from staffdesk.llm.embedded.files import SMOLLM
from staffdesk.settings import Settings

pytestmark = pytest.mark.real_model

# The evaluation's clock stands at 2026-09-16, so the prompts are the same on any day.
CONVERSATIONS = [
    [Case("查询我的考勤", tool="get_attendance")],
    [
        Case("我上个月工资实发多少", tool="get_payslip", args={"month": "2026-08"}),
        Case("那七月呢？", tool="get_payslip", args={"month": "2026-07"}),
    ],
    [Case("How much annual leave do I have left?", tool="get_leave")],
]


async def test_the_embedded_model_looks_up_what_it_is_asked():
    async with examinee(Settings(local_model=SMOLLM)) as assistant:
        for cases in CONVERSATIONS:
            conversation = None
            for case in cases:
                answer = await assistant.ask(case.by, case.say, conversation)
                conversation = answer.conversation_id
                expected = await labelled_result(assistant, case)
                assert answer.text, answer
                assert mark(case, answer.text, answer.tools, expected).arguments, answer
            await assistant.delete_conversation(case.by, conversation)
