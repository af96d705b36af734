"""An invented company, generated from seeds, for a first look and for tests."""

from staffdesk.hr.demo.filling import fill

__all__ = ["fill"]
