"""Pretrained models from Hugging Face."""

from pathlib import Path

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
