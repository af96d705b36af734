from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.conformance import checkpointer_test, validate

from staffdesk.clock import system_clock
from staffdesk.persistence import conversations
from staffdesk.persistence.checkpointer import SqlCheckpointer
from staffdesk.persistence.tables.chat import checkpoint_writes, checkpoints


async def test_it_passes_langgraphs_conformance_suite(database):
    @checkpointer_test(name="SqlCheckpointer")
    async def saver():
        with database.writing() as connection:
            for table in (checkpoints, checkpoint_writes):
                connection.execute(table.delete())
        yield SqlCheckpointer(database, keep=100)  # the suite lists a thread's history

    report = await validate(saver)
    assert report.passed_all_base(), report.to_dict()


async def put(saver, thread, **values):
    config = {"configurable": {"thread_id": thread, "checkpoint_ns": ""}}
    checkpoint = {**empty_checkpoint(), "channel_values": values}
    saved = await saver.aput(config, checkpoint, {}, {})
    await saver.aput_writes(saved, [("note", "pending")], "task")
    return saved


async def saved(saver, thread):
    found = saver.alist({"configurable": {"thread_id": thread}})
    return [each.checkpoint["channel_values"] async for each in found]


async def test_only_the_latest_checkpoint_stays_and_without_its_transient_channels(database):
    saver = SqlCheckpointer(database, transient={"prompt"})
    for number in range(5):
        await put(saver, "thread", turn=number, prompt="long")
    assert await saved(saver, "thread") == [{"turn": 4}]
    with database.reading() as connection:
        assert len(connection.execute(checkpoint_writes.select()).all()) == 1


async def test_a_deleted_conversation_cannot_be_saved_again(database):
    saver = SqlCheckpointer(database, of_conversations=True)
    thread = (await database.write(conversations.create, "E001", "Hello", system_clock())).id
    await put(saver, thread, turn=1)
    assert await saved(saver, thread) == [{"turn": 1}]
    await database.write(conversations.delete, "E001", thread)
    await put(saver, thread, turn=2)
    assert await saved(saver, thread) == []
