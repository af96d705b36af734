import asyncio
from datetime import UTC, datetime

from langchain_core.embeddings import Embeddings
from sqlalchemy import delete, event, func, select, update

from staffdesk.memory.recall import Recall
from staffdesk.persistence import owners
from staffdesk.persistence.tables.chat import messages, sessions
from staffdesk.persistence.tables.recall import vectors

CODE, QUESTION = "My locker code is 4821.", "What is my locker code?"


class Boats(Embeddings):
    """Knows one thing: that a kayak is a 船."""

    def __init__(self, model="boats"):
        self.model, self.documents, self.broken = model, [], False

    def embed_query(self, text):
        if self.broken:
            raise RuntimeError(f"cannot embed {text}")
        return [1, 0] if "kayak" in text or "船" in text else [0, 1]

    def embed_documents(self, texts):
        self.documents += texts
        return [self.embed_query(text) for text in texts]


async def restart(desk, embeddings):
    desk.recall = Recall(desk.database, embeddings)
    await desk.ask("Hello", session="hello")
    await desk.recall.settle()
    return embeddings


async def test_nobody_recalls_a_colleagues_messages(desk):
    desk.say(CODE)
    assert await desk.ask(QUESTION, session="b") == [CODE]
    assert await desk.ask(QUESTION, session="c", employee="E2") == []


async def test_deleted_and_excluded_messages_leave_a_warm_index(desk):
    desk.say(CODE)
    excluded = desk.say("My locker is blue.", session="b")
    assert {CODE, "My locker is blue."} <= set(await desk.ask(QUESTION, session="c"))
    with desk.database.writing() as connection:
        connection.execute(delete(sessions).where(sessions.c.id == "a"))
        connection.execute(update(messages).where(messages.c.id == excluded).values(excluded=True))
    desk.erasures += 1
    assert await desk.ask(QUESTION, session="c") == []


async def test_reading_ahead_saves_the_query_and_sees_other_processes(desk):
    await desk.ask("Hello")
    desk.say(CODE, session="another process")
    query, statements = desk.query(QUESTION), []
    with desk.database.reading() as connection:
        keep = desk.recall.read_ahead(connection, "E1")
    keep()
    event.listen(desk.database.engine, "before_cursor_execute", lambda *a: statements.append(a))
    assert (await desk.recall.search(query))[0].text == CODE
    assert statements == []


async def test_turns_that_race_or_stop_during_a_cold_start_lose_nothing(desk):
    desk.say("Nothing of note happened here. " * 5000)
    desk.say(CODE)
    queries = [desk.query(QUESTION, session=name) for name in "bcd"]
    stopped, *others = [asyncio.create_task(desk.recall.search(query)) for query in queries]
    await asyncio.sleep(0.01)
    stopped.cancel()
    assert [found[0].text for found in await asyncio.gather(*others)] == [CODE, CODE]


async def test_index_memory_is_bounded_and_a_dropped_index_is_rebuilt(desk):
    desk.recall = Recall(desk.database, max_bytes=30_000)
    for employee in map(str, range(20)):
        desk.say(CODE, session=employee, employee=employee)
        await desk.ask("Hello", session=employee, employee=employee)
        assert 0 < desk.recall.nbytes <= 30_000
    assert CODE in await desk.ask(QUESTION, session="b", employee="0")


async def test_embeddings_find_what_shares_no_word_and_are_paid_for_once(desk):
    desk.say("The kayak is green.")
    desk.chatter()
    assert await desk.ask("船好看吗？") == []
    assert "The kayak is green." in (await restart(desk, Boats())).documents
    assert (await restart(desk, Boats())).documents == ["Hello"]
    assert (await desk.ask("那条船怎么样？"))[0] == "The kayak is green."
    await desk.recall.settle()
    assert "The kayak is green." in (await restart(desk, Boats("another model"))).documents


async def test_vectors_are_deleted_with_their_conversation(desk):
    desk.say(CODE)
    await restart(desk, Boats())
    with desk.database.writing() as connection:
        before = connection.scalar(select(func.count()).select_from(vectors))
        connection.execute(delete(sessions).where(sessions.c.id == "a"))
        assert (before, connection.scalar(select(func.count()).select_from(vectors))) == (3, 1)


async def test_a_failing_embedding_model_fails_no_turn_and_leaks_no_text(desk, caplog):
    desk.say(CODE)
    desk.chatter()
    (await restart(desk, Boats())).broken = True
    assert (await desk.ask(QUESTION))[0] == CODE
    assert "RuntimeError" in caplog.text
    assert "locker" not in caplog.text


async def test_warming_indexes_whoever_was_active_last(desk):
    desk.say(CODE)
    with desk.database.writing() as connection:
        owners.lock(connection, "E1", datetime.now(UTC))
    await desk.recall.warm()
    assert desk.recall.nbytes > 0
    assert await desk.ask(QUESTION, session="b") == [CODE]
