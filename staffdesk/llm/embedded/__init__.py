"""A real model on this machine's CPU, behind an OpenAI-compatible endpoint on loopback.

Importing this needs nothing from the `local` extra; serving does.
"""

from staffdesk.llm.embedded.process import Endpoint, serve

__all__ = ["Endpoint", "serve"]
