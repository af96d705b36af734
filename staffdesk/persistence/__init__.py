"""Tables and the queries on them. A query takes a connection, so callers own the transaction."""
