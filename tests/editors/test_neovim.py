import json
import os
import re
import sysconfig
from pathlib import Path

from tests.editors.tools import PROJECT, require, run

FILES = {
    "headwater.toml": 'dialect = "postgres"',
    "schema.sql": """
        CREATE TABLE orders (amount numeric, discount numeric);
        CREATE VIEW sales AS SELECT amount - discount AS net FROM orders;
    """,
    "report.sql": "SELECT 'é😀' AS label, net FROM sales;",
    "broken.sql": "SELECT\n  nett FROM sales;",
}


def test_the_documented_settings_give_hover_and_diagnostics(tmp_path):
    require("nvim")
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    documented = re.search(r"```lua\n(.*?)```", (PROJECT / "docs" / "editors.md").read_text("utf-8"), re.DOTALL)[1]
    script = tmp_path / "check.lua"
    script.write_text(documented + Path(__file__).with_name("neovim.lua").read_text("utf-8"), encoding="utf-8")
    environment = os.environ | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "XDG_CACHE_HOME": str(tmp_path / ".cache"),
        "XDG_STATE_HOME": str(tmp_path / ".state"),
    }

    seen = json.loads(run("nvim", "--clean", "--headless", "-n", "-l", script, cwd=tmp_path, env=environment))

    assert seen["encoding"] == "utf-8"
    start = len("SELECT 'é😀' AS label, ".encode())
    assert [end["character"] for end in map(seen["hover"]["range"].get, ("start", "end"))] == [start, start + 3]
    assert "orders.discount" in seen["hover"]["contents"]["value"]
    assert seen["diagnostics"] == [{"file": "broken.sql", "code": "unknown-column", "line": 1}]
