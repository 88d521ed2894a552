import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from headwater.workspace.loading.cache import Cache


@pytest.fixture
def location(tmp_path):
    location = tmp_path / "cache.sqlite"
    cache = Cache(location)
    cache.put([(b"key", b"a value")])
    cache.close()
    return location


def test_two_users_share_it(location):
    first, second = Cache(location), Cache(location)
    first.put([(b"other", b"1")])
    assert (second.get(b"key"), second.get(b"other"), second.get(b"missing")) == (b"a value", b"1", None)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 99,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data[:8191] + bytes([data[8191] ^ 1]) + data[8192:],  # A page is filled from its end.
    ],
    ids=["garbage", "cut", "pages", "value"],
)
def test_a_damaged_one_misses_and_recovers(location, damage):
    location.write_bytes(damage(location.read_bytes()))
    cache = Cache(location)
    assert cache.get(b"key") is None
    cache.put([(b"key", b"new")])
    assert cache.get(b"key") == b"new"


def test_neither_a_value_nor_the_key_that_opens_it_is_stored(tmp_path):
    cache = Cache(tmp_path / "cache.sqlite")
    cache.put([(b"the digest", b"a password")])
    cache.close()
    stored = (tmp_path / "cache.sqlite").read_bytes()
    assert b"the digest" not in stored and b"a password" not in stored
    assert cache.get(b"the digest") == b"a password"


def test_one_that_cannot_be_made_only_misses(location):
    cache = Cache(location / "below-a-file" / "cache.sqlite")
    cache.put([(b"key", b"value")])
    assert cache.get(b"key") is None


@pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")
def test_a_read_only_one_harms_nothing(location):
    script = """
import os, pathlib, sys
from headwater.workspace.loading.cache import Cache
if os.geteuid() == 0:  # File modes do not hold for root.
    os.setuid(65534)
cache = Cache(pathlib.Path(sys.argv[1]))
cache.put([(b"other", b"1")])
assert cache.get(b"other") is None and cache.get(b"key") in (b"a value", None)
"""
    with tempfile.TemporaryDirectory() as folder:  # Other users cannot enter pytest's own folders.
        copy = Path(shutil.copy(location, folder))
        copy.chmod(0o444)
        copy.parent.chmod(0o555)
        subprocess.run([sys.executable, "-c", script, copy], check=True)
        assert copy.read_bytes() == location.read_bytes()


def test_a_locked_one_is_still_read(location):
    other = sqlite3.connect(location)
    other.execute("BEGIN IMMEDIATE")
    cache = Cache(location)
    cache.put([(b"other", b"1")])
    assert (cache.get(b"key"), cache.get(b"other")) == (b"a value", None)


def test_the_oldest_entries_make_room(location):
    cache, value = Cache(location, most_bytes=200_000), random.Random(1).randbytes(2000)
    for number in range(500):
        cache.put([(b"%d" % number, value)])
    assert (cache.get(b"0"), cache.get(b"499")) == (None, value)
    cache.close()
    assert location.stat().st_size < 300_000


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize(
    "fault",
    [
        "resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))",
        "cache._evict = lambda connection: os._exit(0)",
    ],
    ids=["full-disk", "killed-while-writing"],
)
def test_a_failed_write_harms_nothing(location, fault):
    script = f"""
import os, pathlib, resource, sys
from headwater.workspace.loading.cache import Cache
cache = Cache(pathlib.Path(sys.argv[1]))
{fault}
cache.put([(b"big", os.urandom(5_000_000))])
"""
    subprocess.run([sys.executable, "-c", script, location], check=True)
    cache = Cache(location)
    assert (cache.get(b"key"), cache.get(b"big")) == (b"a value", None)
