import random
from datetime import UTC, date, datetime, timedelta

import pytest

from staffdesk.llm.tokens import count_tokens
from staffdesk.memory.recall import quote
from staffdesk.memory.recall.dates import named_days


@pytest.mark.parametrize(
    ("said", "question"),
    [
        ("My locker code is 4821.", "What is my locker code?"),
        ("My mum had knee surgery.", "what operation did my mother have"),
        ("When I was six, I lived in Oslo.", "Tell me where I lived."),
        ("我下个月要请几天假去成都。", "我要去哪个城市？"),
        ("闺女九月份进了育才小学。", "我女儿在哪所学校念书？"),
        ("我对花生过敏，食堂有什么能吃的？", "我对什么过敏"),
        ("The Orion budget is 86,000.", "Draft a note on the Orion budget."),
    ],
)
async def test_what_was_said_in_another_conversation_comes_back_first(desk, said, question):
    desk.chatter()
    desk.say(said)
    desk.chatter()
    assert (await desk.ask(question, session="b"))[0] == said


async def test_the_reply_to_a_matching_question_is_recalled_with_it(desk):
    desk.chatter()
    desk.say("Which management book should I read?", "Try High Output by Grove.")
    desk.chatter()
    assert "Try High Output by Grove." in await desk.ask("Which book did you recommend?", budget=60)


@pytest.mark.parametrize("message", ["好的", "continue", "Thanks!", "?", "What is 17 times 23?"])
async def test_a_message_that_needs_no_recall_gets_none(desk, message):
    desk.say("I live in Hangzhou.")
    desk.chatter()
    assert await desk.ask(message) == []


async def test_a_question_that_the_window_answers_gets_none(desk):
    desk.say("I wrote some code today.")
    desk.chatter()
    desk.say("My gym locker code is 4821.")
    assert await desk.ask("What is my gym locker code?") == []


async def test_a_round_that_may_yield_its_room_is_still_recalled(desk):
    desk.say("My locker code is 4821.")
    desk.chatter(6)
    assert "My locker code is 4821." in await desk.ask("What is my locker code?", window=9)


async def test_an_answer_from_tools_is_recalled_only_when_the_user_looks_back(desk):
    balance = "You have 7 days of leave left."
    desk.say("How much leave do I have left?", balance, tools=True)
    desk.chatter()
    assert balance not in await desk.ask("How many days of leave are left?", session="b")
    assert balance in await desk.ask("What did you say about my leave?", session="c")


async def test_an_everyday_request_does_not_drag_in_its_old_answers(desk):
    desk.say("我住在杭州。")
    for day in range(30):
        desk.say("查询我的考勤", f"本月考勤：出勤{day}天。", tools=True)
        desk.say("年假怎么计算？", f"年假按工龄计算，见第{day}条。")
    for message in ("查询我的考勤", "我这个月的考勤怎么样？", "年假怎么计算？"):
        assert await desk.ask(message, session="b") == []


async def test_a_question_asked_again_and_again_still_finds_what_the_user_told(desk):
    desk.say("My daughter is called Lily.")
    desk.chatter()
    for _ in range(5):
        assert "My daughter is called Lily." in await desk.ask("What is my daughter's name?")


async def test_copies_count_once_and_the_latest_figure_is_never_left_out(desk):
    for amount in [*range(100, 120), 100, 100, 950]:
        desk.say(f"The Orion budget is {amount}.")
    found = await desk.ask("What is the Orion budget?", session="b")
    assert "The Orion budget is 950." in found
    assert len(found) == len(set(found)) <= 3


@pytest.mark.parametrize(
    ("padding", "needle", "question"),
    [
        (
            "Nothing of note happened here. ",
            "The vault key is in Oslo. ",
            "Where is the vault key?",
        ),
        ("这一段没有要紧的内容。", "保险柜钥匙在书房。", "保险柜钥匙在哪里？"),
    ],
)
async def test_a_huge_message_gives_its_best_piece(desk, padding, needle, question):
    desk.say(padding * 2000 + needle + padding * 2000)
    best, *_ = await desk.ask(question, session="b", budget=300)
    assert needle.strip() in best
    assert best[0] == best[-1] == "…"


