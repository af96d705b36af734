"""Every table, one module an area."""

from importlib import import_module
from pkgutil import iter_modules

from sqlalchemy import MetaData

from staffdesk.persistence.tables.columns import metadata


def every_table() -> MetaData:
    """`metadata` alone holds only the areas that have been imported so far."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return metadata
