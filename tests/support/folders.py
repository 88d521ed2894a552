"""Lays out folders of files for tests."""

import json
import subprocess
from pathlib import Path

ORDERS = "CREATE TABLE orders (id int, amount numeric, discount numeric);\n"
SALES = "CREATE VIEW sales AS SELECT id, amount - discount AS net FROM orders;\n"
REPORT = "CREATE VIEW report AS SELECT net AS total FROM sales;\n"
SHOP = {"orders.sql": ORDERS, "views/sales.sql": SALES, "views/report.sql": REPORT}


def notebook_json(cells) -> str:
    """A Jupyter notebook that starts with Markdown. Each cell is its language and its text."""
    code = [
        {
            "cell_type": "code",
            "execution_count": 1,
            "metadata": {"vscode": {"languageId": language}},
            "outputs": [{"output_type": "stream", "name": "stdout", "text": ["printed\n"]}],
            "source": text.splitlines(keepends=True),
        }
        for language, text in cells
    ]
    title = {"cell_type": "markdown", "metadata": {}, "source": ["# Sales"]}
    metadata = {"language_info": {"name": "python"}}
    return json.dumps({"cells": [title, *code], "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}, indent=1)


def write_files(root: Path, files) -> Path:
    """Text is written as UTF-8, and bytes as they are."""
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def committed(folder, files):
    write_files(folder, files)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(folder, *arguments)
    return folder
