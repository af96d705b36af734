"""Records, rules and access: everything that the tools know about a company."""
