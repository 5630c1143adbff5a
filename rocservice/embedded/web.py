"""The HTTP server, in threads."""

import socket
import threading

from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.task import ErrorTask

from analyses.api.errors import TooLarge, refusal
from analyses.bodies import MAX_UPLOAD_BYTES
from analyses.importing import MAX_FILE_BYTES
from rocservice.wsgi import application

THREADS = 32


class JSONErrorTask(ErrorTask):  # type: ignore[misc]  # waitress has no types
    """What waitress refuses by itself, such as a huge body, is refused in the API's own shape."""

    def execute(self) -> None:
        error = self.request.error
        is_too_large = error.code == TooLarge.status_code
        message = str(TooLarge(MAX_FILE_BYTES)) if is_too_large else f"{error.reason}."
        body = refusal(error.code, message).content
        self.status = f"{error.code} {error.reason}"
        self.response_headers.append(("Content-Type", "application/json"))
        self.content_length = len(body)
        self.set_close_on_finish()
        self.write(body)


class Channel(HTTPChannel):  # type: ignore[misc]
    error_task_class = JSONErrorTask


def start(listener: socket.socket) -> None:
    server = create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        ident="rocservice",
        recv_bytes=2**18,  # the default of 8 kB makes a large upload crawl
        max_request_body_size=MAX_UPLOAD_BYTES,
    )
    server.channel_class = Channel
    threading.Thread(target=server.run, name="web", daemon=True).start()
