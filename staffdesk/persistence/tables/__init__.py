"""Every table, one module an area. Migrations are generated from `metadata` in `columns`."""
