"""Plays long conversations through the assistant and three baselines, and prints the figures.

LOCOMO is a file of LoCoMo conversations (Maharana et al., 2024; CC BY-NC 4.0). STARD holds
`articles` and `questions` from STARD (Su et al., 2024; MIT), used as background talk in Chinese.
"""

import argparse
import asyncio
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.memory.conversations import chinese, locomo, named
from benchmarks.memory.cost import growing_cost
from benchmarks.memory.evidence import evidence_recall
from benchmarks.memory.minilm import MiniLM
from benchmarks.memory.plot import draw

PARTS = (
    *("locomo", "locomo-both-sides", "locomo-dated"),
    *("chinese-tuning", "chinese-held-out", "chinese-named", "cost"),
)


async def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.memory", description=__doc__)
    parser.add_argument("locomo", type=Path, metavar="LOCOMO")
    parser.add_argument("stard", type=Path, metavar="STARD")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--embeddings", action="store_true", help="also with MiniLM (470 MB)")
    parser.add_argument("--rounds", type=int, default=5000, help="length of the cost conversation")
    parser.add_argument("--plot", type=Path, help="where to draw tokens against rounds")
    given = parser.parse_args()

    cache = user_cache_path("staffdesk-benchmarks", ensure_exists=True) / "minilm"
    embeddings = MiniLM(cache) if given.embeddings else None
    sets = {
        "locomo": locomo(given.locomo, dated=False, both_sides=False),
        "locomo-both-sides": locomo(given.locomo, dated=False, both_sides=True),
        "locomo-dated": locomo(given.locomo, dated=True, both_sides=True),
        "chinese-tuning": [chinese("tuning", given.stard)],
        "chinese-held-out": [chinese("held-out", given.stard)],
        "chinese-named": [named(chinese("held-out", given.stard))],
    }
    for part in filter(sets.__contains__, given.only):
        print(f"Evidence that reached the prompt: {part}", flush=True)
        for name, share in (await evidence_recall(sets[part], embeddings)).items():
            print(f"  {name:48}{share:8.1%}", flush=True)
    if "cost" in given.only:
        print(f"One conversation of {given.rounds:,} rounds", flush=True)
        cost = await growing_cost(chinese("held-out", given.stard, given.rounds))
        for name, figure in cost.figures.items():
            print(f"  {name:48}{round(figure, 2):8,}")
        if given.plot:
            draw(cost.tokens, given.plot)


if __name__ == "__main__":
    asyncio.run(main())
