"""Optional dependencies, and how to get one that is missing."""

import importlib
import json
from contextlib import suppress
from importlib import metadata
from urllib.parse import urlsplit

from headwater.base.errors import InputError


class MissingExtraError(InputError, ImportError):
    """An optional dependency is not installed."""


def require(module: str, extra: str, purpose: str) -> None:
    """Call it before importing `module`. `purpose` starts the message, as in "reading Parquet"."""
    try:
        importlib.import_module(module)
    except ImportError:
        raise MissingExtraError(f'{purpose} needs the "{extra}" extra: {install_command(extra)}') from None


def install_command(extra: str) -> str:
    """Names the folder or repository that Headwater was installed from, since the name on PyPI is not ours."""
    with suppress(metadata.PackageNotFoundError, ValueError, KeyError):
        origin = json.loads(metadata.distribution("headwater").read_text("direct_url.json") or "")
        url = urlsplit(origin["url"])
        if url.scheme == "file" and "vcs_info" not in origin:
            from urllib.request import url2pathname

            editable = "-e " if origin.get("dir_info", {}).get("editable") else ""
            return f'pip install {editable}"{url2pathname(url.path)}[{extra}]"'
        if "vcs_info" in origin:
            vcs = origin["vcs_info"]
            return f'pip install "headwater[{extra}] @ {vcs["vcs"]}+{origin["url"]}@{vcs["commit_id"]}"'
    return f'pip install ".[{extra}]", in a clone of Headwater'
