import pytest
from typer.testing import CliRunner

from staffdesk.cli import app
from tests.standin import Refusal, calls, stand_in


@pytest.fixture
def doctor(settings, database, provider):
    def run(**more):
        environment = settings.as_environment() | provider.environment()
        environment |= {f"STAFFDESK_{name.upper()}": value for name, value in more.items()}
        return CliRunner().invoke(app, ["doctor"], env=environment)

    provider.default = calls("get_time", {"city": "Shanghai"})
    return run


def test_a_sound_installation_passes_and_an_empty_one_is_told_what_comes_next(doctor):
    done = doctor(memory_model="cheap")
    assert done.exit_code == 0
    assert [line.split(":")[0] for line in done.stdout.splitlines()] == [
        "ok    settings",
        "ok    database",
        "ok    model",
    ]
    assert "0 people; run `staffdesk import" in done.stdout
    assert "stand-in streams and calls tools; memory model cheap streams" in done.stdout


def test_a_refused_key_is_named_by_its_setting_and_never_shown(doctor, provider):
    provider.default = Refusal(401, "Incorrect API key: sk-stand-in")
    done = doctor()
    assert done.exit_code == 1
    assert "FAIL  model: stand-in: " in done.stdout
    assert "STAFFDESK_API_KEY" in done.stdout
    assert "sk-stand-in" not in done.output
    assert "Your message" not in done.output


def test_a_model_that_calls_no_tool_fails(doctor, provider):
    provider.reset()
    done = doctor()
    assert done.exit_code == 1
    assert "did not call a tool" in done.stdout


def test_neither_of_two_models_hides_that_the_other_is_down(doctor, provider):
    with stand_in() as second:
        spare = {"fallback_base_url": second.url, "fallback_model": "spare"}
        second.default = Refusal(401)
        failed = doctor(**spare).stdout
        assert "FAIL  model: fallback model spare: " in failed
        assert "STAFFDESK_FALLBACK_API_KEY" in failed

        provider.default, second.default = second.default, provider.default
        assert "FAIL  model: stand-in: " in doctor(**spare).stdout


def test_one_fault_does_not_stop_the_other_checks(doctor, settings):
    (settings.folder() / "company.toml").write_text("country = ")
    done = doctor()
    assert done.exit_code == 1
    assert done.stdout.startswith("FAIL  settings: ")
    assert "company.toml" in done.stdout
    assert "ok    model" in done.stdout
