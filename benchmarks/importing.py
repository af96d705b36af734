"""How long `staffdesk import` takes for a month of attendance, and how much memory.

    python benchmarks/importing.py [PEOPLE ...]

The file is the sample DingTalk report with its people repeated under new ids, in all four of its
sheets. Each figure is of the whole command, from its start, on an empty SQLite database.
"""

import argparse
import json
import os
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from html import escape
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from python_calamine import CalamineWorkbook

SAMPLE = Path(__file__).parents[1] / "tests" / "samples" / "dingtalk-attendance.xlsx"
SECONDS = {200: 2, 5000: 30}
MEGABYTES = 1024
NAME, NUMBER, USER_ID = 0, 3, 5
SCHEDULED = ("0012", "0027", "0105", "0031")


def rows_for(people: int, sample: list[list[object]]) -> Iterator[list[object]]:
    yield from (row for row in sample[:4] if row[NUMBER] not in SCHEDULED)
    own = [[row for row in sample if row[NUMBER] == number] for number in SCHEDULED]
    for person in range(people):
        for row in map(list, own[person % len(own)]):
            row[NAME], row[NUMBER], row[USER_ID] = f"员工{person}", f"{person:05}", f"9{person:017}"
            yield row


def write_report(file: Path, people: int) -> None:
    """Sheets are written as XML here, because openpyxl would take minutes over them."""
    sample, empty = CalamineWorkbook.from_path(SAMPLE), Workbook(write_only=True)
    for name in sample.sheet_names:
        empty.create_sheet(name)
    empty.save(frame := BytesIO())
    columns = [get_column_letter(number) for number in range(1, 100)]
    with (
        zipfile.ZipFile(frame) as parts,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for part in parts.namelist():
            if "worksheets/" not in part:
                book.writestr(part, parts.read(part))
        for number, name in enumerate(sample.sheet_names, 1):
            rows = sample.get_sheet_by_name(name, load_merged_cells=False).to_python()
            with book.open(f"xl/worksheets/sheet{number}.xml", "w") as sheet:
                sheet.write(b"<worksheet><sheetData>")
                for at, row in enumerate(rows_for(people, rows), 1):
                    cells = "".join(
                        f'<c r="{column}{at}" t="inlineStr"><is><t>{escape(str(cell))}</t></is></c>'
                        if cell != ""
                        else f'<c r="{column}{at}" s="0"/>'
                        for column, cell in zip(columns, row, strict=False)
                    )
                    sheet.write(f'<row r="{at}">{cells}</row>'.encode())
                sheet.write(b"</sheetData></worksheet>")


def measure(file: Path, home: Path) -> tuple[dict[str, int], float, float, float]:
    """The report, seconds on the clock and of CPU, and the peak of memory in MB."""
    command = [sys.executable, "-m", "staffdesk", "import", "--json", str(file)]
    environment = os.environ | {"STAFFDESK_HOME": str(home), "STAFFDESK_DATABASE_URL": ""}
    started = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=environment, cwd=file.parent
    ) as process:
        output = process.stdout.read()
        _, _, used = os.wait4(process.pid, 0)
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return (
        json.loads(output)[0],
        time.perf_counter() - started,
        used.ru_utime + used.ru_stime,
        megabytes,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("people", nargs="*", type=int, default=list(SECONDS))
    missed = False
    for people in parser.parse_args().people:
        with TemporaryDirectory() as folder:
            write_report(file := Path(folder, "report.xlsx"), people)
            for run, added in (("first", people * 30), ("again", 0)):
                report, seconds, cpu, megabytes = measure(file, Path(folder, "home"))
                if (report["records"], report["added"]) != (people * 30, added):
                    raise SystemExit(f"Wrong report: {report}")
                met = seconds <= SECONDS.get(people, seconds) and megabytes < MEGABYTES
                missed |= not met
                print(
                    f"{people:>6} people, {run}: {seconds:5.1f} s ({cpu:.1f} s of CPU),"
                    f" {megabytes:.0f} MB{'' if met else '  MISSED'}"
                )
    return missed


if __name__ == "__main__":
    sys.exit(main())
