"""The child process: reads its order, prints its address, and serves until its input closes."""

import json
import os
import sys

import xllamacpp


def parameters(path: str, name: str, key: str, context_tokens: int) -> xllamacpp.CommonParams:
    params = xllamacpp.CommonParams()
    params.model.path = path
    params.model_alias = {name}
    params.n_ctx = context_tokens

    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.ui = params.endpoint_slots = params.cors_credentials = False
    params.cors_origins = ""
    params.verbosity = 1  # errors only

    # One call at a time is quickest on a CPU. A prompt that gives way to another, as a
    # conversation does to its summary, waits in memory and is not computed again.
    params.n_parallel = 1
    params.cache_ram_mib = 1024
    params.slot_prompt_similarity = 0  # or one that only begins alike would overwrite it
    params.n_batch = 128  # a call that was given up is noticed between batches
    params.cpuparams.poll = params.cpuparams_batch.poll = 0

    params.enable_reasoning = 0
    params.default_template_kwargs = {"enable_thinking": "false"}
    params.sampling.temp = 0  # figures are to be copied, not varied
    params.n_predict = 1024  # a small model can repeat itself until the context is full
    return params


def main() -> None:
    # llama.cpp writes to standard output too, so the address leaves by a copy of it.
    with os.fdopen(os.dup(1), "w") as parent:
        os.dup2(2, 1)
        server = xllamacpp.Server(parameters(**json.loads(sys.stdin.readline())))
        parent.write(f"{server.listening_address}\n")
    sys.stdin.read()
    os._exit(0)  # without waiting for a call that nobody is left to hear


if __name__ == "__main__":
    main()
