"""How often `search_policy` returns an article that answers a layperson's question.

    python benchmarks/policy.py PATH/stard.json

The file holds `articles` (title: text) and `questions` (each a `question` and its `relevant`
titles) from STARD (Su et al., 2024; MIT licence), labelled by its authors.
"""

import argparse
import asyncio
import json
import re
import statistics
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import insert

from staffdesk.clock import system_clock
from staffdesk.hr.company import Company
from staffdesk.hr.desk import Desk
from staffdesk.llm.tokens import count_tokens
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables import hr
from staffdesk.settings import Settings
from staffdesk.tools import hr_tools
from staffdesk.tools.caller import Caller
from staffdesk.tools.toolbox import Toolbox

TARGET = 0.77
TITLE = re.compile(r"(.*?)(第[^第]+条.*)?")


def store(database: Database, articles: dict[str, str]) -> None:
    """Each law is a document and each article a section, so that citations cost what they do."""
    passages = []
    for position, (title, text) in enumerate(articles.items()):
        law, article = TITLE.fullmatch(title).groups("")  # type: ignore[union-attr]
        passages.append({"document": law, "position": position, "section": article, "text": text})
    laws = [
        {"name": law, "digest": "1", "source": "stard", "imported_on": system_clock().date()}
        for law in {p["document"] for p in passages}
    ]
    with database.writing() as connection:
        connection.execute(insert(hr.people).values(id="reader", source="stard"))
        connection.execute(insert(hr.policy_documents), laws)
        connection.execute(insert(hr.policy_passages), passages)


async def main(path: Path) -> bool:
    data = json.loads(await asyncio.to_thread(path.read_bytes))
    hits, sizes, times = [], [], []
    with TemporaryDirectory() as home:
        settings = Settings(home=Path(home), database_url=None)
        with closing(Database.open(settings)) as database:
            store(database, data["articles"])
            toolbox = Toolbox(hr_tools(Desk(database, Company())))
            caller = Caller("reader", system_clock(), "zh")
            for case in data["questions"]:
                began = time.process_time()
                result = await toolbox.run("search_policy", {"query": case["question"]}, caller)
                times.append(time.process_time() - began)
                passages = json.loads(result.json)["passages"]
                cited = {passage["document"] + passage.get("section", "") for passage in passages}
                hits.append(not cited.isdisjoint(case["relevant"]))
                sizes.append(count_tokens(result.json))
    found = statistics.mean(hits)
    print(f"{len(hits)} questions, {len(data['articles'])} articles")
    print(f"a relevant article in the result: {found:.1%} (target {TARGET:.0%})")
    print(f"tokens a result: mean {statistics.mean(sizes):.0f}, most {max(sizes)} (limit 1500)")
    print(f"CPU time a call: median {statistics.median(times) * 1000:.1f} ms")
    return found >= TARGET and max(sizes) <= 1500


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stard", type=Path)
    raise SystemExit(not asyncio.run(main(parser.parse_args().stard)))
