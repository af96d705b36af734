import json
import os
import subprocess
import sys
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples"


def staffdesk(settings, *arguments):
    command = [sys.executable, "-m", "staffdesk", *map(str, arguments)]
    environment = os.environ | settings.as_environment()
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")


def test_json_alone_is_on_stdout_and_a_refused_file_stops_no_other(settings, tmp_path):
    (unknown := tmp_path / "unknown.csv").write_text("Colour,Size\nred,4\n")
    wecom, dingtalk = SAMPLES / "wecom-daily.xlsx", SAMPLES / "dingtalk-attendance.xlsx"
    done = staffdesk(settings, "import", "--json", wecom, unknown, tmp_path / "gone", dingtalk)
    first, refused, missing, last = json.loads(done.stdout)
    assert done.returncode == 1
    assert first == {
        "file": str(wecom),
        "layout": "wecom_daily",
        "people": 4,
        "records": 120,
        "added": 120,
        "updated": 0,
        "skipped": [],
        "totals": {"late_count": 4, "late_minutes": 60, "overtime_hours": 0},
    }
    assert "Colour, Size" in refused["error"]["message"]
    assert missing["layout"] is None
    assert last["totals"]["overtime_hours"] == 20.5
    assert "ChenYiZhou01 (陈一舟" in done.stderr

    assert "0027 (陈一舟" in staffdesk(settings, "link", "ChenYiZhou", "0027").stdout
    waiting = staffdesk(settings, "link").stdout
    assert "ChenYiZhou01 (" in waiting
    assert "ChenYiZhou (" not in waiting


def test_templates_never_overwrite_one_that_was_filled_in(settings, tmp_path):
    (filled := tmp_path / "roster.xlsx").write_text("filled in")
    assert staffdesk(settings, "templates", tmp_path, "--language", "en").returncode == 0
    assert filled.read_text() == "filled in"
    assert len(list(tmp_path.glob("*.xlsx"))) == 6
