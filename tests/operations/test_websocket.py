"""The daemon's WebSocket ports, as the `websockets` library sees them."""

import asyncio
import ssl
import subprocess

import numpy as np
import pytest
import websockets

import ecsd
from daemons import ROOT, WAIT, Daemon, program

ORIGIN = "https://game.example"


@pytest.fixture
def port(request, cleanup, folder):
    """Gives a URL, and the options with which to connect to it."""
    flags, options = ["--memory", "--allow-origin", ORIGIN], {}
    if request.param == "wss":
        chain, key = folder / "chain.pem", folder / "key.pem"
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        names = "-subj /CN=ecsd -addext subjectAltName=IP:127.0.0.1"
        files = ["-out", chain, "-keyout", key]
        subprocess.run([*command.split(), *names.split(), *files], check=True, capture_output=True)
        flags += ["--tls-cert", chain, "--tls-key", key]
        options["ssl"] = ssl.create_default_context(cafile=chain)
    daemon = Daemon(f"{request.param}:127.0.0.1:0", *flags)
    cleanup.callback(daemon.stop)
    return daemon.address.replace(":", "://", 1) + "/any/path", options


async def carry(reader, writer, socket):
    """Joins a TCP client to a WebSocket, until the client leaves. Gives the closing code."""

    async def carry_replies():
        async for message in socket:
            writer.write(message)

    replies = asyncio.create_task(carry_replies())
    while data := await reader.read(2**16):
        await socket.send([data[:3], data[3:]])
        await (await socket.ping())
    await socket.close()
    await replies
    writer.close()
    return socket.close_code


def play(address):
    define = [program("ecsctl"), "--server", address, "define", ROOT / "samples/trails.fbs"]
    subprocess.run(define, check=True, capture_output=True)
    labels = [f"{number:0200}" for number in range(20_000)]
    with ecsd.connect(address, reconnect_timeout=0) as world:
        spawned = world.spawn_many(len(labels), Label=labels)
        rows = world.query("Label")
    assert np.array_equal(rows.handles, spawned)
    assert list(rows["Label"]) == labels


@pytest.mark.parametrize("port", ["ws", "wss"], indirect=True)
def test_another_library_carries_whole_sessions_and_closes_cleanly(port):
    url, options = port

    async def run():
        codes = asyncio.Queue()

        async def bridge(reader, writer):
            socket = await websockets.connect(url, origin=ORIGIN, **options)
            codes.put_nowait(await carry(reader, writer, socket))

        async with await asyncio.start_server(bridge, "127.0.0.1", 0) as server:
            await asyncio.to_thread(play, f"127.0.0.1:{server.sockets[0].getsockname()[1]}")
            assert [await codes.get(), await codes.get()] == [1000, 1000]

    asyncio.run(asyncio.wait_for(run(), WAIT))


@pytest.mark.parametrize("port", ["ws"], indirect=True)
def test_another_library_reports_why_it_was_refused(port):
    url, _ = port

    async def run():
        with pytest.raises(websockets.InvalidHandshake, match="403"):
            await websockets.connect(url, origin="https://other.example")
        async with websockets.connect(url) as socket:
            await socket.send("hello")
            assert b"binary messages" in await socket.recv()
            await socket.wait_closed()
            assert socket.close_code == 1003
            assert "binary messages" in socket.close_reason

    asyncio.run(asyncio.wait_for(run(), WAIT))


@pytest.mark.parametrize("port", ["ws"], indirect=True)
def test_clients_that_use_tcp_say_so(port):
    url, _ = port
    place = url.split("/")[2]
    for address, error, words in [
        (url, ValueError, "this client uses TCP"),
        (f"wss:{place}", ValueError, "this client uses TCP"),
        (place, ecsd.MalformedError, "speaks only WebSocket"),
    ]:
        with pytest.raises(error, match=words):
            ecsd.connect(address)
        command = [program("ecsctl"), "--server", address, "ping"]
        assert words in subprocess.run(command, capture_output=True, text=True, check=False).stderr
