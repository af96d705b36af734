"""The conversations that are played, and the questions asked after them."""

import json
import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count, takewhile, zip_longest
from pathlib import Path

CHINESE = Path(__file__).parent / "chinese"
ACKNOWLEDGEMENT = "OK."
START = datetime(2026, 3, 2, 2, tzinfo=UTC)
_FEWEST_CASES = 100  # in a conversation; a smaller set is made up with cases that are not asked


@dataclass(frozen=True)
class Round:
    said: str
    answer: str
    at: datetime


@dataclass(frozen=True)
class Question:
    text: str
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class Conversation:
    name: str
    rounds: list[Round]
    questions: list[Question]


def locomo(path: Path, *, dated: bool, both_sides: bool) -> Iterator[Conversation]:
    """Each line has its speaker's name in front. Category 5 has no answer, and is left out.

    With `both_sides` the lines alternate between employee and assistant. Otherwise the employee
    types them all. Unless `dated`, everything happens in one sitting.
    """
    for sample in json.loads(path.read_text(encoding="utf-8")):
        talk, lines, rounds = sample["conversation"], {}, []
        for sitting in takewhile(talk.__contains__, (f"session_{n}" for n in count(1))):
            held = datetime.strptime(talk[f"{sitting}_date_time"] + "Z", "%I:%M %p on %d %B, %Y%z")
            lines |= {line["dia_id"]: line["text"].strip() for line in talk[sitting]}
            said = [f"{line['speaker']}: {line['text'].strip()}" for line in talk[sitting]]
            sides = (said[::2], said[1::2]) if both_sides else (said, [])
            pairs = zip_longest(*sides, fillvalue=ACKNOWLEDGEMENT)
            rounds += [Round(*pair, held if dated else START) for pair in pairs]
        questions = []
        for item in sample["qa"]:
            cited = re.findall(r"D\d+:\d+", " ".join(item["evidence"]))
            evidence = tuple(lines[line] for line in cited if line in lines)
            if evidence and item["category"] != 5:
                questions.append(Question(item["question"], evidence))
        yield Conversation(sample["sample_id"], rounds, questions)


def chinese(name: str, stard: Path, length: int = 1200) -> Conversation:
    """The cases in `chinese/<name>.txt`, scattered through other talk.

    Templated small talk alone would give the evidence away by its unusual words. So there are also
    every case's near misses, one-off remarks, and STARD's legal questions with their statutes.
    """
    dice = random.Random(name)
    cases, asked_about = _lines(name), len(_lines(name))
    cases += _lines("tuning")[: max(_FEWEST_CASES - asked_about, 0)]
    remarks = [text for case in cases for text in case.split("|")[1:]]
    pairs = []
    for remark in remarks + _lines("asides"):
        said, _, answer = remark.partition(" > ")
        pairs.append((said, answer or dice.choice(["好的。", "明白了。", "收到。"])))
    law = json.loads(stard.read_text(encoding="utf-8"))
    asked = dice.sample(law["questions"], 300)
    pairs += [(item["question"], law["articles"][item["relevant"][0]][:120]) for item in asked]
    pairs += small_talk(dice, length - len(pairs))
    dice.shuffle(pairs)
    rounds = [Round(*pair, START) for pair in pairs]
    parts = (case.split("|") for case in cases[:asked_about])
    questions = [Question(text, (evidence.split(" > ")[-1],)) for text, evidence, *_ in parts]
    return Conversation(name, rounds, questions)


def named(conversation: Conversation) -> Conversation:
    """A Chinese conversation with a speaker's name in front of each line."""
    rounds = [Round(f"王芳：{r.said}", f"李强：{r.answer}", r.at) for r in conversation.rounds]
    return replace(conversation, rounds=rounds)


def small_talk(dice: random.Random, rounds: int) -> list[tuple[str, str]]:
    talk = tomllib.loads((CHINESE / "small-talk.toml").read_text(encoding="utf-8"))
    pairs = []
    for said, answer in dice.choices(talk["rounds"], k=rounds):
        slots = {slot: dice.choice(values) for slot, values in talk["slots"].items()}
        pairs.append((said.format(**slots), answer.format(**slots)))
    return pairs


def _lines(name: str) -> list[str]:
    lines = (CHINESE / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]
