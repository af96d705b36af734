"""The share of each question's evidence that reaches the prompt, word for word."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from shutil import copytree
from statistics import mean
from tempfile import TemporaryDirectory

from langchain_core.embeddings import Embeddings

from benchmarks.memory.contenders import BM25, STAFFDESK, STOCK, WINDOW, Chat, Stock, staffdesk
from benchmarks.memory.conversations import Conversation, Question

EMBEDDED = "staffdesk with embeddings"


async def evidence_recall(
    conversations: Iterable[Conversation], embeddings: Embeddings | None
) -> dict[str, float]:
    """Each contender's mean over all questions, which are asked in turn and stay in the history."""
    shares = defaultdict(list)
    variants = {name: {"recall": name} for name in (WINDOW, BM25, STAFFDESK)}
    if embeddings:
        variants[EMBEDDED] = {"embeddings": embeddings}
    for conversation in conversations:
        stock = Stock()
        for each in conversation.rounds:
            await stock.turn(each.said, each.answer)
        shares[STOCK] += [await _share(stock, question) for question in conversation.questions]
        with TemporaryDirectory() as folder:
            async with staffdesk(Path(folder, "played")) as played:
                await played.play(conversation.rounds)
            for name, options in variants.items():
                home = copytree(Path(folder, "played"), Path(folder, name))
                async with staffdesk(home, played, **options) as chat:
                    await chat.assistant.services.recall.warm()
                    for question in conversation.questions:
                        await chat.assistant.services.recall.settle()
                        shares[name].append(await _share(chat, question))
    return {name: mean(values) for name, values in shares.items()}


async def _share(chat: Chat, question: Question) -> float:
    prompt = "\n".join(await chat.turn(question.text))
    return mean(evidence in prompt for evidence in question.evidence)
