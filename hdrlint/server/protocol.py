"""Where pygls's defaults do not do."""

import logging
import os
import traceback
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from hdrlint import __version__
from hdrlint.base.errors import UserError, internal_error_text


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """Answer a request that cannot be decoded, for which the editor would wait for ever."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(self, params: types.InitializeParams) -> Any:
        result = yield from super().lsp_initialize(params)
        if not pulls_diagnostics(params.capabilities):
            result.capabilities.diagnostic_provider = None
        return result


class Connection(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, since pygls takes a form feed for a line break when it applies a change.
        sync = types.TextDocumentSyncKind.Full
        super().__init__("hdrlint", __version__, sync, protocol_cls=_Protocol)
        logging.getLogger("pygls").addHandler(logging.NullHandler())  # it logs with tracebacks

    def report_server_error(self, error: Exception, source: object) -> None:
        """A message that makes no sense is nothing that the user could mend."""
        if not isinstance(error, JsonRpcContentModified):
            self.log(str(error))

    def log(self, message: str) -> None:
        self.window_log_message(types.LogMessageParams(types.MessageType.Warning, message))

    def complain(self, message: str) -> None:
        text = f"hdrlint: {message}"
        self.window_show_message(types.ShowMessageParams(types.MessageType.Error, text))


def error_text(error: Exception) -> str:
    if isinstance(error, UserError | OSError):
        return str(error)
    if os.environ.get("HDRLINT_TRACEBACK"):
        traceback.print_exception(error)
    return internal_error_text(error)


def pulls_diagnostics(editor: types.ClientCapabilities) -> bool:
    """Pulling is of use only to an editor that can be told that a header's readers have changed."""
    refreshing = editor.workspace and editor.workspace.diagnostics
    pulling = editor.text_document and editor.text_document.diagnostic
    return bool(pulling and refreshing and refreshing.refresh_support)
