import re
from pathlib import Path

import pytest

from staffdesk.errors import Misconfigured
from staffdesk.hr.company import Company


def load(settings, text):
    (settings.folder() / "company.toml").write_text(text, encoding="utf-8")
    return Company.load(settings)


def test_with_no_file_the_company_is_in_mainland_china(settings):
    company = Company.load(settings)
    assert (company.in_china, company.zone.key) == (True, "Asia/Shanghai")


def test_the_documented_examples_load(settings):
    page = (Path(__file__).parents[2] / "docs/company.md").read_text(encoding="utf-8")
    company = load(settings, "\n".join(re.findall(r"```toml\n(.*?)```", page, re.DOTALL)))
    assert company.leave_type("Annual").carry_over_days == 5
    assert all(f"`{field.alias or name}`" in page for name, field in Company.model_fields.items())


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('time_zone = "Beijing"', "time_zone"),
        ('country = "Atlantis"', "ISO code"),
        ("hours_per_day = 0", "hours_per_day"),
        ("hours_a_day = 8", "hours_a_day"),
        ("name = ", "line 1|end of document"),
        ("[calendar]\nworkdays = [2027-03-01]\nholidays = [2027-03-01]", "two lists"),
        ('[[leave_types]]\nzh = "年假"\nen = "annual"\ncarry_over_until = "31/3"', "03-31"),
    ],
)
def test_a_mistake_in_the_file_is_named(settings, text, named):
    with pytest.raises(Misconfigured, match=named):
        load(settings, text)


@pytest.mark.parametrize("name", ["年假", "年休假", "Annual Leave", "annual_leave", "PTO"])
def test_a_leave_type_answers_to_any_of_its_names(name):
    assert Company().leave_type(name).zh == "年假"
