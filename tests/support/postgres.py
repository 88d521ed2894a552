"""A throwaway PostgreSQL server that listens only on a Unix socket in a folder of its own."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from urllib.parse import quote

import pytest

SUPERUSER = "postgres"
_PORT = 5432  # It only names the socket's file.
_UNPRIVILEGED_USER = "nobody"
_SERIALS = count()


@dataclass(frozen=True)
class Server:
    folder: Path
    """It holds the socket, `data` and `server.log`."""
    binaries: Path

    def url(self, database="postgres", user=SUPERUSER):
        return f"postgresql://{user}@/{database}?host={quote(str(self.folder), safe='')}&port={_PORT}"

    def connect(self, database="postgres", **options):
        import psycopg

        return psycopg.connect(self.url(database), **{"autocommit": True, **options})

    def new_database(self):
        """The name of an empty database."""
        name = f"scratch_{next(_SERIALS)}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return name


def find_binaries():
    """The folder of the server's programs: on PATH, or else Debian's newest."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    debian = [path.parent for path in Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    return max(debian, key=lambda folder: float(folder.parent.name), default=None)


def missing():
    """What `running` needs and this machine lacks."""
    needs = {
        "Unix sockets": os.name == "posix",
        "PostgreSQL's initdb, on PATH or in /usr/lib/postgresql": find_binaries(),
        "the Python package psycopg": find_spec("psycopg"),
    }
    return [need for need, is_met in needs.items() if not is_met]


def require_postgres():
    """Skips a test that cannot have a server, or fails it where one was promised."""
    if lacking := missing():
        stop = pytest.fail if os.environ.get("HEADWATER_REQUIRE_TOOLS") == "1" else pytest.skip
        stop(f"needs {', '.join(lacking)}")


@contextmanager
def running(**settings):
    """Yields a `Server`. `settings` go into postgresql.conf."""
    require_postgres()
    # A socket's path has about 100 bytes, which pytest's own folders exceed.
    with tempfile.TemporaryDirectory(prefix="headwater-pg-") as name:
        server = Server(Path(name), find_binaries())
        if os.geteuid() == 0:
            shutil.chown(name, _UNPRIVILEGED_USER)
        data = server.folder / "data"
        _run(server, "initdb", "-D", data, "-U", SUPERUSER, "--auth=trust", "--no-sync", "-E", "UTF8", "--no-locale")
        own = {"listen_addresses": "", "unix_socket_directories": name, "port": _PORT, "fsync": "off"}
        with (data / "postgresql.conf").open("a", encoding="utf-8") as file:
            for key, value in {**settings, **own}.items():
                file.write("{} = '{}'\n".format(key, str(value).replace("'", "''")))
        with _guard(server):
            _run(server, "pg_ctl", "-D", data, "-l", server.folder / "server.log", "--wait", "start")
            yield server


def _guard(server):
    """Stops the server once its input closes: at the end of the `with`, or when this process dies by any signal."""
    script = 'read -r _; "$0" -D "$1/data" --mode=immediate --silent --wait stop; rm -rf "$1"'
    command = ["sh", "-c", script, server.binaries / "pg_ctl", server.folder]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True, **_surroundings(server))


def _surroundings(server):
    return {
        "cwd": server.folder,
        "env": {name: value for name, value in os.environ.items() if not name.startswith("PG")},
        "user": _UNPRIVILEGED_USER if os.geteuid() == 0 else None,  # PostgreSQL refuses to run as root.
    }


def _run(server, program, *arguments):
    command = [server.binaries / program, *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **_surroundings(server))
    log = server.folder / "server.log"
    assert done.returncode == 0, f"{program} failed:\n{done.stderr}{log.read_text('utf-8') if log.exists() else ''}"
