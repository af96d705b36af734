from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffdesk.errors import Invalid
from staffdesk.hr.company import Company
from staffdesk.hr.dates import Reading
from staffdesk.hr.workdays import Calendar

CALENDAR = Calendar(Company())
WEDNESDAY = Reading(CALENDAR, date(2027, 1, 6))


def cases(table):
    return [(words, meant) for meant, line in table.items() for words in line.split("|")]


DAYS = {
    "2027-01-06": "今天|今日|today|Today|周三|this Wednesday|本周三|this afternoon|今天上午",
    "2027-01-07": "明天|明日|tomorrow|明早|明天下午|tomorrow morning|Thursday|thurs|星期四|1天后",
    "2027-01-08": "后天|the day after tomorrow|this Friday|on Friday|Fri.|这周五|这个星期五|本周五"
    "|这个礼拜五|in two days|两天后|this coming Friday|Friday this week|8号|the 8th|八号|周5",
    "2027-01-09": "大后天|in 3 days|3 days from now|三天以后|周六",
    "2027-01-10": "周日|星期天|本周日|Sunday|这周天",
    "2027-01-11": "下周一|下星期一|next Monday|Monday|周一|Monday next week|next week Monday",
    "2027-01-13": "下周三|下个星期三|下礼拜三|next Wednesday|next wed|一周后|in a week|下周的周三"
    "|Wednesday of next week|1月13日周三|1月13日（周三）|Wednesday, January 13|Wed 2027-01-13"
    "|2027-01-13 Wednesday|2027-01-13 星期三|下周三上午|2027-01-13 pm",
    "2027-01-20": "下下周三|两周后|in 2 weeks|Wednesday the week after next|二十号|20日",
    "2027-01-05": "昨天|yesterday|last Tuesday|本周二|5号",
    "2027-01-04": "前天|2 days ago|the day before yesterday|last Monday",
    "2026-12-30": "上周三|last Wednesday|12月30日|Dec 30|去年12月30日|上个月30号|a week ago",
    "2027-01-31": "月底|本月底|这个月末|end of the month|end of this month|1月底|end of January",
    "2027-02-28": "下个月底|end of next month|二月底",
    "2027-02-05": "下个月5号|下月五日|the 5th of next month",
    "2027-03-05": "2027-03-05|2027/3/5|2027.3.5|20270305|2027年3月5日|２０２７－０３－０５|3月5号"
    "|三月五日|二〇二七年三月五日|今年3月5日|27年3月5日|March 5|march 5th|5 March|5th of March"
    "|Mar. 5, 2027|5 March 2027|5-Mar-2027|3/5|3.5|03-05|2027-03-05T09:00:00+08:00"
    "|2027-03-05 09:00| 2027 年 3 月 5 日 |Friday 5 March",
    "2027-03-25": "25/3/2027|3/25/2027|25.03.2027|三月二十五日",
    "2026-11-11": "十一月十一日|Nov 11",
    "2028-01-03": "明年1月3日|January 3 next year",
    "2027-12-31": "年底|今年年底|end of the year|end of this year",
}
SPANS = {
    "2027-01-11 2027-01-17": "下周|下个星期|next week",
    "2027-01-09 2027-01-10": "周末|这个周末|this weekend",
    "2027-01-13 2027-01-15": "下周三到周五|下周三至下周五|next Wednesday to Friday|1月13日~15日"
    "|from Jan 13 until Jan 15|2027-01-13 - 2027-01-15|13号到15号|1月13-15日"
    "|Jan 13-15|1月13日-1月15日",
    "2027-01-08 2027-01-11": "周五到周一|Friday through Monday",
    "2027-12-30 2028-01-04": "2027-12-30 to Jan 4",
    "2027-02-01 2027-02-28": "2月|下个月|February|2027-02",
    "2027-02-05 2027-02-13": "春节|过年|今年春节|春节假期|Chinese New Year|Spring Festival 2027",
    "2027-05-01 2027-05-05": "五一|劳动节|Labour Day",
    "2027-10-01 2027-10-07": "国庆|国庆节|十一|National Day holiday",
    "2026-09-25 2026-09-27": "去年中秋节|2026年中秋|Mid-Autumn Festival last year",
    "2027-01-01 2027-12-31": "2027|今年|this year|2027年",
}
MONTHS = {
    "2027-01": "本月|这个月|当月|this month|current month|1月|一月份|January|2027-01|2027-1|今天|1",
    "2026-12": "上个月|上月|last month|Last Month|previous month|12月|十二月|December|dec|12|202612"
    "|2026/12|2026.12|2026年12月|去年12月|December 2026|12/2026|2026-12-15|in December|一个月前"
    "|last December|December last year|a month ago|2026-12-01 to 2026-12-31|上个月的",
    "2026-11": "上上个月|两个月前|2 months ago|two months ago|the month before last|十一月|11月份",
    "2026-09": "9月|九月|Sept|September|09|2026-09",
    "2026-01": "last January|去年一月",
    "2027-02": "下个月|next month|今年2月|next February",
}


