"""People, their records, the handbook, and leave filed here.

Columns are named as the fields in `staffdesk.hr.records`. NULL always means "the source does not
say", never zero. `source` is the layout that a row was imported from, `demo`, or `staffdesk` for
what was filed here.
"""

from sqlalchemy import JSON, Boolean, Column, Date, DateTime, Index, Integer, Table

from staffdesk.persistence.tables.columns import Exact, Key, LongText, Moment, RowId, metadata


def _of_person(*, primary_key: bool = False) -> Column[str]:
    # No foreign key: with a company's own HR source, people are not in this database.
    return Column("person_id", Key(64), primary_key=primary_key, nullable=False)


def _source() -> Column[str]:
    return Column("source", Key(32), nullable=False)


def _of_identity() -> Column[int]:
    # Whom the file named (hr_import_identity), so that the row follows when a link is undone.
    return Column("identity_id", Integer)


# Someone may be known from one attendance file alone: no hire date, no manager, even no name.
people = Table(
    "hr_person",
    metadata,
    # The employee number where it was known. Conversations and tokens are keyed by it.
    Column("id", Key(64), primary_key=True),
    Column("name", Key(100), nullable=False, default=""),  # never unique
    Column("alias", Key(100), nullable=False, default=""),  # such as the name in English
    Column("employee_no", Key(64)),
    Column("department", Key(200), nullable=False, default=""),
    Column("title", Key(200), nullable=False, default=""),
    Column("email", Key(200), nullable=False, default=""),  # work contacts: colleagues see them
    Column("phone", Key(64), nullable=False, default=""),
    Column("manager_id", Key(64), index=True),
    Column("hired_on", Date),
    Column("career_started_on", Date),  # first job with any employer; it sets annual leave
    Column("left_on", Date),  # the last day, after which they are a leaver
    Column("has_left", Boolean, nullable=False, default=False),  # an export may give no date
    Column("is_admin", Boolean, nullable=False, default=False),
    _source(),
    Index(None, "name"),
    Index(None, "alias"),
    Index(None, "employee_no"),
)

# Every other key that a file or a person may use. See `records.KeyKind`.
person_keys = Table(
    "hr_person_key",
    metadata,
    Column("value", Key(200), primary_key=True),  # trimmed and case-folded
    Column("kind", Key(16), primary_key=True),
    _of_person(),
    Index(None, "person_id"),
)

# One source's own figures for one day. An import decides which source wins the day; two are never
# added together. A shift belongs to the day on which it began. No row means no data.
attendance = Table(
    "hr_attendance_day",
    metadata,
    _of_person(primary_key=True),
    _of_identity(),
    Column("day", Date, primary_key=True),
    _source(),
    Column("scheduled", Boolean),  # due to work; NULL leaves it to the company's calendar
    Column("present_days", Exact),  # NULL: worked out from the punches and any leave
    Column("first_in", Key(5)),  # HH:MM
    Column("last_out", Key(5)),  # may be on the next calendar day
    Column("work_minutes", Integer),
    Column("late_count", Integer),
    Column("late_minutes", Integer),
    Column("early_count", Integer),
    Column("early_minutes", Integer),
    Column("missing_punches", Integer),
    Column("absent_days", Exact),
    Column("trip_days", Exact),
    Column("overtime_hours", Exact),  # as credited; unless NULL, it wins over that day's approvals
    Column("overtime_paid_hours", Exact),  # the part that is paid rather than taken as time off
    Column("overtime_kind", Key(8)),  # workday, rest_day or holiday; NULL: by the calendar
    # [["事假", "4", "hours"], ...]: the source's name for the type, the amount as text, and days
    # or hours. NULL for none. It wins over any request for the same day.
    Column("leave", JSON(none_as_null=True)),
    sqlite_with_rowid=False,  # a person's days lie together on disk
)

# A time clock's raw punches, kept so that a later file adds to them. The tools do not read them:
# `staffdesk.hr.shifts.days_from_punches` turns them into attendance rows.
punches = Table(
    "hr_punch",
    metadata,
    _of_person(primary_key=True),
    _of_identity(),
    Column("at", DateTime, primary_key=True),  # as the clock showed it, with no time zone
    sqlite_with_rowid=False,
)

