"""What imports remember: the files that came in, and how each one knew its people."""

from sqlalchemy import JSON, Boolean, Column, Integer, Table

from staffdesk.persistence.tables.columns import Key, Moment, metadata

# One row for each change that an import or a link made. Taking the next number comes first, so
# that of two at once only one goes on.
runs = Table(
    "hr_import_run",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("kind", Key(16), nullable=False),
    Column("file", Key(200), nullable=False),
    Column("at", Moment, nullable=False),
)

# Someone as one kind of file knows them. A person is one or more of these.
identities = Table(
    "hr_import_identity",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("person_id", Key(64), nullable=False),
    Column("source", Key(32), nullable=False),
    Column("name", Key(100), nullable=False),
    Column("keys", JSON, nullable=False),  # [[kind, value], ...]; an id card only as a keyed hash
    Column("facts", JSON, nullable=False),  # department, hire date and the like
    Column("run", Integer, nullable=False),  # in which the facts were last stated
    Column("has_namesake", Boolean, nullable=False),  # its file had two people of this name
    Column("pinned_to", Integer),  # linked by hand to that identity; to itself: kept apart
)
