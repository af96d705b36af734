import pytest

from staffdesk.persistence.tables.columns import metadata
from tests.standin import calls, says, summarises

BASE = "/assistant/conversations"


def test_a_conversation_is_titled_listed_renamed_and_found(me, provider):
    conversation = me.ask("  How do I claim\nfor a 100% refund?").id
    shown = me.get(f"{BASE}/{conversation}").json()
    assert (shown["title"], shown["messageCount"]) == ("How do I claim for a 100% refund?", 2)
    assert me.get(BASE).json()["records"][0]["id"] == conversation
    assert me.patch(f"{BASE}/{conversation}", json={"title": "报销"}).json()["title"] == "报销"
    for words in ("报销", "100% REFUND"):
        assert [c["id"] for c in me.get(BASE, params={"q": words}).json()["records"]] == [
            conversation
        ]
    assert me.get(BASE, params={"q": "1%refund"}).json()["records"] == []
    assert len(provider.chats + provider.memory_calls) == 1


def test_history_comes_newest_page_first_each_in_order_of_time(me):
    conversation = me.ask("one").id
    for text in ("two", "three"):
        me.ask(text, conversation)
    path = f"{BASE}/{conversation}/messages"
    newest = me.get(path, params={"size": 3}).json()
    oldest = me.get(path, params={"size": 3, "before": newest["nextCursor"]}).json()
    assert [m["content"] for m in newest["records"]] == ["All right.", "three", "All right."]
    assert [m["content"] for m in oldest["records"]] == ["one", "All right.", "two"]
    assert (newest["hasMore"], oldest["hasMore"], oldest["nextCursor"]) == (True, False, None)


def test_a_tools_result_is_still_in_the_history(me, provider):
    provider.script = [calls("get_payslip"), says("Here it is.")]
    turn = me.ask("My payslip?")
    assert me.get(f"{BASE}/{turn.id}/messages").json()["records"][1]["tools"] == turn.all("tool")


@pytest.mark.parametrize("who", ["E002", "E010", "E100"])
def test_nobody_else_finds_it_not_even_the_manager_or_hr(me, signed_in, who):
    conversation, other = me.ask("Something private").id, signed_in(who)
    for method, path in [
        ("GET", ""),
        ("PATCH", ""),
        ("DELETE", ""),
        ("POST", "/stop"),
        ("GET", "/messages"),
        ("GET", "/memory"),
        ("POST", "/memory/compress"),
        ("DELETE", "/memory/facts/1"),
    ]:
        response = other.request(method, f"{BASE}/{conversation}{path}", json={"title": "Mine"})
        assert response.status_code == 404, (method, path)
    assert conversation not in other.get(BASE).text
    assert me.get(f"{BASE}/{conversation}").json()["title"] == "Something private"


def test_memory_can_be_compressed_now_and_a_fact_forgotten(me, provider):
    provider.memory_script = [summarises(compact_summary="a beekeeper", facts=["I keep bees"])]
    conversation = me.ask("I keep bees.").id
    assert me.post(f"{BASE}/{conversation}/memory/compress").status_code == 202
    memory = me.memory(conversation)
    assert (memory["sessionMemory"], memory["budget"]["limit"]) == ("the present", 4500)
    (fact,) = memory["facts"]
    assert (fact["text"], memory["watermarks"]["compactSummaryBaseMessageId"]) == (
        "I keep bees",
        fact["messageId"],
    )
    assert me.delete(f"{BASE}/{conversation}/memory/facts/{fact['id']}").status_code == 204
    assert "bee" not in str(me.memory(conversation))
    me.ask("Which animals do I keep?", conversation)
    assert "bee" not in str(provider.chats[-1]["messages"][1:])


def test_a_deleted_conversation_leaves_every_table_and_recall(me, provider, served_database):
    secret, question = "My locker code is zebra-quartz.", "What did I say my locker code is?"
    provider.memory_script = [summarises(compact_summary=secret, facts=[secret])]
    conversation = me.ask(secret).id
    me.post(f"{BASE}/{conversation}/memory/compress")
    me.memory(conversation)
    asked_elsewhere = me.ask(question).id
    assert "zebra-quartz" in str(provider.chats[-1])
    assert secret in [passage["text"] for passage in me.memory(asked_elsewhere)["recalled"]]

    assert me.delete(f"{BASE}/{conversation}").status_code == 204
    me.ask(question)
    assert "zebra-quartz" not in str(provider.chats[-1])
    with served_database.reading() as connection:
        stored = [connection.execute(table.select()).all() for table in metadata.sorted_tables]
    assert "zebra-quartz" not in "".join(str(tuple(row)) for rows in stored for row in rows)
