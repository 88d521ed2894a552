"""pygls's protocol, made to answer every request, however malformed, and to send plain data as it is."""

import json
import logging
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any

from lsprotocol import types as lsp
from msgspec import Raw
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, LanguageServerProtocol

from headwater.ide.rename.refusal import RefusedError
from headwater.lsp.translation import encoded
from headwater.service.session import WorkspaceChangedError

_log = logging.getLogger(__name__)
# pygls keeps its own copy of each document, in which it counts lines as editors do not.
_REPLACED = (
    lsp.TEXT_DOCUMENT_DID_OPEN,
    lsp.TEXT_DOCUMENT_DID_CHANGE,
    lsp.TEXT_DOCUMENT_DID_CLOSE,
    lsp.NOTEBOOK_DOCUMENT_DID_OPEN,
    lsp.NOTEBOOK_DOCUMENT_DID_CHANGE,
    lsp.NOTEBOOK_DOCUMENT_DID_CLOSE,
)
_REFUSALS: dict[type, lsp.LSPErrorCodes] = {
    WorkspaceChangedError: lsp.LSPErrorCodes.ContentModified,
    RefusedError: lsp.LSPErrorCodes.RequestFailed,
}
_EDITS_BEFORE: ContextVar[int] = ContextVar("edits_before")
"""As the message arrived. A handler's task may start only after later messages are taken."""


class Protocol(LanguageServerProtocol):
    on_initialize: Callable[[object, lsp.ClientCapabilities], None]
    """Is given the parameters of `initialize` as plain JSON, and the capabilities among them."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._is_initialized = False
        self._edits = 0
        for method in (*_REPLACED, lsp.EXIT):
            del self.fm.builtin_features[method]

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def is_overtaken(self) -> bool:
        """Whether a document has been edited since the request that is being handled."""
        return self._edits != _EDITS_BEFORE.get()

    def receive(self, body: bytes) -> None:
        try:
            message = json.loads(body)
        except (ValueError, RecursionError) as error:
            self._refuse(None, lsp.ErrorCodes.ParseError, f"the message is not JSON: {error}")
            return
        is_object = isinstance(message, dict)
        if not is_object or not isinstance(message.get("id"), int | str | None):
            self._refuse(None, lsp.ErrorCodes.InvalidRequest, "the message is not a JSON-RPC object")
        elif "method" not in message and ("result" in message or "error" in message):
            self._take_response(message)
        elif message.get("jsonrpc") != self.VERSION or not isinstance(message.get("method"), str):
            self._refuse(message.get("id"), lsp.ErrorCodes.InvalidRequest, "the message is not a JSON-RPC request")
        elif fault := self._take_call(message):
            if "id" in message:
                self._refuse(message["id"], *fault)
            else:
                _log.warning("Ignored %s: %s", message["method"], fault[1])

    def send_plain(self, method: str, params: object) -> None:
        """Sends a notification without lsprotocol's conversion, which is slow."""
        message = {"jsonrpc": self.VERSION, "method": method, "params": params}
        body = encoded(message)
        self._write(bytes(body) if isinstance(body, Raw) else json.dumps(message).encode())

    def _take_call(self, message: dict[str, Any]) -> tuple[lsp.ErrorCodes, str] | None:
        method = message["method"]
        if method != lsp.EXIT:
            if self._shutdown:
                return lsp.ErrorCodes.InvalidRequest, "the server has been shut down"
            if method == lsp.INITIALIZE and self._is_initialized:
                return lsp.ErrorCodes.InvalidRequest, "the server is already initialized"
            if method != lsp.INITIALIZE and not self._is_initialized:
                return lsp.ErrorCodes.ServerNotInitialized, "the server is not initialized"
        if method not in self.fm.features and method not in self.fm.builtin_features and method != lsp.CANCEL_REQUEST:
            return (lsp.ErrorCodes.MethodNotFound, f"there is no method {method}") if "id" in message else None
        try:
            call = self._structured(message)
        except Exception as error:
            return lsp.ErrorCodes.InvalidParams, f"the parameters of {method} are not valid: {_first_cause(error)!r}"
        if method == lsp.INITIALIZE:
            self._is_initialized = True
            self.on_initialize(message["params"], call.params.capabilities)
        self._edits += method in (lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.NOTEBOOK_DOCUMENT_DID_CHANGE)
        _EDITS_BEFORE.set(self._edits)
        self.handle_message(call)
        return None

    def _structured(self, message: dict[str, Any]) -> Any:
        """The parameters of our own methods stay plain JSON."""
        method, params = message["method"], message.get("params")
        types: Any = lsp.METHOD_TO_TYPES.get(method)
        if types and types[2]:
            params = self._converter.structure({} if params is None else params, types[2])
        if "id" in message:
            return JsonRPCRequestMessage(message["id"], method, self.VERSION, params)
        return JsonRPCNotification(method, self.VERSION, params)

    def _take_response(self, message: dict[str, Any]) -> None:
        try:
            self.handle_message(self.structure_message(message))
        except (JsonRpcException, AttributeError):
            _log.warning("Ignored a malformed response")

    def _refuse(self, number: int | str | None, code: lsp.ErrorCodes, reason: str) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": number, "error": {"code": code.value, "message": reason}})

    def _send_handler_result(self, future: Future[Any], *, msg_id: int | str) -> None:
        """A refusal is an answer, which pygls would log as a fault."""
        error = None if future.cancelled() else future.exception()
        if code := _REFUSALS.get(type(error)):
            error = JsonRpcException(str(error), code.value)
        if isinstance(error, JsonRpcException):
            self._request_futures.pop(msg_id, None)
            self._send_response(msg_id, error=error.to_response_error())
        else:
            super()._send_handler_result(future, msg_id=msg_id)

    def _send_response(self, msg_id: int | str, result: Any = None, error: lsp.ResponseError | None = None) -> None:
        try:
            if isinstance(result, Raw):
                body = b'{"jsonrpc": "2.0", "id": %b, "result": %b}' % (json.dumps(msg_id).encode(), result)
            else:
                message = {"jsonrpc": self.VERSION, "id": msg_id, **({"error": error} if error else {"result": result})}
                body = json.dumps(message, default=self._serialize_message).encode()
        except (TypeError, ValueError, AttributeError) as fault:
            _log.exception("A result could not be sent")
            self._refuse(msg_id, lsp.ErrorCodes.InternalError, repr(fault))
            return
        self._write(body)

    def _write(self, body: bytes) -> None:
        if self.writer:
            self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))


def _first_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
