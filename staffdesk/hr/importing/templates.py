"""Empty one-table workbooks, for records that no system exports."""

from io import BytesIO

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from staffdesk.texts import Language, say

KINDS = ("roster", "attendance", "overtime", "leave", "leave_balance", "payroll")


def template(kind: str, language: Language) -> bytes:
    book = Workbook(write_only=True)
    sheet = book.create_sheet(kind)
    headers = say(language, f"import_template.{kind}").split(", ")
    for number in range(1, len(headers) + 1):
        column = sheet.column_dimensions[get_column_letter(number)]
        column.width = 18
        if number == 1:
            column.number_format = "@"  # an employee number keeps its leading zeros
    sheet.freeze_panes = "A2"
    sheet.append(headers)
    book.save(file := BytesIO())
    return file.getvalue()
