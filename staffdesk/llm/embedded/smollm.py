"""Converts SmolLM3's published weights to a 4-bit GGUF file, with numpy alone."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

# Most of the accuracy that 4 bits lose is lost in these, and they are a small part of the whole.
_EIGHT_BIT = ("token_embd", "attn_k", "attn_v")


def is_source(name: str) -> bool:
    return name in ("config.json", "tokenizer.json") or name.endswith(".safetensors")


def convert(folder: Path) -> Path:
    """Write the model beside its sources, and return its path."""
    config = json.loads((folder / "config.json").read_bytes())
    target = folder / "model.gguf"
    writer = gguf.GGUFWriter(target, "smollm3")
    _describe(writer, config)
    _add_tokenizer(writer, json.loads((folder / "tokenizer.json").read_bytes()), config)
    _add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    # The published template leaves tool calls out, so llama.cpp would return them as text.
    writer.add_chat_template(files(__package__).joinpath("smollm.jinja").read_text("utf-8"))


def _add_tokenizer(
    writer: gguf.GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any]
) -> None:
    tokens = {i: (text, gguf.TokenType.NORMAL) for text, i in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    texts, kinds = zip(*(tokens[i] for i in range(config["vocab_size"])), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe")
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    tensors = {}
    for part in sorted(folder.glob("*.safetensors")):
        with SafetensorsLocal(part) as found:
            tensors.update(found)
    for source, tensor in track(tensors.items(), "Converting", console=Console(stderr=True)):
        name = names[source.removesuffix(".weight")]
        role = name.rpartition(".")[2]
        # A bfloat16 is the upper half of a float32.
        halves = tensor.mmap_bytes().view(np.uint16).reshape(tensor.shape)
        weights = np.left_shift(halves, 16, dtype=np.uint32).view(np.float32)
        if role in heads:
            weights = _interleaved(weights, heads[role])
        kind = gguf.GGMLQuantizationType[
            "F32" if weights.ndim == 1 else "Q8_0" if role in _EIGHT_BIT else "Q4_0"
        ]
        writer.add_tensor(f"{name}.weight", gguf.quantize(weights, kind), raw_dtype=kind)


def _interleaved(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring rows of a head, where the source pairs its two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
