"""Varied messages: remarks that are worth remembering, questions about them, and a tool call."""

from collections.abc import Iterator
from itertools import count
from random import Random

_SURNAMES = "赵钱孙李周吴郑王冯陈褚卫蒋沈韩杨朱秦许何吕施张孔曹严华金魏陶姜"
_NAMES = "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超霞平刚桂英华玉萍红玲芬燕彬"
_PLACES = "苏州 成都 青岛 厦门 西安 武汉 长沙 昆明 大连 南宁 合肥 兰州".split()
_WORK = "仓库搬迁 门店改造 系统上线 年度审计 校园招聘 供应商评审 展会筹备 设备检修".split()
_THINGS = "invoice laptop badge contract prototype workshop budget roadmap survey".split()


def messages(seed: int) -> Iterator[str]:
    """One in four calls a tool, and half ask about something that was said before."""
    chance, asked_about = Random(seed), []
    for number in count():
        who = chance.choice(_SURNAMES) + "".join(chance.choices(_NAMES, k=2))
        work = chance.choice(_PLACES) + chance.choice(_WORK)
        thing, code = chance.choice(_THINGS), f"{chance.choice('BKMRTX')}{chance.randrange(9999)}"
        if number % 2:
            budget, month = chance.randrange(900), chance.randrange(12) + 1
            yield f"{who}接手了{work}，预算{budget}万，{month}月交。"
            asked_about.append(f"我之前提过{who}负责的{work}，当时说预算是多少？")
        else:
            yield f"My {thing} {code} is held up until {chance.randrange(28) + 1} March by finance."
            asked_about.append(f"When did I say that the {thing} {code} would be released?")
        yield chance.choice(asked_about)
        yield f"帮我查一下这个月的考勤记录，看看有没有迟到或者漏打卡。(scale-{number})"
        yield chance.choice(asked_about)
