"""How people get in. Every secret here is stored as a hash."""

from sqlalchemy import Column, Integer, Table

from staffdesk.persistence.tables.columns import Key, Moment, metadata

# One row for everyone who has ever been let in, by any means. It outlives their tokens.
accounts = Table(
    "ast_account",
    metadata,
    Column("employee_id", Key(64), primary_key=True),
    Column("password", Key(255)),
    Column("revoked_at", Moment),  # a JWT issued up to then is refused
)

invitations = Table(
    "ast_invitation",
    metadata,
    Column("digest", Key(64), primary_key=True),
    Column("employee_id", Key(64), nullable=False, index=True),
    Column("actor_id", Key(64)),  # the HR admin who made it; NULL for the operator
    Column("expires_at", Moment, nullable=False),
)

# Whose an account at the identity provider, or in the HR system, is.
subjects = Table(
    "ast_subject",
    metadata,
    Column("issuer", Key(64), primary_key=True),
    Column("subject", Key(64), primary_key=True),
    Column("employee_id", Key(64), nullable=False, index=True),
)

attempts = Table(
    "ast_signin_attempt",
    metadata,
    Column("digest", Key(64), primary_key=True),  # of a login, or of a client's address
    Column("tries", Integer, nullable=False),
    Column("until", Moment, nullable=False, index=True),
)
