"""Files as people re-save them, and files that must be refused."""

import csv
import re
import zipfile
from datetime import date
from decimal import Decimal
from io import BytesIO, StringIO

import pytest
from openpyxl import Workbook
from python_calamine import CalamineWorkbook

from staffdesk.errors import Invalid, TooLarge
from staffdesk.hr.importing import files, shelving
from staffdesk.persistence.tables import hr
from staffdesk.texts import catalogue

SHEETS = {
    "dingtalk-attendance.xlsx": "每日统计",
    "wecom-daily.xlsx": "概况统计与打卡明细",
    "leave-balance.xlsx": "假期余额",
    "payroll.xlsx": "工作表1",
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_sheet_saved_again_as_text_changes_nothing(admin, samples, name):
    original = admin.samples(name)
    sheet = CalamineWorkbook.from_path(samples / name).get_sheet_by_name(
        SHEETS[name], load_merged_cells=False
    )
    rows = sheet.to_python()
    spaced = [["Copy for finance"], [], *(each for row in rows for each in (["", *row], []))]
    for table, separator, encoding in (
        (rows, ",", "utf-8-sig"),
        (spaced, ";", "gb18030"),
        ([row[::-1] for row in rows], "\t", "utf-16"),
    ):
        csv.writer(text := StringIO(), delimiter=separator).writerows(table)
        report = admin.importer.run("copy.csv", text.getvalue().encode(encoding))
        assert (report.layout, report.people) == (original.layout, original.people)
        assert (report.records, report.totals) == (original.records, original.totals)
        reordered_lines = name == "payroll.xlsx" and separator == "\t"
        assert (report.added, report.updated) == (0, 5 * reordered_lines)


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y/%m/%d", "%Y年%m月%d日", "%Y.%m.%d", "%Y%m%d", "%y-%m-%d", "%Y-%m-%dT00:00:00"),
        *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"),
    ],
)
def test_dates_are_read_in_any_spelling(admin, spelling):
    days = [date(2026, 9, 2), date(2026, 9, 14)]
    admin.csv("工号;日期;迟到次数", *(f"7;{day:{spelling}};1" for day in days))
    assert [row.day for row in admin.rows(hr.attendance)] == days


def test_a_date_that_could_be_either_way_round_refuses_the_file(admin):
    with pytest.raises(Invalid, match="02/09/2026 could be day first or month first"):
        admin.csv("工号,日期,迟到次数", "7,2026-08-31,1", "7,02/09/2026,1")
    assert not admin.rows(hr.people)


@pytest.mark.parametrize(
    "amounts",
    [
        "13,100;-1,524.50",
        "13.100;-1.524,50",
        "¥13 100;(1 524,5)",
        "１３１００元;1524.5-",
        "1.31E4;−1524.5",
    ],
)
def test_amounts_are_read_in_any_spelling(admin, amounts):
    admin.csv("工号;月份;实发工资;其他", f"7;2026-09;{amounts}")
    assert admin.rows(hr.payslips)[0].lines == [["实发工资", "13100.00"], ["其他", "-1524.50"]]


def test_rows_that_cannot_be_used_are_listed_with_row_and_reason(admin):
    rows = [
        "7,2026-09-01,5",
        "",
        "7,2026-09-31,5",
        "7,2026-09-02,#N/A",
        "7,2026-09-01,6",
        "合计,,16",
    ]
    report = admin.xlsx(九月=[[], ",工号,日期,迟到分钟", *(f",{row}" for row in rows)])
    assert report.totals == {"late_count": 1, "late_minutes": Decimal(5)}
    reasons = dict(report.skipped)
    assert list(reasons) == [5, 6, 7, 8]
    for row, words in {5: "2026-09-31", 6: "#N/A", 7: "Row 3", 8: "totals"}.items():
        assert words in reasons[row]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (
            "a.csv",
            "姓名,部门,出勤天数,迟到次数\n张伟,研发,21,2",
            "found: 姓名, 部门, 出勤天数, 迟到次数.*attendance.*day",
        ),
        ("a.txt", "Who\tTakes\nAnn\t9000\nBob\t8000", "Headers found: Who, Takes"),
        ("a.csv", "张伟,990000199001010011,9000", "found: 张伟, …, 9000"),
        ("a.csv", "工号,日期,迟到次数\n7,九月,2", "no row can be used. Row 2"),
        ("a.xls", "<html><table><tr><td>姓名", "save it as xlsx"),
        ("a.xlsx", "PK\x03\x04 and no more", "damaged"),
        ("a.csv", " \n", "empty"),
    ],
)
def test_what_is_not_understood_is_refused_with_the_cause(admin, name, content, words):
    with pytest.raises(Invalid, match=words):
        admin.csv(content, name=name)
    assert not admin.rows(hr.people) + admin.importer.documents()


def test_a_failure_while_writing_leaves_nothing(admin, monkeypatch):
    def full_disk(*_):
        raise OSError

    monkeypatch.setattr(shelving, "days_from_punches", full_disk)
    with pytest.raises(OSError):  # noqa: PT011
        admin.samples("1_attlog.dat")
    assert not admin.rows(hr.people) + admin.rows(hr.punches)


def test_files_past_a_limit_are_refused(admin, monkeypatch):
    book = Workbook()
    book.active["A1"] = book.active["CA900000"] = "姓名"
    book.save(far_corner := BytesIO())
    with zipfile.ZipFile(bomb := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(3 * 2**20))
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 2 * 2**20)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2 * 2**20)
    for data, words in (
        (far_corner.getvalue(), "cells"),
        (bomb.getvalue(), "unpacks to more than 2 MB"),
        (b"a" * (2 * 2**20 + 1), "larger than 2 MB"),
        (b"1\n" * 1_000_001, "1,000,000 rows"),
    ):
        with pytest.raises(TooLarge, match=words):
            admin.importer.run("a.xlsx", data)


def test_every_message_is_in_both_languages_with_the_same_blanks():
    blanks = [
        {
            key: set(re.findall(r"{(\w+)", text))
            for key, text in catalogue(language).items()
            if "import" in key
        }
        for language in ("en", "zh")
    ]
    assert blanks[0] == blanks[1]
