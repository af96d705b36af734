"""What must be true of the rows once nothing is running, whatever has happened."""

from collections import Counter, defaultdict
from itertools import pairwise

from sqlalchemy import select

from staffdesk.persistence.tables import chat, hr


def audit(connection, employee_id):
    """The number of each kind of fault in one employee's rows."""

    def of_sessions(table):
        theirs = select(table).join(chat.sessions).where(chat.sessions.c.employee_id == employee_id)
        grouped = defaultdict(list)
        for row in connection.execute(theirs):
            grouped[row.session_id].append(row)
        return grouped

    messages, summaries, contexts = map(of_sessions, (chat.messages, chat.summaries, chat.contexts))
    faults = Counter()
    for session in connection.execute(select(chat.sessions).filter_by(employee_id=employee_id)):
        (context,) = contexts[session.id]
        faults["miscounted conversations"] += not _counted(session, messages[session.id])
        faults["watermark gaps"] += not _covered(
            context, summaries[session.id], messages[session.id]
        )
        faults["stuck conversations"] += bool(session.lease or context.due_at)

    requests = select(hr.leave_requests.c.id).filter_by(person_id=employee_id, source="staffdesk")
    drafts = select(hr.actions.c.request_id).filter_by(
        person_id=employee_id, kind="leave_request", status="confirmed"
    )
    filed, confirmed = (Counter(connection.scalars(query)) for query in (requests, drafts))
    faults["leave requests doubled"] += (filed - confirmed).total()
    faults["leave requests lost"] += (confirmed - filed).total()
    return faults


def _counted(session, messages):
    messages = sorted(messages, key=lambda message: message.id)
    places = [(message.round, message.role == "ASSISTANT") for message in messages]
    questions = [number for number, answer in places if not answer]
    return (
        places == sorted(set(places))
        and questions == list(range(1, session.rounds + 1))
        and session.message_count == 2 * (len(places) - len(questions))
        and session.last_message_id == messages[-1].id
    )


def _covered(context, summaries, messages):
    """Summaries tile the rounds, and nothing has left the window without being summarised."""
    micros = [summary for summary in summaries if summary.level == "micro"]
    standing = [summary for summary in summaries if not summary.merged]
    ends = {message.round: message.id for message in sorted(messages, key=lambda m: m.id)}
    return (
        all(_tile(each, context.micro_end_round) for each in (micros, standing))
        and context.window_base_round <= context.compact_summary_round
        and context.compact_summary_range_end_message_id == ends.get(context.compact_summary_round)
        and context.session_memory_range_end_message_id == ends.get(context.session_memory_round)
    )


def _tile(summaries, last_round):
    spans = [(0, 0), *sorted((s.first_round, s.last_round) for s in summaries), (last_round + 1, 0)]
    return all(before[1] + 1 == after[0] for before, after in pairwise(spans))