async def test_a_day_named_in_the_question_finds_what_was_said_then(desk):
    desk.chatter(at=datetime(2026, 5, 1, tzinfo=UTC))
    desk.say("The roof needs tiles.", at=datetime(2026, 6, 8, 17, tzinfo=UTC))  # the 9th, locally
    desk.chatter(at=datetime(2026, 6, 10, tzinfo=UTC))
    found = await desk.recall.search(desk.query("我们昨天聊了什么？", session="b"))
    assert quote(found[:1], desk.zone, "zh") == "[2026-06-09]\n用户: The roof needs tiles.\n"


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("on 8th may, 2023", (date(2023, 5, 8), date(2023, 5, 8))),
        ("in february 2024", (date(2024, 2, 1), date(2024, 2, 29))),
        ("12月3日", (date(2025, 12, 3), date(2025, 12, 3))),
        ("上周", (date(2026, 6, 1), date(2026, 6, 7))),
        ("last month", (date(2026, 5, 1), date(2026, 5, 31))),
        ("may i ask", None),
        ("2026-13-45 or 9999年12月", None),
    ],
)
def test_dates_are_read_as_people_write_them(question, days):
    assert named_days(question, date(2026, 6, 10)) == days


async def test_any_best_few_passages_cost_no_more_than_they_say_and_fit_the_budget(desk):
    dice, recalled = random.Random(3), 0
    words = [
        "my",
        "cat",
        "预算",
        "项目",
        "?",
        ".",
        "\n",
        " ",
        "12",
        "😀",
        "User:",
        "<|endoftext|>",
        "é",
    ]

    def text():
        return " ".join(dice.choices(words, k=dice.choice([1, 5, 20, 400])))

    for n in range(80):
        at = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=7 * n)
        desk.say(text(), text(), session=dice.choice("ab"), at=at, tools=dice.random() < 0.2)
        query = desk.query(text(), budget=dice.randrange(900), window=8)
        found = await desk.recall.search(query)
        recalled += len(found)
        assert sum(passage.tokens for passage in found) <= query.budget
        assert not any(p.session_id == "a" and p.round > query.kept_round for p in found)
        few = found[: dice.randint(0, len(found))]
        few = [p for p in few if p.session_id != "a" or p.round <= query.window_round]
        for language in ("en", "zh"):
            assert count_tokens(quote(few, desk.zone, language)) <= sum(p.tokens for p in few)
    assert recalled > 100


async def test_the_same_question_about_something_else_is_not_routine(desk):
    desk.say("海燕那边换人了吗？", "孙倩接手了海燕。")
    desk.chatter()
    for project in ("星河", "北斗", "青松", "白杨"):
        desk.say(f"我们部门今年那个{project}项目现在的总负责人是谁？")
    found = await desk.ask("我们部门今年那个海燕项目现在的总负责人是谁？", session="b")
    assert "孙倩接手了海燕。" in found


async def test_the_opening_of_a_conversation_is_found_by_asking_for_it(desk):
    desk.say("Where can bicycles be parked?")
    desk.chatter(30)
    assert "Where can bicycles be parked?" in await desk.ask("我最开始问了什么？", budget=50)


async def test_an_answer_that_only_repeats_the_question_does_not_shut_out_recall(desk):
    desk.say("The gym gave me 4821 for my locker.")
    desk.chatter()
    desk.say("Do you know my locker code?", "I do not know your locker code.")
    assert "The gym gave me 4821 for my locker." in await desk.ask("What is my locker code?")


@pytest.mark.parametrize(
    ("plain", "figure", "question"),
    [
        ("My flat has lovely bright rooms.", "My flat has three rooms.", "How many rooms have I?"),
        ("我的房租交给中介了。", "我的房租涨到四千了。", "我的房租是多少？"),
    ],
)
async def test_asking_how_many_prefers_the_remark_with_a_figure(desk, plain, figure, question):
    for said in (plain, figure):
        desk.say(said)
        desk.chatter()
    assert (await desk.ask(question, session="b"))[0] == figure


async def test_speakers_whose_names_begin_alike_are_told_apart(desk):
    for said in ("王小明：我在学吉他。", "王小芳：我在学钢琴。"):
        desk.say(said)
        desk.chatter()
    assert "钢琴" in (await desk.ask("王小芳在学什么乐器？", session="b"))[0]
    assert "吉他" in (await desk.ask("王小明在学什么乐器？", session="c"))[0]


async def test_an_everyday_request_brings_only_the_remark_that_bears_on_it(desk):
    desk.say("我下周去上海出差。")
    desk.say("我家的猫叫年糕。")
    for _ in range(30):
        desk.say("去上海出差的住宿标准是多少？", "上海的住宿标准见差旅制度。")
    assert await desk.ask("去上海出差的住宿标准是多少？", session="b") == ["我下周去上海出差。"]