overtime_approvals = Table(
    "hr_overtime_approval",
    metadata,
    Column("id", Key(64), primary_key=True),  # the source's id for the record
    Column("number", Key(64)),  # shared by an approval and its amendments
    _of_person(),
    _of_identity(),
    _source(),
    Column("day", Date, nullable=False),  # on which the overtime began
    Column("last_day", Date),  # where it runs over several days
    Column("hours", Exact, nullable=False),
    Column("status", Key(10), nullable=False),  # see `records.Status`; only approved counts
    Column("kind", Key(8)),  # as attendance.overtime_kind
    Column("paid", Boolean),  # false: taken as time off in lieu
    Index(None, "person_id", "day"),
)

# Filed here, or imported from another system's approvals. Only the former are decided here.
leave_requests = Table(
    "hr_leave_request",
    metadata,
    Column("id", Key(64), primary_key=True),
    Column("number", Key(64)),
    _of_person(),
    _of_identity(),
    _source(),
    Column("leave_type", Key(64), nullable=False),  # any name that `Company.leave_type` knows
    Column("start", Date, nullable=False),
    Column("end", Date, nullable=False),
    Column("start_half", Key(2), nullable=False, default="am"),  # pm: begins at midday
    Column("end_half", Key(2), nullable=False, default="pm"),  # am: ends at midday
    Column("amount", Exact),  # the whole length; NULL: by the calendar
    Column("unit", Key(5), nullable=False, default="days"),  # days or hours
    Column("status", Key(10), nullable=False),
    Column("reason", LongText, nullable=False, default=""),
    Column("filed_at", Moment),
    Column("decided_by", Key(64)),
    Column("decided_at", Moment),
    Column("comment", LongText, nullable=False, default=""),
    Index(None, "person_id", "end"),
    Index(None, "status", "source"),
)

# From the company's own sheet. A year's latest row wins over anything computed; leave taken after
# `as_of` is deducted from it. "Not applicable" is no row.
balances = Table(
    "hr_leave_balance",
    metadata,
    _of_person(primary_key=True),
    _of_identity(),
    Column("leave_type", Key(64), primary_key=True),
    Column("as_of", Date, primary_key=True),  # that day included
    _source(),
    Column("unit", Key(5), nullable=False),
    Column("opening", Exact),  # carried over
    Column("earned", Exact),
    Column("taken", Exact),
    Column("remaining", Exact, nullable=False),  # may be negative
    Column("opening_expires_on", Date),  # NULL: as the company's settings say
)

payslips = Table(
    "hr_payslip",
    metadata,
    _of_person(primary_key=True),
    _of_identity(),
    Column("month", Date, primary_key=True),  # the first day of the month in which it was earned
    _source(),
    Column("gross_pay", Exact),
    Column("net_pay", Exact),
    # [["基本工资", "8700.00"], ...] with the sheet's own order and headers. Never a bank number.
    Column("lines", JSON, nullable=False),
    Column("wage", Exact),  # on which overtime is paid; NULL: the line that the company names
)

policy_documents = Table(
    "hr_policy_document",
    metadata,
    Column("name", Key(200), primary_key=True),  # as cited; a new version replaces the old
    Column("digest", Key(64), nullable=False),  # servers rebuild their index when it changes
    _source(),
    Column("imported_on", Date, nullable=False),
)

policy_passages = Table(
    "hr_policy_passage",
    metadata,
    Column("document", Key(200), primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("section", LongText, nullable=False),
    Column("page", Integer),  # from 1, where the format has pages
    Column("text", LongText, nullable=False),
)

# Whatever changes someone's leave updates their row first, and so waits for its turn.
leave_locks = Table(
    "hr_leave_lock",
    metadata,
    _of_person(primary_key=True),
    Column("changes", Integer, nullable=False),
)

# A change that a tool has drafted and its owner has yet to confirm.
actions = Table(
    "hr_action",
    metadata,
    Column("id", Key(36), primary_key=True),
    _of_person(),
    Column("kind", Key(16), nullable=False),
    Column("status", Key(10), nullable=False),
    Column("summary", LongText, nullable=False),
    Column("shown", JSON, nullable=False),  # exactly what confirming does
    Column("request_id", Key(64)),
    Column("expires_at", Moment, nullable=False),
    Index(None, "person_id"),
)

# The audit trail. Rows are only ever added.
leave_events = Table(
    "hr_leave_event",
    metadata,
    Column("id", RowId, primary_key=True, autoincrement=True),
    Column("request_id", Key(64), nullable=False, index=True),
    Column("status", Key(10), nullable=False),  # what the request became
    Column("actor_id", Key(64), nullable=False),
    Column("comment", LongText, nullable=False),
    Column("at", Moment, nullable=False),
)
