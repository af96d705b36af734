"""The first format."""

import sqlalchemy as sa
from alembic import op

from staffdesk.persistence.tables import columns

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "ast_access_token",
        sa.Column("digest", columns.Key(64), nullable=False),
        sa.Column("employee_id", columns.Key(64), nullable=False),
        sa.Column("expires_at", columns.Moment(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_ast_access_token"),
    )
    op.create_index("ix_ast_access_token_employee_id", "ast_access_token", ["employee_id"])
    op.create_table(
        "ast_account",
        sa.Column("employee_id", columns.Key(64), nullable=False),
        sa.Column("password", columns.Key(255)),
        sa.Column("revoked_at", columns.Moment()),
        sa.PrimaryKeyConstraint("employee_id", name="pk_ast_account"),
    )
    op.create_table(
        "ast_chat_llm_usage",
        sa.Column("id", columns.RowId(), autoincrement=True, nullable=False),
        sa.Column("session_id", columns.Key(36), nullable=False),
        sa.Column("employee_id", columns.Key(64), nullable=False),
        sa.Column("purpose", columns.Key(12), nullable=False),
        sa.Column("model", columns.Key(200), nullable=False),
        sa.Column("prompt_tokens", sa.Integer(), nullable=False),
        sa.Column("cached_tokens", sa.Integer(), nullable=False),
        sa.Column("completion_tokens", sa.Integer(), nullable=False),
        sa.Column("estimated", sa.Boolean(), nullable=False),
        sa.Column("cost", columns.Exact()),
        sa.Column("latency_ms", sa.Integer(), nullable=False),
        sa.Column("success", sa.Boolean(), nullable=False),
        sa.Column("error", columns.Key(40)),
        sa.Column("created_at", columns.Moment(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_ast_chat_llm_usage"),
    )
    op.create_index("ix_ast_chat_llm_usage_created_at", "ast_chat_llm_usage", ["created_at"])
    op.create_table(
        "ast_chat_owner",
        sa.Column("employee_id", columns.Key(64), nullable=False),
        sa.Column("erasures", sa.Integer(), nullable=False),
        sa.Column("minute_start", columns.Moment(), nullable=False),
        sa.Column("minute_messages", sa.Integer(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("day_tokens", columns.RowId(), nullable=False),
        sa.PrimaryKeyConstraint("employee_id", name="pk_ast_chat_owner"),
    )
    op.create_table(
        "ast_chat_session",
        sa.Column("id", columns.Key(36), nullable=False),
        sa.Column("employee_id", columns.Key(64), nullable=False),
        sa.Column("title", columns.LongText(), nullable=False),
        sa.Column("message_count", sa.Integer(), nullable=False),
        sa.Column("rounds", sa.Integer(), nullable=False),
        sa.Column("last_message_id", columns.RowId()),
        sa.Column("lease", columns.Key(32)),
        sa.Column("lease_until", columns.Moment()),
        sa.Column("stop_requested", sa.Boolean(), nullable=False),
        sa.Column("family", columns.Key(36)),
        sa.Column("created_at", columns.Moment(), nullable=False),
        sa.Column("updated_at", columns.Moment(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_ast_chat_session"),
    )
    op.create_index(
        "ix_ast_chat_session_employee_id_updated_at",
        "ast_chat_session",
        ["employee_id", "updated_at"],
    )
    op.create_index("ix_ast_chat_session_family", "ast_chat_session", ["family"])
    op.create_table(
        "ast_checkpoint",
        sa.Column("thread_id", columns.Key(128), nullable=False),
        sa.Column("namespace", columns.Key(255), nullable=False),
        sa.Column("checkpoint_id", columns.Key(64), nullable=False),
        sa.Column("parent_id", columns.Key(64)),
        sa.Column("encoding", columns.Key(16), nullable=False),
        sa.Column("body", columns.LongBytes(), nullable=False),
        sa.PrimaryKeyConstraint(
            "thread_id", "namespace", "checkpoint_id", name="pk_ast_checkpoint"
        ),
    )
    op.create_table(
        "ast_checkpoint_write",
        sa.Column("thread_id", columns.Key(128), nullable=False),
        sa.Column("namespace", columns.Key(255), nullable=False),
        sa.Column("checkpoint_id", columns.Key(64), nullable=False),
        sa.Column("task_id", columns.Key(64), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("channel", columns.Key(255), nullable=False),
        sa.Column("encoding", columns.Key(16), nullable=False),
        sa.Column("body", columns.LongBytes(), nullable=False),
        sa.PrimaryKeyConstraint(
            "thread_id",
            "namespace",
            "checkpoint_id",
            "task_id",
            "position",
            name="pk_ast_checkpoint_write",
        ),
    )
    op.create_table(
        "ast_invitation",
        sa.Column("digest", columns.Key(64), nullable=False),
        sa.Column("employee_id", columns.Key(64), nullable=False),
        sa.Column("actor_id", columns.Key(64)),
        sa.Column("expires_at", columns.Moment(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_ast_invitation"),
    )
    op.create_index("ix_ast_invitation_employee_id", "ast_invitation", ["employee_id"])
    op.create_table(
        "ast_signin_attempt",
        sa.Column("digest", columns.Key(64), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("until", columns.Moment(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_ast_signin_attempt"),
    )
    op.create_index("ix_ast_signin_attempt_until", "ast_signin_attempt", ["until"])
    op.create_table(
        "ast_subject",
        sa.Column("issuer", columns.Key(64), nullable=False),
        sa.Column("subject", columns.Key(64), nullable=False),
        sa.Column("employee_id", columns.Key(64), nullable=False),
        sa.PrimaryKeyConstraint("issuer", "subject", name="pk_ast_subject"),
    )
    op.create_index("ix_ast_subject_employee_id", "ast_subject", ["employee_id"])
    op.create_table(
        "ast_usage_day",
        sa.Column("zone", columns.Key(64), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("calls", columns.RowId(), nullable=False),
        sa.Column("failures", columns.RowId(), nullable=False),
        sa.Column("prompt_tokens", columns.RowId(), nullable=False),
        sa.Column("cached_tokens", columns.RowId(), nullable=False),
        sa.Column("completion_tokens", columns.RowId(), nullable=False),
        sa.Column("cost", columns.Exact()),
        sa.PrimaryKeyConstraint("zone", "day", name="pk_ast_usage_day"),
    )
    op.create_table(
        "hr_action",
        sa.Column("id", columns.Key(36), nullable=False),
        sa.Column("person_id", columns.Key(64), nullable=False),
        sa.Column("kind", columns.Key(16), nullable=False),
        sa.Column("status", columns.Key(10), nullable=False),
        sa.Column("summary", columns.LongText(), nullable=False),
        sa.Column("shown", sa.JSON(), nullable=False),
        sa.Column("request_id", columns.Key(64)),
        sa.Column("expires_at", columns.Moment(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_hr_action"),
    )
    op.create_index("ix_hr_action_person_id", "hr_action", ["person_id"])
    op.create_table(
        "hr_attendance_day",
        sa.Column("person_id", columns.Key(64), nullable=False),
        sa.Column("identity_id", sa.Integer()),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("source", columns.Key(32), nullable=False),
        sa.Column("scheduled", sa.Boolean()),
        sa.Column("present_days", columns.Exact()),
        sa.Column("first_in", columns.Key(5)),
        sa.Column("last_out", columns.Key(5)),
        sa.Column("work_minutes", sa.Integer()),
        sa.Column("late_count", sa.Integer()),
        sa.Column("late_minutes", sa.Integer()),
        sa.Column("early_count", sa.Integer()),
        sa.Column("early_minutes", sa.Integer()),
        sa.Column("missing_punches", sa.Integer()),
        sa.Column("absent_days", columns.Exact()),
        sa.Column("trip_days", columns.Exact()),
        sa.Column("overtime_hours", columns.Exact()),
        sa.Column("overtime_paid_hours", columns.Exact()),
        sa.Column("overtime_kind", columns.Key(8)),
        sa.Column("leave", sa.JSON(none_as_null=True)),
        sa.PrimaryKeyConstraint("person_id", "day", name="pk_hr_attendance_day"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "hr_import_identity",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("person_id", columns.Key(64), nullable=False),
        sa.Column("source", columns.Key(32), nullable=False),
        sa.Column("name", columns.Key(100), nullable=False),
        sa.Column("keys", sa.JSON(), nullable=False),
        sa.Column("facts", sa.JSON(), nullable=False),
        sa.Column("run", sa.Integer(), nullable=False),
        sa.Column("has_namesake", sa.Boolean(), nullable=False),
        sa.Column("pinned_to", sa.Integer()),
        sa.PrimaryKeyConstraint("id", name="pk_hr_import_identity"),
    )
    op.create_table(
        "hr_import_run",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("kind", columns.Key(16), nullable=False),
        sa.Column("file", columns.Key(200), nullable=False),
        sa.Column("at", columns.Moment(), nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_hr_import_run"),
    )
    op.create_table(
        "hr_leave_balance",
        sa.Column("person_id", columns.Key(64), nullable=False),
        sa.Column("identity_id", sa.Integer()),
        sa.Column("leave_type", columns.Key(64), nullable=False),
        sa.Column("as_of", sa.Date(), nullable=False),
        sa.Column("source", columns.Key(32), nullable=False),
        sa.Column("unit", columns.Key(5), nullable=False),
        sa.Column("opening", columns.Exact()),
        sa.Column("earned", columns.Exact()),
        sa.Column("taken", columns.Exact()),
        sa.Column("remaining", columns.Exact(), nullable=False),
        sa.Column("opening_expires_on", sa.Date()),
        sa.PrimaryKeyConstraint("person_id", "leave_type", "as_of", name="pk_hr_leave_balance"),
    )
    op.create_table(
        "hr_leave_event",
        sa.Column("id", columns.RowId(), autoincrement=True, nullable=False),
        sa.Column("request_id", columns.Key(64), nullable=False),
        sa.Column("status", columns.Key(10), nullable=False),
        sa.Column("actor_id", columns.Key(64), nullable=False),
        sa.Column("comment", columns.LongText(), nullable=False),
        sa.Column("at", columns.Moment(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_hr_leave_event"),
    )
    op.create_index("ix_hr_leave_event_request_id", "hr_leave_event", ["request_id"])
    op.create_table(
        "hr_leave_lock",
        sa.Column("person_id", columns.Key(64), nullable=False),
        sa.Column("changes", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("person_id", name="pk_hr_leave_lock"),
    )
    op.create_table(
        "hr_leave_request",
        sa.Column("id", columns.Key(64), nullable=False),
        sa.Column("number", columns.Key(64)),
        sa.Column("person_id", columns.Key(64), nullable=False),
        sa.Column("identity_id", sa.Integer()),
        sa.Column("source", columns.Key(32), nullable=False),
        sa.Column("leave_type", columns.Key(64), nullable=False),
        sa.Column("start", sa.Date(), nullable=False),
        sa.Column("end", sa.Date(), nullable=False),
        sa.Column("start_half", columns.Key(2), nullable=False),
        sa.Column("end_half", columns.Key(2), nullable=False),
        sa.Column("amount", columns.Exact()),
        sa.Column("unit", columns.Key(5), nullable=False),
        sa.Column("status", columns.Key(10), nullable=False),
        sa.Column("reason", columns.LongText(), nullable=False),
        sa.Column("filed_at", columns.Moment()),
        sa.Column("decided_by", columns.Key(64)),
        sa.Column("decided_at", columns.Moment()),
        sa.Column("comment", columns.LongText(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_hr_leave_request"),
    )
    op.create_index("ix_hr_leave_request_person_id_end", "hr_leave_request", ["person_id", "end"])
    op.create_index("ix_hr_leave_request_status_source", "hr_leave_request", ["status", "source"])
    op.create_table(
        "hr_overtime_approval",
        sa.Column("id", columns.Key(64), nullable=False),
        sa.Column("number", columns.Key(64)),
        sa.Column("person_id", columns.Key(64), nullable=False),
        sa.Column("identity_id", sa.Integer()),
        sa.Column("source", columns.Key(32), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("last_day", sa.Date()),
        sa.Column("hours", columns.Exact(), nullable=False),
        sa.Column("status", columns.Key(10), nullable=False),
        sa.Column("kind", columns.Key(8)),
        sa.Column("paid", sa.Boolean()),
        sa.PrimaryKeyConstraint("id", name="pk_hr_overtime_approval"),
    )
    op.create_index(
        "ix_hr_overtime_approval_person_id_day", "hr_overtime_approval", ["person_id", "day"]
    )
    op.create_table(
        "hr_payslip",
        sa.Column("person_id", columns.Key(64), nullable=False),
        sa.Column("identity_id", sa.Integer()),
        sa.Column("month", sa.Date(), nullable=False),
        sa.Column("source", columns.Key(32), nullable=False),
        sa.Column("gross_pay", columns.Exact()),
        sa.Column("net_pay", columns.Exact()),
        sa.Column("lines", sa.JSON(), nullable=False),
        sa.Column("wage", columns.Exact()),
        sa.PrimaryKeyConstraint("person_id", "month", name="pk_hr_payslip"),
    )
    op.create_table(
        "hr_person",
        sa.Column("id", columns.Key(64), nullable=False),
        sa.Column("name", columns.Key(100), nullable=False),
        sa.Column("alias", columns.Key(100), nullable=False),
        sa.Column("employee_no", columns.Key(64)),
        sa.Column("department", columns.Key(200), nullable=False),
        sa.Column("title", columns.Key(200), nullable=False),
        sa.Column("email", columns.Key(200), nullable=False),
        sa.Column("phone", columns.Key(64), nullable=False),
        sa.Column("manager_id", columns.Key(64)),
        sa.Column("hired_on", sa.Date()),
        sa.Column("career_started_on", sa.Date()),
        sa.Column("left_on", sa.Date()),
        sa.Column("has_left", sa.Boolean(), nullable=False),
        sa.Column("is_admin", sa.Boolean(), nullable=False),
        sa.Column("source", columns.Key(32), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_hr_person"),
    )
    op.create_index("ix_hr_person_alias", "hr_person", ["alias"])
    op.create_index("ix_hr_person_employee_no", "hr_person", ["employee_no"])
    op.create_index("ix_hr_person_manager_id", "hr_person", ["manager_id"])
    op.create_index("ix_hr_person_name", "hr_person", ["name"])
    op.create_table(
        "hr_person_key",
        sa.Column("value", columns.Key(200), nullable=False),
        sa.Column("kind", columns.Key(16), nullable=False),
        sa.Column("person_id", columns.Key(64), nullable=False),
        sa.PrimaryKeyConstraint("value", "kind", name="pk_hr_person_key"),
    )
    op.create_index("ix_hr_person_key_person_id", "hr_person_key", ["person_id"])
    op.create_table(
        "hr_policy_document",
        sa.Column("name", columns.Key(200), nullable=False),
        sa.Column("digest", columns.Key(64), nullable=False),
        sa.Column("source", columns.Key(32), nullable=False),
        sa.Column("imported_on", sa.Date(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_hr_policy_document"),
    )
    op.create_table(
        "hr_policy_passage",
        sa.Column("document", columns.Key(200), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("section", columns.LongText(), nullable=False),
        sa.Column("page", sa.Integer()),
        sa.Column("text", columns.LongText(), nullable=False),
        sa.PrimaryKeyConstraint("document", "position", name="pk_hr_policy_passage"),
    )
    op.create_table(
        "hr_punch",
        sa.Column("person_id", columns.Key(64), nullable=False),
        sa.Column("identity_id", sa.Integer()),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("person_id", "at", name="pk_hr_punch"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "ast_chat_fact",
        sa.Column("id", columns.RowId(), autoincrement=True, nullable=False),
        sa.Column("session_id", columns.Key(36), nullable=False),
        sa.Column("message_id", columns.RowId(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("kind", columns.Key(12), nullable=False),
        sa.Column("text", columns.LongText(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("superseded", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"],
            ["ast_chat_session.id"],
            name="fk_ast_chat_fact_session_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_ast_chat_fact"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_ast_chat_fact_session_id_superseded_id",
        "ast_chat_fact",
        ["session_id", "superseded", "id"],
    )
    op.create_table(
        "ast_chat_message",
        sa.Column("id", columns.RowId(), autoincrement=True, nullable=False),
        sa.Column("session_id", columns.Key(36), nullable=False),
        sa.Column("employee_id", columns.Key(64), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("role", columns.Key(9), nullable=False),
        sa.Column("content", columns.LongText(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("status", columns.Key(9), nullable=False),
        sa.Column("excluded", sa.Boolean(), nullable=False),
        sa.Column("exchanges", sa.JSON(none_as_null=True)),
        sa.Column("recalled", sa.JSON(none_as_null=True)),
        sa.Column("budget", sa.JSON(none_as_null=True)),
        sa.Column("request_key", columns.Key(64)),
        sa.Column("created_at", columns.Moment(), nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"],
            ["ast_chat_session.id"],
            name="fk_ast_chat_message_session_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_ast_chat_message"),
        sa.UniqueConstraint("request_key", name="uq_ast_chat_message_request_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_ast_chat_message_employee_id_id", "ast_chat_message", ["employee_id", "id"])
    op.create_index(
        "ix_ast_chat_message_session_id_round_role",
        "ast_chat_message",
        ["session_id", "round", "role"],
        unique=True,
    )
    op.create_table(
        "ast_chat_session_context",
        sa.Column("session_id", columns.Key(36), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("session_memory", columns.LongText(), nullable=False),
        sa.Column("session_memory_base_message_id", columns.RowId()),
        sa.Column("session_memory_range_end_message_id", columns.RowId()),
        sa.Column("compact_summary", columns.LongText(), nullable=False),
        sa.Column("compact_summary_base_message_id", columns.RowId()),
        sa.Column("compact_summary_range_end_message_id", columns.RowId()),
        sa.Column("session_memory_round", sa.Integer(), nullable=False),
        sa.Column("compact_summary_round", sa.Integer(), nullable=False),
        sa.Column("window_base_round", sa.Integer(), nullable=False),
        sa.Column("micro_end_round", sa.Integer(), nullable=False),
        sa.Column("retention_kept", sa.Integer(), nullable=False),
        sa.Column("retention_checked", sa.Integer(), nullable=False),
        sa.Column("retention_latest", sa.Double()),
        sa.Column("due_at", columns.Moment()),
        sa.Column("due_marks", sa.Integer(), nullable=False),
        sa.Column("forced", sa.Boolean(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"],
            ["ast_chat_session.id"],
            name="fk_ast_chat_session_context_session_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("session_id", name="pk_ast_chat_session_context"),
    )
    op.create_index("ix_ast_chat_session_context_due_at", "ast_chat_session_context", ["due_at"])
    op.create_table(
        "ast_chat_summary",
        sa.Column("session_id", columns.Key(36), nullable=False),
        sa.Column("level", columns.Key(5), nullable=False),
        sa.Column("first_round", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("last_round", sa.Integer(), nullable=False),
        sa.Column("text", columns.LongText(), nullable=False),
        sa.Column("decisions", sa.JSON(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("merged", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"],
            ["ast_chat_session.id"],
            name="fk_ast_chat_summary_session_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("session_id", "level", "first_round", name="pk_ast_chat_summary"),
    )
    op.create_index(
        "ix_ast_chat_summary_session_id_merged", "ast_chat_summary", ["session_id", "merged"]
    )
    op.create_table(
        "ast_chat_fingerprint",
        sa.Column("message_id", columns.RowId(), nullable=False),
        sa.Column("employee_id", columns.Key(64), nullable=False),
        sa.Column("alone", columns.Key(32), nullable=False),
        sa.Column("in_context", columns.Key(32), nullable=False),
        sa.ForeignKeyConstraint(
            ["message_id"],
            ["ast_chat_message.id"],
            name="fk_ast_chat_fingerprint_message_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("message_id", name="pk_ast_chat_fingerprint"),
    )
    op.create_index(
        "ix_ast_chat_fingerprint_employee_id_alone_message_id",
        "ast_chat_fingerprint",
        ["employee_id", "alone", "message_id"],
    )
    op.create_index(
        "ix_ast_chat_fingerprint_employee_id_in_context_message_id",
        "ast_chat_fingerprint",
        ["employee_id", "in_context", "message_id"],
    )
    op.create_index(
        "ix_ast_chat_fingerprint_employee_id_message_id",
        "ast_chat_fingerprint",
        ["employee_id", "message_id"],
    )
    op.create_table(
        "ast_chat_vector",
        sa.Column("message_id", columns.RowId(), nullable=False),
        sa.Column("model", columns.Key(200), nullable=False),
        sa.Column("body", columns.LongBytes(), nullable=False),
        sa.ForeignKeyConstraint(
            ["message_id"],
            ["ast_chat_message.id"],
            name="fk_ast_chat_vector_message_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("message_id", name="pk_ast_chat_vector"),
    )
