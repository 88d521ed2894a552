"""A worker process, and the messages that it exchanges with its pool.

A call names a function at the top of a module. Its type hints say how to decode its arguments and its result.
"""

import faulthandler
import gc
import importlib
import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue
from typing import IO, Any, get_type_hints

from msgspec import Raw, Struct, msgpack

_LENGTH_BYTES = 8
_is_worker = False

if sys.platform == "win32":
    OVERDUE_STATUS = 1

    def _arm(seconds: float) -> None:
        if seconds:
            faulthandler.dump_traceback_later(seconds, exit=True, file=_sink())
        else:
            faulthandler.cancel_dump_traceback_later()

    @cache
    def _sink() -> int:
        return os.open(os.devnull, os.O_WRONLY)

else:
    OVERDUE_STATUS = -signal.SIGPROF

    def _arm(seconds: float) -> None:
        # This counts processor time, so that a busy machine, or one that sleeps, does not change the answers.
        signal.setitimer(signal.ITIMER_PROF, seconds)


class Request(Struct, array_like=True):
    module: str
    function: str
    arguments: list[Raw]


class Reply(Struct, array_like=True):
    result: Raw
    error: str = ""


class deadline(Struct, gc=False):  # noqa: N801 - It is used as a function, but as a generator it would cost far more.
    """Ends this worker if the block runs too long. A signal handler could not interrupt compiled code."""

    seconds: float

    def __enter__(self) -> None:
        if _is_worker:
            _arm(self.seconds)

    def __exit__(self, *_: object) -> None:
        if _is_worker:
            _arm(0)


@cache
def signature(function: Callable[..., object]) -> tuple[list[msgpack.Decoder[Any]], msgpack.Decoder[Any]]:
    """The decoders of a function's arguments, and that of its result."""
    hints = get_type_hints(function)
    result = hints.pop("return", Any)
    return [msgpack.Decoder(hint) for hint in hints.values()], msgpack.Decoder(result)


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(_LENGTH_BYTES) + message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    """Raises `EOFError` once the other end is gone."""
    length = int.from_bytes(stream.read(_LENGTH_BYTES))
    message = stream.read(length)
    if not message or len(message) < length:
        raise EOFError
    return message


def claim_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Takes standard input and output for a protocol, so that a stray `print` goes to standard error."""
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return reader, writer


def main() -> None:
    global _is_worker
    _is_worker = True
    reader, writer = claim_standard_streams()
    faulthandler.disable()
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(reader, calls), daemon=True).start()
    # The first call only warms up. What it imports lasts, so the collector need never look at it.
    gc.disable()
    while True:
        reply = _answer(calls.get())
        if not gc.isenabled():
            gc.freeze()
            gc.set_threshold(50_000)
            gc.enable()
        try:
            send(writer, reply)
        except OSError:
            os._exit(0)


def _listen(reader: IO[bytes], calls: SimpleQueue[bytes]) -> None:
    """Ends the process, even in the middle of a call, when its parent is gone."""
    try:
        while True:
            calls.put(receive(reader))
    finally:
        os._exit(0)


def _answer(message: bytes) -> bytes:
    try:
        call = msgpack.decode(message, type=Request)
        function = getattr(importlib.import_module(call.module), call.function)
        decoders, _ = signature(function)
        result = function(*(decoder.decode(raw) for decoder, raw in zip(decoders, call.arguments, strict=False)))
        return msgpack.encode(Reply(Raw(msgpack.encode(result))))
    except Exception as error:
        return msgpack.encode(Reply(Raw(msgpack.encode(None)), repr(error)))
