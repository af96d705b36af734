import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants

COMMIT = "0" * 40


class Hub(ThreadingHTTPServer):
    """Stands in for the Hugging Face hub: it serves `repositories` and refuses the rest."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.refused_files = set()
        self.downloads = []
        self.user_agents = []


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.user_agents.append(self.headers["User-Agent"])
        path = self.path.partition("?")[0].removeprefix("/api/models").strip("/")
        repository, _, name = path.partition("/resolve/main/")
        files = self.server.repositories.get(repository)
        if files is None or name in self.server.refused_files:
            self.send_error(403)
            return
        listing = [{"rfilename": file, "size": len(data)} for file, data in files.items()]
        body = files[name] if name else json.dumps({"id": path, "siblings": listing}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.server.downloads += [name] if name else []
            self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """Every test here has an empty cache, and no hub but this one."""
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        file_url = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", file_url)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10)
        monkeypatch.setattr("staffdesk.llm.embedded.files.user_cache_path", tmp_path.joinpath)
        yield hub
        hub.shutdown()


@pytest.fixture(scope="session")
def tiny_smollm():
    """The files of SmolLM3's repository, for a one-layer model with random weights."""
    from gguf.vocab import bytes_to_unicode

    letters = [*bytes_to_unicode().values(), "ab"]
    added = ["<|im_start|>", "<|im_end|>", "<tool_call>", "</tool_call>"]
    tokenizer = {
        "model": {"vocab": {text: i for i, text in enumerate(letters)}, "merges": [["a", "b"]]},
        "added_tokens": [
            {"id": i, "content": text, "special": "|" in text}
            for i, text in enumerate(added, len(letters))
        ],
    }
    config = {
        "vocab_size": len(letters) + len(added),
        "bos_token_id": len(letters),
        "eos_token_id": len(letters) + 1,
        "num_hidden_layers": 1,
        "max_position_embeddings": 8192,
        "hidden_size": 64,
        "intermediate_size": 64,
        "num_attention_heads": 2,
        "num_key_value_heads": 2,
        "rms_norm_eps": 1e-6,
        "rope_theta": 1e4,
    }
    shapes = {"embed_tokens": (config["vocab_size"], 64), "norm": (64,)}
    shapes |= {f"layers.0.{name}_layernorm": (64,) for name in ("input", "post_attention")}
    shapes |= {f"layers.0.self_attn.{name}_proj": (64, 64) for name in "qkvo"}
    shapes |= {f"layers.0.mlp.{name}_proj": (64, 64) for name in ("up", "gate", "down")}
    random, header, data = np.random.default_rng(0), {}, b""
    for name, shape in shapes.items():
        weights = random.standard_normal(shape, np.float32).view(np.uint16)[..., 1::2].tobytes()
        span = [len(data), len(data) + len(weights)]
        header[f"model.{name}.weight"] = {"dtype": "BF16", "shape": shape, "data_offsets": span}
        data += weights
    head = json.dumps(header).encode()
    return {
        "README.md": b"Not needed.",
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "model.safetensors": len(head).to_bytes(8, "little") + head + data,
    }
