"""The assistant for clients that speak OpenAI's chat protocol."""

from staffdesk.api.completions.routes import router

__all__ = ["router"]
