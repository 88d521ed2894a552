"""Starts the language server. The order matters: what can run beside the slow imports begins before them."""

import gc
import json
import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import IO, NoReturn

from headwater.base.work import WAIT
from headwater.lsp.framing import bodies
from headwater.workers.lanes import Lanes
from headwater.workers.process import claim_standard_streams

_HEAD_START_SECONDS = 0.3


def serve() -> NoReturn:
    """Serves one client on standard input and output, and ends the process."""
    reader, writer = claim_standard_streams()
    logging.basicConfig(level=logging.WARNING, format="headwater: %(levelname)s: %(message)s")
    # The threads that read pipes need the interpreter only for a moment, and should not wait long for it.
    sys.setswitchinterval(0.001)
    gc.disable()
    lanes = Lanes.for_editor()
    try:
        status = _run(bodies(reader), writer, lanes)
    except KeyboardInterrupt:
        status = 1
    finally:
        lanes.close()
    # Freeing a large index object by object would take longer than editors wait.
    os._exit(status)


def _run(messages: Iterator[bytes], writer: IO[bytes], lanes: Lanes) -> int:
    import asyncio

    from headwater.lsp.initialization import initialize
    from headwater.service.session import Session

    loop = asyncio.new_event_loop()
    session = Session(loop, lanes)
    if (first := next(messages, None)) is None:
        return 1
    with suppress(ValueError, RecursionError):
        message = json.loads(first)
        if isinstance(message, dict) and message.get("method") == "initialize":
            initialize(session, message.get("params"))
    until = time.monotonic() + _HEAD_START_SECONDS
    for pause in session.workspace.complete():
        if pause is WAIT or time.monotonic() > until:
            break

    from headwater.lsp.server import run

    gc.freeze()
    # Small collections keep pauses to a few milliseconds. A full one would walk the whole index.
    gc.set_threshold(3000, 10, 1000)
    gc.enable()
    try:
        return loop.run_until_complete(run(session, chain([first], messages), writer))
    finally:
        session.close()