@pytest.mark.parametrize(("words", "meant"), cases(DAYS))
def test_a_day_is_read_as_people_say_it(words, meant):
    assert WEDNESDAY.span(words) == (date.fromisoformat(meant),) * 2


@pytest.mark.parametrize(("words", "meant"), cases(SPANS))
def test_a_stretch_of_days_is_read_as_people_say_it(words, meant):
    assert WEDNESDAY.span(words) == tuple(map(date.fromisoformat, meant.split()))


@pytest.mark.parametrize(("words", "meant"), cases(MONTHS))
def test_a_month_with_no_year_is_the_latest_of_its_name(words, meant):
    assert f"{WEDNESDAY.month(words).start:%Y-%m}" == meant


@pytest.mark.parametrize(
    ("words", "meant"),
    cases({2027: "2027|今年|this year|本年度", 2026: "去年|last year|2026年", 2028: "明年"}),
)
def test_a_year_is_read_as_people_say_it(words, meant):
    assert WEDNESDAY.year(words) == meant


def test_this_friday_said_on_a_saturday_is_the_coming_one():
    saturday = Reading(CALENDAR, date(2027, 1, 9))
    assert saturday.span("this Friday").start == date(2027, 1, 15)
    assert saturday.span("本周五").start == date(2027, 1, 8)


def test_the_halves_of_a_range_are_kept():
    span, first, last = WEDNESDAY.span_and_halves("明天下午到下周一上午")
    assert (*span, first, last) == (date(2027, 1, 7), date(2027, 1, 11), "pm", "am")


@pytest.mark.parametrize(
    "words",
    ["", "soon", "改天", "2027-02-30", "13月", "周八", "32号", "0001-01-01", "in 99999999 days"],
)
def test_what_is_no_date_is_refused_with_todays_date(words):
    with pytest.raises(Invalid, match="today is 2027-01-06"):
        WEDNESDAY.span(words)


def test_day_and_month_that_could_be_swapped_are_not_guessed():
    with pytest.raises(Invalid, match="either way round"):
        WEDNESDAY.span("3/4/2027")


@pytest.mark.parametrize("words", ["2026", "去年", "2026-13", "10月到12月", "whenever"])
def test_what_is_not_one_month_is_refused(words):
    with pytest.raises(Invalid, match="not one month"):
        WEDNESDAY.month(words)


PIECES = "上 下 个 周 月 年 十 三 天 号 底 后 到 春节 last next week may fri 0 1 31 2027 - / ."


@given(
    st.lists(st.sampled_from([*PIECES.split(), " ", "²", "٣"]), max_size=6).map("".join),
    st.dates(date(2020, 1, 1), date(2030, 1, 1)),
)
def test_any_words_give_a_date_or_a_refusal(words, today):
    for read in (Reading.span, Reading.month, Reading.year):
        try:
            assert read(Reading(CALENDAR, today), words)
        except Invalid as refusal:
            assert refusal.message("zh")  # noqa: PT017
