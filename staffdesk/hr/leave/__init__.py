"""Leave: what it costs, what is left, and its way from a draft to a decision."""
