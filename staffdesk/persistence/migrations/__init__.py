"""Alembic migrations, applied when the database is opened."""

from staffdesk.persistence.database import Database


def migrate(database: Database) -> None:
    import importlib
    import pkgutil

    from staffdesk.persistence import tables
    from staffdesk.persistence.tables.columns import metadata

    for module in pkgutil.iter_modules(tables.__path__):
        importlib.import_module(f"{tables.__name__}.{module.name}")
    with database.writing() as connection:
        metadata.create_all(connection)
