"""A workspace folder and its settings."""

import os
from typing import Self

from headwater.base import paths
from headwater.base.errors import InputError
from headwater.base.globs import globs_of
from headwater.dialects.names import sqlfluff_dialect
from headwater.model.files import BindOptions
from headwater.model.settings import Override, Settings
from headwater.sources.reading import read_optional
from headwater.workspace.files.links import LEADS_OUT, LinkBoundary
from headwater.workspace.settings.file import SETTINGS_FILE, load_settings

SQLFLUFF_FILE = ".sqlfluff"


class Folder:
    def __init__(self, root: str, settings: Settings, *, error: str = "", settings_prefix: str = "") -> None:
        self.root = root
        """Empty for texts that live only in memory."""
        self.settings = settings
        self.error = error
        """Why its settings file could not be used, so that the defaults stand in."""
        self.hints: dict[str, str] = {}
        """The dialects that `.sqlfluff` files name, by the relative path of their folder."""
        self.bind_options = BindOptions(
            settings.assume_external_script_passthrough,
            tuple((name, tuple(fields)) for name, fields in settings.structs.items()),
        )
        self.logs = [paths.normal(os.path.join(root, log.replace("\\", "/"))) for log in settings.logs]
        self._settings_prefix = settings_prefix
        self._excluded = globs_of(settings.exclude)
        self._overrides = [(globs_of(override.files), override) for override in settings.override]

    @classmethod
    def at(cls, root: str, settings_home: str | None = None) -> Self:
        home = settings_home or root
        try:
            if LinkBoundary(home).is_crossed_by(file := paths.join(home, SETTINGS_FILE)):
                raise InputError(f"{file}: {LEADS_OUT}")
            settings, error = load_settings(file), ""
        except InputError as fault:
            settings, error = Settings(), str(fault)
        return cls(root, settings, error=error, settings_prefix=paths.below(home, root) or "")

    @classmethod
    def around(cls, file: str) -> Self:
        """The folder of a lone file, with the nearest settings and hint above it."""
        above = paths.ancestors(paths.parent(file))
        home = next((place for place in above if os.path.isfile(paths.join(place, SETTINGS_FILE))), None)
        folder = cls.at(above[0], home)
        hints = (sqlfluff_dialect(read_optional(paths.join(place, SQLFLUFF_FILE))) for place in above)
        if hint := next(filter(None, hints), None):
            folder.hints[""] = hint
        return folder

    def excludes(self, relative_path: str) -> bool:
        """A folder's path ends with a slash."""
        return bool(self._excluded.verdict(paths.join(self._settings_prefix, relative_path)))

    def overrides_for(self, relative_path: str) -> list[Override]:
        path = paths.join(self._settings_prefix, relative_path)
        return [override for globs, override in self._overrides if globs.verdict(path)]

    def encoding_for(self, relative_path: str) -> str | None:
        named = (entry.encoding for entry in reversed(self.overrides_for(relative_path)))
        return next(filter(None, named), self.settings.encoding)

    def fingerprint(self) -> str:
        return ascii((self.root, self._settings_prefix, self.settings, sorted(self.hints.items())))
