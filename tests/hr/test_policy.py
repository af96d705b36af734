import json
from datetime import date

from sqlalchemy import delete, insert

from staffdesk.llm.tokens import count_tokens
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables import hr


def publish(office, *texts):
    """Through a connection pool of its own, as an import in another process does."""
    database = Database(office.database.engine.url)
    with database.writing() as connection:
        connection.execute(delete(hr.policy_documents))
        connection.execute(delete(hr.policy_passages))
        document = {"name": "Handbook", "digest": str(hash(texts)), "source": "pdf"}
        connection.execute(
            insert(hr.policy_documents), document | {"imported_on": date(2026, 3, 2)}
        )
        for n, text in enumerate(texts, start=1):
            passage = {"document": "Handbook", "section": f"§{n}", "page": n, "text": text}
            connection.execute(insert(hr.policy_passages), passage | {"position": n})
    database.close()


def search(office, query):
    return office.ask("search_policy", query=query)


def test_a_passage_is_cited_by_document_section_and_page(office):
    publish(office, "Salary is paid on the 10th.", "Hotels may cost 500 a night.")
    assert search(office, "What may a hotel cost?")["passages"] == [
        {"document": "Handbook", "section": "§2", "page": 2, "text": "Hotels may cost 500 a night."}
    ]
    assert search(office, "hotel")["data_through"] == "2026-03-02"


def test_no_documents_and_no_match_are_told_apart(office):
    assert "not added any" in search(office, "hotel")["note"]
    publish(office, "病假须提供医院的证明。")
    for query in ("hotel", "宠物医生", "the", "?"):
        assert search(office, query)["passages"] == []
        assert "Nothing" in search(office, query)["note"]


def test_a_new_version_from_another_process_replaces_the_old(office):
    publish(office, "Hotels may cost 500.")
    assert "500" in search(office, "hotel")["passages"][0]["text"]
    publish(office, "Hotels may cost 600.")
    assert [p["text"] for p in search(office, "hotel")["passages"]] == ["Hotels may cost 600."]


def test_a_result_never_passes_1500_tokens(office):
    for texts in (["报销须有发票。" * 3000], [f"第{n}条：报销须有发票。" * 12 for n in range(90)]):
        publish(office, *texts)
        result = json.dumps(search(office, "报销"), ensure_ascii=False, separators=(",", ":"))
        assert 1200 < count_tokens(result) <= 1500
