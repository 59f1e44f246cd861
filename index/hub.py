"""Pretrained models: fetched from the model hub once, and from then on used without a network."""

from pathlib import Path
from urllib.parse import quote

from xai_engine.cache import cache_folder
from xai_engine.errors import InputError

_WANTED = ["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "runs/*", "original/*"]
_SECONDS_IN_A_DAY = 86_400


def quiet_transformers() -> None:
    from huggingface_hub.utils import enable_progress_bars
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    enable_progress_bars()  # those of downloads, which the line above also hides


def model_folder(name: str) -> Path:
    """The files of a hub model, or the folder that `name` already is."""
    if Path(name).is_dir():
        return Path(name)
    # Written last, so that a download that was cut off is taken up again.
    receipt = cache_folder() / "hub" / quote(name, safe="")
    if receipt.is_file() and (Path(known := receipt.read_text("utf-8")) / "config.json").is_file():
        return Path(known)
    from huggingface_hub import constants, snapshot_download

    # Users of slow mirrors set years, to mean for ever, and over 24 days overflows the HTTP client.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _SECONDS_IN_A_DAY)
    try:
        folder = snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=_OTHER_RUNTIMES)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{name}: could not be fetched from the model hub ({cause})") from error
    receipt.parent.mkdir(exist_ok=True)
    receipt.write_text(folder, "utf-8")
    return Path(folder)
