"""The HTTP interface, one router an area."""
