"""What the model can call."""

from staffdesk.tools.hr import hr_tools

__all__ = ["hr_tools"]
