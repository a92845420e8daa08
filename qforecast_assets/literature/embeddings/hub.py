"""Pretrained models: from Hugging Face to a session that runs them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qforecast_assets.common.cache import Cache
from qforecast_assets.common.errors import ServiceError


def download(repository: str, revision: str, file: str, without_it: str) -> Path:
    """`without_it` says what to change in the settings if there is no download to be had."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, file, revision=revision))
    except Exception as error:
        raise ServiceError(
            f"{repository} could not be downloaded ({type(error).__name__}). Try again online or, to do without it, "
            f"{without_it} in qforecast.toml. `score --model v4` needs no download."
        ) from None


def open_model(name: str, make: Callable[[], dict[str, bytes]], max_tokens: int) -> tuple[Any, Any]:
    """A tokenizer and an ONNX session. What `make` gives is kept in the shared cache, which is quicker to open."""
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    kept = Cache(f"model-{name}")
    if len(files := kept.get_many(["tokenizer", "graph"])) < 2:
        kept.put_many(files := make())
    onnxruntime.disable_telemetry_events()
    tokenizer = Tokenizer.from_str(files["tokenizer"].decode())
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_tokens)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return tokenizer.compile(), onnxruntime.InferenceSession(files["graph"], options)
