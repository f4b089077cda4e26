"""Serves the realm from a temporary folder, with its page and the inspector, until Ctrl-C."""

import argparse
import contextlib
import http.server
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import ecsd
from game import parse_arguments, playing, running, stop_on_signals, wait_for_a_failure
from realm import Size

# Whoever opens the page holds its token. So it writes nothing, and reads no wallet or account.
PAGE_RIGHTS = ["--read", "Position,Health,Target,Player,Label,Score,Item,Inside"]
GAME_RIGHTS = ["--write", "all", "--may", "all"]


def serve_page(folder: Path) -> str:
    class Files(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *arguments: Any) -> None:
            super().__init__(*arguments, directory=str(folder))

        def log_message(self, *_: Any) -> None:
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Files)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def listen(stack: contextlib.ExitStack, command: list[object], count: int = 1) -> list[str]:
    """Starts a server, and gives the addresses that it prints."""
    output = stack.enter_context(running(command, stdout=subprocess.PIPE)).stdout
    assert output
    lines = [output.readline() for _ in range(count)]
    if not all(lines):
        sys.exit(1)
    return [line.split()[-1] for line in lines]


def start(stack: contextlib.ExitStack, programs: Path, page: Path, size: Size) -> None:
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ecsd-realm-")))
    ecsctl, access = programs / "ecsctl", scratch / "access"
    game_token, page_token = (
        subprocess.check_output([ecsctl, "token", "add", access, name, *rights], text=True).strip()
        for name, rights in (("game", GAME_RIGHTS), ("page", PAGE_RIGHTS))
    )
    origin = serve_page(page)
    daemon: list[object] = [programs / "ecsd", "--data", scratch / "world", "--access", access]
    daemon += ["--listen", "127.0.0.1:0", "--listen", "ws:127.0.0.1:0", "--allow-origin", origin]
    server, websocket = listen(stack, [*daemon, "--log-level", "warn"], count=2)

    (scratch / "token").write_text(game_token)
    settings = {"ECSD_SERVER": server, "ECSD_TOKEN_FILE": str(scratch / "token")}
    os.environ.update(settings)
    (inspector,) = listen(stack, [ecsctl, "ui", "--listen", "127.0.0.1:0"])
    stack.enter_context(playing(programs, size, subprocess.DEVNULL))
    with ecsd.connect(name="demo") as world:
        view = {"server": websocket, "token": page_token, "me": world.get("hero").handle}

    exports = " ".join(f"{name}={shlex.quote(value)}" for name, value in settings.items())
    print(f"The hero's view:  {origin}/#{urlencode(view, safe=':')}")
    print(f"The inspector:    {inspector}/#token={game_token}")
    print(f"For ecsctl:       export {exports} PATH={shlex.quote(str(programs))}:$PATH")
    print("Ctrl-C stops the realm, and removes its world.", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", type=Path, required=True, help="the folder of the bundled page")
    arguments = parse_arguments(parser)
    # Settings that are meant for some other server.
    for variable in [name for name in os.environ if name.startswith("ECSD_")]:
        del os.environ[variable]
    stop_on_signals()
    with contextlib.ExitStack() as stack:
        start(stack, arguments.programs.resolve(), arguments.page, Size(arguments.scale))
        wait_for_a_failure()
