"""Fuzzes one target with atheris: `python -m tests.fuzz.run queries FOLDER -max_total_time=1200`.

FOLDER keeps the corpus between runs, and the shortest input of each fault. Further options go to libFuzzer.
"""

import json
import random
import re
import sys
import traceback
from pathlib import Path

import atheris

# Only these layers guide the search. The index and the features run at full speed.
with atheris.instrument_imports(include=["headwater"]):
    import headwater.binder.bind
    import headwater.dialects.detection
    import headwater.syntax.reader
    import headwater.syntax.splitting.splitter
    import headwater.templating.dbt.scope
    import headwater.templating.jinja.plain
    import headwater.templating.jinja.renderer
    import headwater.templating.render  # noqa: F401

from tests.fuzz import targets

_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_LONGEST = 600


def encode(text, dialect):
    return bytes([targets.DIALECTS.index(dialect)]) + text.encode()


def decode(data):
    return data[1:].decode(errors="replace"), targets.DIALECTS[sum(data[:1]) % len(targets.DIALECTS)]


class Fuzzer:
    def __init__(self, target, folder):
        self.check, self.folder = targets.CHECKS[target], folder
        self.seeds = targets.seeds(target)
        self.tokens = [token for text, _ in self.seeds for token in _TOKEN.findall(text)]
        self.shortest = {}

    def mutate(self, data, most, seed):
        """Mostly swaps runs of tokens, since a changed byte seldom gets past the first keyword."""
        rng = random.Random(seed)
        if rng.random() < 0.15:
            return atheris.Mutate(data, most)
        text, dialect = decode(data) if data and rng.random() < 0.7 else rng.choice(self.seeds)
        tokens = _TOKEN.findall(text)
        for _ in range(rng.randint(1, 3)):
            at, other = rng.randint(0, len(tokens)), rng.randrange(len(self.tokens))
            removed, added = rng.choice([0, 0, 1, 1, 3, 9, _LONGEST]), rng.choice([0, 0, 1, 2, 3, 6, 20])
            tokens[at : at + removed] = self.tokens[other : other + added]
        return encode("".join(tokens), rng.choice(targets.DIALECTS) if rng.random() < 0.1 else dialect)[:most]

    def attempt(self, data):
        """Notes a fault and goes on, so that one run finds them all."""
        text, dialect = decode(data)
        try:
            self.check(text, dialect)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            name = f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if len(text) < self.shortest.get(name, sys.maxsize):
                self.shortest[name] = len(text)
                report = f"{json.dumps([dialect, text])}\n{traceback.format_exc()}"
                (self.folder / f"fault-{name}.txt").write_text(report, "utf-8")


def main(target, folder, *options):
    corpus = Path(folder, "corpus")
    corpus.mkdir(parents=True, exist_ok=True)
    fuzzer = Fuzzer(target, Path(folder))
    defaults = [f"-max_len={_LONGEST}", "-len_control=0", "-timeout=120", "-print_final_stats=1"]
    arguments = [sys.argv[0], str(corpus), f"-artifact_prefix={folder}/", *defaults, *options]
    atheris.Setup(arguments, fuzzer.attempt, custom_mutator=fuzzer.mutate)
    with targets.exposed_faults():
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
