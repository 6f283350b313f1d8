"""Listens on a port, and runs a contest's site and director, or a run's live report."""

import fcntl
import ipaddress
import os
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.server.contest import schema
from openevolve_lite.server.contest.board import present_board
from openevolve_lite.server.contest.director import direct
from openevolve_lite.server.contest.play import require_confinement
from openevolve_lite.server.contest.store import ContestStore
from openevolve_lite.server.web.app import contest_site
from openevolve_lite.workers import open_pool

# Told the site's address once it listens.
OnListening = Callable[[str], None]


def is_local(host: str) -> bool:
    """Whether only this machine could reach a server that listens there."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def serve_run(folder: Path, host: str, port: int, listening: OnListening) -> None:
    # The report's imports are slow, and a contest does not need them.
    from openevolve_lite.server.live import live_site

    with _listen(host, port) as listener:
        hosts = [host, "localhost", "127.0.0.1", "[::1]"] if is_local(host) else ["*"]
        server = _server(live_site(folder, hosts))
        listening(_address(host, listener))
        server.run([listener])


def serve_contest(
    store: ContestStore,
    host: str,
    port: int,
    confinement: SandboxSettings,
    workers: int | None,
    scheduler: str | None,
    listening: OnListening,
) -> None:
    """Runs until it is interrupted, or until the director fails."""
    # The director needs them to reach a cluster over TLS.
    dask_settings = [name for name in os.environ if name.startswith("DASK_")]
    with (
        _only_server(store.folder),
        _listen(host, port) as listener,
        # A pool of one gives the director a process that ends with this one, even after a kill.
        open_pool(1, env=dask_settings) as director,
    ):
        director.submit(require_confinement, store.folder / schema.FILE, confinement).result()
        with store.writing():
            store.save_settings(store.settings().changed(address=_address(host, listener)))
            board = present_board(store)
            store.save_board(board.model_dump_json(), store.revision().field, board.pending_pairs)
        server = _server(contest_site(store, confinement))
        seats = workers or os.cpu_count() or 1
        directing: Future[None] = director.submit(
            direct, store.folder, confinement, seats, scheduler
        )
        directing.add_done_callback(lambda _: setattr(server, "should_exit", True))
        listening(_address(host, listener))
        server.run([listener])
        if directing.done():
            directing.result()


def _server(site: ASGIApp) -> uvicorn.Server:
    # There is no access log, which would keep a token that someone pasted into an address.
    config = uvicorn.Config(
        site,
        access_log=False,
        log_level="warning",
        server_header=False,
        interface="asgi3",
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise UsageError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from error
    # Connections inherit this. Without it, a page's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(host: str, listener: socket.socket) -> str:
    if ipaddress.ip_address(listener.getsockname()[0]).is_unspecified:
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


@contextmanager
def _only_server(folder: Path) -> Iterator[None]:
    with (folder / "serving.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise WorkError(f"{folder} is being served already. Stop that server first.") from None
        yield
