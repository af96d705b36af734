"""Does the configured model still know at round 60 what it was told at rounds 1, 8 and 20?

    python -m benchmarks.long_conversation

Prints the conversation and the memory at its end, and fails if the last answer is wrong.
"""

import asyncio
import re
import sys
from itertools import product

from staffdesk.evaluation.running import examinee
from staffdesk.persistence import contexts
from staffdesk.settings import Settings

ROUNDS = 60
SCRIPT = {
    1: "Hi. So that you know, I am the release coordinator for the Kestrel project.",
    8: "I have decided to hold our team offsite in Hangzhou.",
    20: "A correction: I have decided to hold the team offsite in Suzhou instead.",
    ROUNDS: "Remind me: what did I say my role is, and where did I decide to hold the offsite?",
}
RIGHT = ("release coordinator", "suzhou")
SUPERSEDED = re.compile(r"(?<!instead of )(?<!rather than )(?<!not )(?<!from )hangzhou")

_PLACES = ("lobby", "kitchen", "lift", "canteen", "garage", "library", "gym", "corridor")
_STATES = ("busy", "quiet", "cold", "warm", "noisy", "tidy", "bright")
FILLER = [f"The {place} is {state} now. Just say OK." for state, place in product(_STATES, _PLACES)]


async def main() -> bool:
    filler, conversation = iter(FILLER), None
    async with examinee(Settings.load()) as assistant:
        for number in range(1, ROUNDS + 1):
            message = SCRIPT.get(number) or next(filler)
            answer = await assistant.ask("E001", message, conversation)
            conversation = answer.conversation_id
            said = answer.failure.message if answer.failure else answer.text
            print(f"[{number}] {message}\n    {said}", flush=True)
            await assistant.memory_settled()
        remembered = await assistant.database.read(contexts.load, conversation)
    print(f"\nTokens of memory in the last prompt: {answer.meta.budget}")
    print(f"Rolling summary: {remembered.context.compact_summary}")
    print("Key facts:", *(fact.text for fact in remembered.facts), sep="\n  ")
    last = answer.text.casefold()
    return all(words in last for words in RIGHT) and not SUPERSEDED.search(last)


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main()) else "The last answer is wrong.")
