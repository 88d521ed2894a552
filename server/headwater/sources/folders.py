"""A workspace folder, and the settings that hold for each file in it."""

from msgspec.structs import replace

from headwater.base import paths
from headwater.base.globs import globs_of
from headwater.model.files import BindOptions, OtherStep
from headwater.model.settings import Override, Settings
from headwater.model.tags import Policy


class Folder:
    def __init__(
        self, root: str, settings: Settings, *, error: str = "", settings_prefix: str = "", is_confined: bool = False
    ) -> None:
        self.root = root
        """Empty for texts that live only in memory."""
        self.settings = settings
        self.error = error
        """Why its settings file could not be used, so that the defaults stand in."""
        self.is_confined = is_confined
        """Whether no link or setting may lead out of it."""
        self.hints: dict[str, str] = {}
        """The dialects that `.sqlfluff` files name, by the relative path of their folder."""
        self.other_steps: dict[str, tuple[OtherStep, ...]] = {}
        """By the relative path of their folder."""
        self.bind_options = BindOptions(
            settings.assume_external_script_passthrough,
            tuple((name, tuple(fields)) for name, fields in settings.structs.items()),
        )
        has_policy = settings.tags or settings.forbid
        policy = Policy(root, settings_prefix, settings.tags, settings.forbid, settings.severity)
        self.policy = policy if has_policy else None
        self._settings_prefix = settings_prefix
        self._excluded = globs_of(settings.exclude)
        self._overrides = [(globs_of(override.files), override) for override in settings.override]

    @property
    def settings_home(self) -> str:
        """The folder that has, or would have, its settings file."""
        homes = paths.ancestors(self.root)
        return next(home for home in homes if paths.below(home, self.root) == self._settings_prefix)

    def excludes(self, relative_path: str) -> bool:
        """A folder's path ends with a slash."""
        return bool(self.settings.exclude and self._excluded.verdict(paths.join(self._settings_prefix, relative_path)))

    def overrides_for(self, relative_path: str) -> list[Override]:
        path = paths.join(self._settings_prefix, relative_path)
        return [override for globs, override in self._overrides if globs.verdict(path)]

    def bind_options_for(self, relative_path: str) -> BindOptions:
        steps = self.other_steps.get(relative_path.rpartition("/")[0])
        return replace(self.bind_options, other_steps=steps) if steps else self.bind_options

    def encoding_for(self, relative_path: str) -> str | None:
        named = (entry.encoding for entry in reversed(self.overrides_for(relative_path)))
        return next(filter(None, named), self.settings.encoding)

    def fingerprint(self) -> str:
        return ascii(
            (
                self.root,
                self._settings_prefix,
                self.settings,
                sorted(self.hints.items()),
                sorted(self.other_steps.items()),
            )
        )
