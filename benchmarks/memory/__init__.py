"""What memory keeps, and what it costs. Run `python -m benchmarks.memory --help`."""
