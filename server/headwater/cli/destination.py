"""The file that a command writes. A typo after `-o`, or a link in a repository, must not overwrite an input."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from headwater.base.errors import InputError

STANDARD_OUTPUT = Path("-")

# The system's own links to the streams that the shell gave us.
_OPEN_STREAM = re.compile(r"/dev/std(out|err)|/(dev|proc/self)/fd/\d+")
_REPORT_STARTS = (b"source_relation,source_column,", b"### Headwater\n")
"""How our CSV and Markdown start. In a dbt project they would pass for a seed or for docs."""


def check_destination(file: Path | None, read: Iterable[str] = (), *, may_be_saved_log: bool = False) -> None:
    """Raises `InputError` for a link or an input. `read` has the files and folders that this command reads."""
    if file is None:
        return
    places = [Path(place) for place in read]
    folders = [place for place in places if os.path.isdir(place)]
    if not is_replaced(file, folders):
        return
    from headwater.sources.logs.files import holds_saved_log
    from headwater.workspace.files.known_inputs import SETTINGS_FILES, is_known_input

    places += [folder / name for folder in folders for name in SETTINGS_FILES]
    is_read = any(os.path.exists(place) and file.samefile(place) for place in places)
    is_renewed = may_be_saved_log and not is_read and holds_saved_log(str(file))
    if not is_renewed and (is_read or is_known_input(str(file))) and not start_of(file).startswith(_REPORT_STARTS):
        raise InputError(f'"{file}" is a file that Headwater reads, so it was not replaced')


def is_replaced(file: Path, folders: Iterable[Path] = ()) -> bool:
    """Whether writing would replace a file. Raises `InputError` for a link."""
    if file == STANDARD_OUTPUT or _is_stream(file):
        return False
    _refuse_link(file, folders)
    return os.path.isfile(file)


def start_of(file: Path) -> bytes:
    from headwater.base.decoding import HEAD_SIZE

    try:
        with file.open("rb") as stream:
            return stream.read(HEAD_SIZE)
    except OSError as error:
        raise InputError(f'cannot write "{file}": {error.strerror or error}') from None


def write_file(file: Path, data: bytes) -> None:
    """Atomically."""
    try:
        if _is_stream(file):
            with file.open("ab") as stream:
                stream.write(data)
        else:
            _refuse_link(file)
            _replace(file, data)
    except OSError as error:
        raise InputError(f'cannot write "{file}": {error.strerror or error}') from None


def _is_stream(file: Path) -> bool:
    """A device or a pipe, which cannot be replaced."""
    is_special = os.path.exists(file) and not os.path.isfile(file) and not os.path.islink(file)
    return is_special or bool(_OPEN_STREAM.fullmatch(file.as_posix()))


def _refuse_link(file: Path, folders: Iterable[Path] = ()) -> None:
    """A linked folder counts if it leads out of the current folder, or one that is read. `/tmp` may be a link too."""
    whole, real = Path(os.path.abspath(file)), Path(os.path.realpath(file))
    homes = [Path(os.path.abspath(folder)) for folder in (Path(), *folders)]
    escapes = any(whole.is_relative_to(home) and not real.is_relative_to(os.path.realpath(home)) for home in homes)
    if escapes or os.path.islink(file):
        raise InputError(f'"{file}" leads through a link to "{real}", so it was not written')


def _replace(file: Path, data: bytes) -> None:
    # Beside the target, it gets that folder's permissions. `tempfile` would make it private.
    draft = file.with_name(f".headwater-{os.urandom(8).hex()}")
    stream = draft.open("xb")
    try:
        with stream:
            if file.exists():
                shutil.copymode(file, draft)
            stream.write(data)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
