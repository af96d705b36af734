"""Brings a company's exports and policy documents into the database.

A file's way: `files` (bytes to sheets), `recognise` (which of `layouts`), `readers` and `contents`
(rows to records), `linking` and `directory` (who is who), `shelving` (what replaces what).
"""

from staffdesk.hr.importing.documents import Document
from staffdesk.hr.importing.files import MAX_FILE_BYTES
from staffdesk.hr.importing.freshness import Freshness
from staffdesk.hr.importing.importer import Importer
from staffdesk.hr.importing.links import Candidate, Unlinked
from staffdesk.hr.importing.report import Report

__all__ = ["MAX_FILE_BYTES", "Candidate", "Document", "Freshness", "Importer", "Report", "Unlinked"]
