"""Conversation memory: the window, summaries, key facts and recall. It knows nothing of HR."""
