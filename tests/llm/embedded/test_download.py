import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from staffdesk.errors import StaffdeskError
from staffdesk.llm.embedded import smollm
from staffdesk.llm.embedded.download import download
from staffdesk.llm.embedded.files import QWEN, SMOLLM, cached, on_disk

SIZES = {"m-Q2_K.gguf": b"2", "m-Q4_K_M.gguf": b"GGUF4", "m-Q8_0.gguf": b"GGUF8888"}


def test_the_default_is_qwen_at_four_bits(hub):
    hub.repositories[QWEN] = SIZES
    assert not on_disk(None)

    assert download(None, print).read_bytes() == b"GGUF4"
    assert hub.downloads == ["m-Q4_K_M.gguf"]
    assert on_disk(None)
    assert not any("agent/" in agent or "torch/" in agent for agent in hub.user_agents)


@pytest.mark.parametrize("listed", [True, False])
def test_smollm_takes_the_place_of_a_refused_qwen_and_a_line_says_so(
    hub, tiny_smollm, listed, capsys
):
    hub.repositories = {SMOLLM: tiny_smollm} | ({QWEN: SIZES} if listed else {})
    hub.refused_files = set(SIZES)
    notes = []

    model = download(None, notes.append)

    assert model == cached(SMOLLM)
    assert model.read_bytes().startswith(b"GGUF")
    assert any(QWEN in note and SMOLLM in note for note in notes)
    assert "README.md" not in hub.downloads
    assert not list(model.parent.rglob("*.safetensors"))
    assert capsys.readouterr().out == ""


def test_a_named_repository_that_is_refused_has_no_substitute(hub, tiny_smollm):
    hub.repositories[SMOLLM] = tiny_smollm
    with pytest.raises(StaffdeskError, match=r"does not serve acme/model \(HTTP 403\)"):
        download("acme/model", print)
    assert hub.downloads == []


def test_a_repository_without_a_whole_gguf_model_is_named(hub):
    parts = ["model.safetensors", "mmproj.gguf", "m-00001-of-00002.gguf"]
    hub.repositories["acme/model"] = dict.fromkeys(parts, b"x")
    with pytest.raises(StaffdeskError, match="acme/model has no single-file GGUF"):
        download("acme/model", print)


def test_with_no_network_the_error_offers_the_other_ways_to_a_model(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(StaffdeskError, match=r"HF_ENDPOINT.*STAFFDESK_LOCAL_MODEL"):
        download(None, print)


def test_too_little_disk_is_found_before_anything_is_downloaded(hub, monkeypatch):
    hub.repositories[QWEN] = SIZES
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2))
    with pytest.raises(StaffdeskError, match="Make room"):
        download(None, print)
    assert hub.downloads == []


def test_a_cache_that_cannot_be_written_is_named(hub):
    cached(QWEN).parent.parent.touch()
    with pytest.raises(StaffdeskError, match="cannot be saved in"):
        download(None, print)


def test_an_interrupted_conversion_leaves_no_model_and_keeps_the_download(
    hub, tiny_smollm, monkeypatch
):
    def interrupted(folder):
        (folder / "model.gguf").write_bytes(b"GGUF, but half")
        raise KeyboardInterrupt

    hub.repositories[SMOLLM] = tiny_smollm
    with monkeypatch.context() as patch:
        patch.setattr(smollm, "convert", interrupted)
        with pytest.raises(KeyboardInterrupt):
            download(SMOLLM, print)
    assert not on_disk(SMOLLM)

    assert download(SMOLLM, print).stat().st_size > 10_000
    assert hub.downloads.count("model.safetensors") == 1


def test_of_several_that_start_together_one_downloads(hub):
    hub.repositories[QWEN] = SIZES
    with ThreadPoolExecutor() as pool:
        models = list(pool.map(download, [None] * 3, [print] * 3))
    assert [model.read_bytes() for model in models] == [b"GGUF4"] * 3
    assert len(hub.downloads) == 1
