import os
import socket
from typing import Annotated

import typer

from rocservice import installation
from rocservice.cli.data_dir import DataDir, hold, use

LOOPBACK = "127.0.0.1"


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    data_dir: DataDir = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Add an example study, and print what to try.")
    ] = False,
) -> None:
    """Run the whole service in this process, for this machine only."""
    if not installation.is_embedded():
        raise typer.BadParameter(
            "serve keeps its own database, but ROCSERVICE_DATABASE_URL names another. Unset it."
        )
    use(data_dir)
    with hold(), _listen(port) as listener:
        installation.start_django()

        from rocservice import embedded
        from rocservice.demo import add_demo

        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        greeting = [
            f"rocservice is running. Browse its API at {url}/ and stop it with Ctrl-C.",
            f"Its data are in {installation.data_dir()}",
            add_demo(url) if demo else "Get a token with `rocservice token NAME` on that folder.",
        ]
        embedded.run(listener, on_ready=lambda: typer.echo("\n".join(greeting)))
        os._exit(0)  # a normal exit would wait for the pools' threads; their work is requeued


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise typer.BadParameter(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another.",
            param_hint="--port",
        ) from None
