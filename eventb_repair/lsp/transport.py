"""Standard input and output, made so that no message ends, stalls or swells the server."""

import os
import re
from io import BufferedReader, FileIO
from typing import Any, BinaryIO

from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import LanguageServerProtocol


class Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls leaves a request with wrong parameters unanswered, and its client waiting."""
        try:
            return super().structure_message(data)  # type: ignore[no-untyped-call,unused-ignore]
        except JsonRpcException:
            if "method" in data and isinstance(data.get("id"), int | str):
                self._send_response(data["id"], error=JsonRpcInvalidParams().to_response_error())
            raise

    def handle_message(self, message: Any) -> None:
        """pygls would keep a future for each notification for good, and so grow with each edit."""
        super().handle_message(message)
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]

    @property
    def was_shut_down(self) -> bool:
        return self._shutdown


class _Input(BufferedReader):
    def readline(self, size: int | None = -1, /) -> bytes:
        """After a message of the wrong length, the next header follows its rest on one line."""
        line = super().readline(size)
        if found := re.search(rb"(?i)content-length: *(\d+)\s*\Z", line):
            is_possible = len(found[1]) < 9
            return b"Content-Length: %b\r\n" % found[1] if is_possible else b"-\r\n"
        return line


def standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """The client's pipes. From now on, whatever else is printed goes to standard error."""
    streams = _Input(FileIO(os.dup(0))), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return streams
