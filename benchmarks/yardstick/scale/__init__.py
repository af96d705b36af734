"""staffdesk alone, at sizes that the side-by-side run does not reach."""
