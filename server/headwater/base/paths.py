"""The one spelling of a path that identifies a file: absolute, with forward slashes and a lower-case drive."""

import os
import re
from collections.abc import Iterable

_DRIVE = re.compile(r"[A-Za-z]:/")
_SURROGATE = re.compile("[\ud800-\udfff]")


def normal(path: str | os.PathLike[str]) -> str:
    """Links are not resolved, so that answers name files as the user does."""
    absolute = os.path.abspath(path).replace(os.sep, "/")
    return absolute[0].lower() + absolute[1:] if _DRIVE.match(absolute) else absolute


def real(path: str) -> str:
    return normal(os.path.realpath(path))


def is_on_disk(path: str) -> bool:
    """Whether it is a path, and not the URI or the name of a text that lives in memory."""
    return path.startswith("/") or bool(_DRIVE.match(path))


def join(folder: str, name: str) -> str:
    """Either part may be empty."""
    return f"{folder.rstrip('/')}/{name}" if folder and name else folder or name


def below(folder: str, path: str) -> str | None:
    """The part of `path` below `folder`: empty for the folder itself, and None for a path outside it."""
    if path == folder:
        return ""
    prefix = folder.rstrip("/") + "/"
    return path[len(prefix) :] if path.startswith(prefix) else None


def parent(path: str) -> str:
    head = path.rpartition("/")[0]
    # `dirname` is slow, and only needed for roots.
    return head if len(head) > len("c:") and head[1] != "/" and head[-1] != "/" else os.path.dirname(path)


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def is_yaml(path: str) -> bool:
    return path.lower().endswith((".yml", ".yaml"))


def ancestors(folder: str) -> list[str]:
    """The folder and those above it, nearest first."""
    found = [folder]
    while (above := parent(found[-1])) != found[-1]:
        found.append(above)
    return found


def common_folder(places: Iterable[str]) -> str:
    """The innermost folder that is, or holds, each of them. Empty if there is none, as for two drives."""
    folders = {place if os.path.isdir(place) else parent(place) for place in map(normal, places)}
    candidates = ancestors(min(folders)) if folders else []
    return next((top for top in candidates if all(below(top, each) is not None for each in folders)), "")


def encodable(text: str) -> str:
    """Replaces what UTF-8 cannot hold: the stray bytes of a file name, or half of an editor's surrogate pair."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def holds_home(folder: str) -> bool:
    """Whether it is the user's home folder, or one above that."""
    return real(folder) in ancestors(real(os.path.expanduser("~")))
