"""Limits where a symbolic link may point: a repository can link to any file of the machine that opens it."""

import os

from headwater.base import paths
from headwater.workspace.files.git import GIT_FOLDER, repository_of

LEADS_OUT = "this link was not followed: it leads out of the folder and its repository"


class LinkBoundary:
    """A folder and its repository, less git's own files, which may hold a token."""

    def __init__(self, root: str) -> None:
        self._tops = {paths.real(top) for top in (root, repository_of(root), repository_of(paths.real(root))) if top}

    def is_crossed_by(self, path: str) -> bool:
        if not os.path.islink(path):
            return False
        inner = (paths.below(top, paths.real(path)) for top in self._tops)
        return not any(each is not None and GIT_FOLDER not in each.lower().split("/") for each in inner)
