"""A read-only connection to PostgreSQL. No message holds any part of the connection string."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from headwater.base import extras
from headwater.base.errors import InputError

if TYPE_CHECKING:
    from psycopg import Connection

_CONNECT_SECONDS = 10
_NOT_A_DSN = 'the connection string is not valid: write postgresql://USER@HOST/DATABASE or "host=HOST dbname=DATABASE"'
# libpq quotes hosts and names in its messages, and a password with a stray "@" or space ends up in those.
_CAUSES = {
    "authentication failed": "the user or the password was refused",
    "no password supplied": "it asks for a password; set PGPASSWORD, or use a password file",
    "pg_hba.conf": "its pg_hba.conf does not let this user in",
    "FATAL:  database": "there is no such database",
    "FATAL:  role": "there is no such user, or it may not log in",
    "permission denied": "this user may not connect to that database",
    "Connection refused": "nothing listens at that host and port",
    "No such file": "there is no socket at that place",
    "timeout expired": "it did not answer in time",
    "resolve host": "the host is not known",
    "translate host": "the host is not known",
    "SSL": "SSL could not be agreed on",
    "too many": "it has too many connections",
    "invalid": "an option in the connection string has a wrong value",
}


@contextmanager
def connected(dsn: str, timeout: float) -> Iterator[Connection[Any]]:
    """Each transaction is read-only, and none is committed. `timeout` is the seconds that one statement may take."""
    extras.require("psycopg", "postgres", "connecting to PostgreSQL")
    import psycopg

    with closing(_connect(dsn)) as connection:
        try:
            connection.execute("SELECT set_config('statement_timeout', %s, false)", [str(max(int(timeout * 1000), 1))])
            connection.execute("SET default_transaction_read_only = on")
            # Our splitter assumed standard strings, so the server must read them alike.
            connection.execute("SET standard_conforming_strings = on")
            connection.autocommit, connection.read_only = False, True
            yield connection
        except psycopg.Error as error:
            raise InputError(f"PostgreSQL: {error.diag.message_primary or 'the connection was lost'}") from None


def _connect(dsn: str) -> Connection[Any]:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict

    try:
        given = conninfo_to_dict(dsn)
    except (psycopg.Error, ValueError):
        raise InputError(_NOT_A_DSN) from None
    if not given:
        raise InputError(_NOT_A_DSN)
    options: dict[str, Any] = {"connect_timeout": _CONNECT_SECONDS, "application_name": "headwater"} | given
    options["client_encoding"] = "UTF8"
    try:
        return psycopg.connect(**options, autocommit=True, prepare_threshold=None)
    except (psycopg.Error, ValueError) as error:
        cause = next((cause for mark, cause in _CAUSES.items() if mark in str(error)), "psql may say why")
        raise InputError(f"cannot connect to PostgreSQL: {cause}") from None
