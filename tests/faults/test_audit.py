"""Every fault test ends with the audit, so it must notice damage."""

from staffdesk.persistence.tables import chat
from tests.audit import audit


def test_the_audit_names_each_kind_of_damage(me, site, employee):
    conversation = me.talk(10)
    me.memory(conversation)

    def theirs(statement):
        return statement.filter_by(session_id=conversation)

    damages = [
        ("miscounted conversations", theirs(chat.messages.delete()).filter_by(round=3)),
        ("watermark gaps", theirs(chat.summaries.delete())),
        ("watermark gaps", theirs(chat.contexts.update()).values(window_base_round=11)),
        (
            "stuck conversations",
            chat.sessions.update().filter_by(id=conversation).values(lease="x"),
        ),
    ]
    for fault, damage in damages:
        with site.database.writing() as connection, connection.begin_nested() as trial:
            connection.execute(damage)
            assert +audit(connection, employee) == {fault: 1}
            trial.rollback()
