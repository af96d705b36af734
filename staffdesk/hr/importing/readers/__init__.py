"""One reader for each kind of record. Each takes recognised tables and fills a batch."""
