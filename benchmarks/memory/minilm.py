"""A small multilingual embedding model, run in numpy so that the benchmark needs no torch."""

import json
import shelve
from pathlib import Path
from threading import Lock

import numpy as np
from huggingface_hub import snapshot_download
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Floats = NDArray[np.float32]


class MiniLM(Embeddings):
    """Vectors are kept in the file `cache`, which makes a second run quick."""

    model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

    def __init__(self, cache: Path) -> None:
        files = ["config.json", "tokenizer.json", "model.safetensors"]
        folder = Path(snapshot_download(self.model, allow_patterns=files))
        self._config = json.loads((folder / "config.json").read_text())
        self._weights = load_file(folder / "model.safetensors")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._cache, self._lock = cache, Lock()
        with shelve.open(cache) as stored:
            self._known = dict(stored)

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        if fresh := {text: self._encode(text) for text in set(texts) if text not in self._known}:
            self._known |= fresh
            with self._lock, shelve.open(self._cache) as stored:
                stored.update(fresh)
        return [self._known[text].tolist() for text in texts]

    def _encode(self, text: str) -> Floats:
        """BERT's forward pass, averaged over the tokens."""
        ids = self._tokenizer.encode(text).ids
        state = self._norm(
            "embeddings",
            self._weights["embeddings.word_embeddings.weight"][ids]
            + self._weights["embeddings.position_embeddings.weight"][: len(ids)]
            + self._weights["embeddings.token_type_embeddings.weight"][0],
        )
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            state = self._add(f"{layer}.attention.output", state, self._attend(layer, state))
            wide = self._linear(f"{layer}.intermediate.dense", state)
            gelu = wide * (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide))) / 2
            state = self._add(f"{layer}.output", state, gelu)
        return state.mean(axis=0)

    def _attend(self, layer: str, state: Floats) -> Floats:
        query, key, value = (
            self._linear(f"{layer}.attention.self.{part}", state)
            .reshape(len(state), self._config["num_attention_heads"], -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        logits = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        shares = np.exp(logits - logits.max(axis=-1, keepdims=True))
        shares /= shares.sum(axis=-1, keepdims=True)
        return (shares @ value).swapaxes(0, 1).reshape(state.shape)

    def _add(self, block: str, state: Floats, change: Floats) -> Floats:
        return self._norm(block, state + self._linear(f"{block}.dense", change))

    def _linear(self, name: str, state: Floats) -> Floats:
        return state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, block: str, state: Floats) -> Floats:
        gain, bias = (self._weights[f"{block}.LayerNorm.{part}"] for part in ("weight", "bias"))
        spread = np.sqrt(state.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        return (state - state.mean(axis=-1, keepdims=True)) / spread * gain + bias
