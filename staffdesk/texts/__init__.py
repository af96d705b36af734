"""What employees and models read. Each language is a folder of TOML files beside this one."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

Language = Literal["en", "zh"]

_CHINESE = re.compile("[\u3400-\u9fff]")
_ENGLISH_WORD = re.compile("[A-Za-z]{2,}")


def language_of(text: str) -> Language:
    """The language that a message is mostly in. "Who is 张伟's manager?" is English."""
    chinese = len(_CHINESE.findall(text))
    return "zh" if chinese > len(_ENGLISH_WORD.findall(text)) else "en"


def say(language: Language, key: str, /, **values: object) -> str:
    """The text stored under `table.name`, with its `{placeholders}` filled."""
    return catalogue(language)[key].format(**values)


@cache
def catalogue(language: Language) -> dict[str, str]:
    return {
        f"{table}.{name}": text
        for file in (files(__name__) / language).iterdir()
        for table, texts in tomllib.loads(file.read_text(encoding="utf-8")).items()
        for name, text in texts.items()
    }
