import contextlib
import fcntl
import pickle
import signal
import socket
import ssl
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ecsd
from daemons import ROOT, WAIT, in_child, program

TOKEN = "the-token-that-writes"
READ_TOKEN = "the-token-that-only-reads"


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(path)


def refusal(kind, *address, **options):
    """The message, once it is known that nothing that leads to it shows a token."""
    with pytest.raises(kind) as caught:
        ecsd.connect(*address, **options)
    shown = "".join(traceback.format_exception(caught.value)) + repr(caught.value.__context__)
    assert "the-token-that" not in shown
    return str(caught.value)


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """A folder with two authorities, and servers' certificates from the first."""
    folder = tmp_path_factory.mktemp("certificates")

    def openssl(line):
        subprocess.run(["openssl", *line.split()], cwd=folder, check=True, capture_output=True)

    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for name in ("authority", "stranger"):
        openssl(f"req -x509 {key} -subj /CN={name} -keyout {name}.key -out {name}.pem")
    for name, hosts, days in [
        ("good", "DNS:localhost,IP:127.0.0.1", 1),
        ("elsewhere", "DNS:elsewhere.invalid", 1),
        ("expired", "DNS:localhost,IP:127.0.0.1", 0),
    ]:
        write(folder / "hosts", f"subjectAltName={hosts}")
        openssl(f"req {key} -subj /CN={name} -keyout {name}.key -out request")
        signed = f"-CA authority.pem -CAkey authority.key -set_serial 2 -days {days}"
        openssl(f"x509 -req -in request {signed} -extfile hosts -out {name}.pem")
    return folder


@pytest.fixture
def start_tls(start, certificates, tmp_path):
    def start_tls(name="good"):
        flags = ["--data", tmp_path / name]
        flags += ["--token-file", write(tmp_path / "token", TOKEN)]
        flags += ["--tls-cert", certificates / f"{name}.pem"]
        flags += ["--tls-key", certificates / f"{name}.key"]
        return start(*flags, listen="tls:127.0.0.1:0")

    return start_tls


def test_a_token_comes_from_the_argument_a_variable_or_a_file(
    start, connect, tmp_path, monkeypatch
):
    tokens = ["--token-file", write(tmp_path / "token", f"\ufeff {TOKEN}\r\n")]
    tokens += ["--read-token-file", write(tmp_path / "read", READ_TOKEN)]
    daemon = start("--memory", *tokens)
    assert "ECSD_TOKEN" in refusal(ecsd.AccessDeniedError, daemon.address)
    refusal(ecsd.AccessDeniedError, daemon.address, token=TOKEN + "!")

    monkeypatch.setenv("ECSD_TOKEN_FILE", str(tmp_path / "token"))
    writer, reader = connect(daemon), connect(daemon, token=READ_TOKEN + "\n")
    writer.spawn()
    assert (writer.read_only, reader.read_only, reader.count()) == (False, True, 1)
    with pytest.raises(ecsd.ReadOnlyError):
        reader.spawn()
    with reader.follow_log() as log:
        assert log.poll(30)
    assert TOKEN not in repr([writer, vars(writer._session)])

    monkeypatch.setenv("ECSD_TOKEN", READ_TOKEN)
    assert "keep one" in refusal(ValueError, daemon.address)
    monkeypatch.setenv("ECSD_TOKEN_FILE", "")
    assert connect(daemon).read_only


def test_a_token_that_cannot_be_one_is_refused_before_connecting(tmp_path, monkeypatch):
    nobody = f"unix:{tmp_path}/nobody"
    for content, reason in [
        ("", "from 16 to 1024"),
        (TOKEN * 50, "from 16 to 1024"),
        (f"{TOKEN}\n{TOKEN}", "one line"),
        (TOKEN.encode() + b"\xff", "ASCII"),
        (TOKEN.encode("utf-16"), "UTF-8"),
        (TOKEN + " " * 70_000, "larger than 64 KiB"),
    ]:
        monkeypatch.setenv("ECSD_TOKEN_FILE", write(tmp_path / "token", content))
        assert reason in refusal(ValueError, nobody)
    monkeypatch.setenv("ECSD_TOKEN_FILE", str(tmp_path / "absent"))
    assert "cannot read the token file" in refusal(ValueError, nobody)
    assert "takes a str" in refusal(TypeError, nobody, token=TOKEN.encode())


def test_a_client_comes_back_with_its_token_and_stops_when_that_is_refused(
    start_tls, connect, certificates, tmp_path
):
    daemon = start_tls()
    # A client that went on trying would outlast the tests.
    options = {"token": TOKEN, "tls_ca": certificates / "authority.pem", "reconnect_timeout": 3600}
    reader, writer = connect(daemon, **options), connect(daemon, **options)
    daemon.restart(gently=True)
    writer.spawn()
    assert reader.count() == 1

    write(tmp_path / "token", READ_TOKEN)
    daemon.restart(gently=True)
    for call, kind in [
        (reader.count, ecsd.AccessDeniedError),
        (writer.spawn, ecsd.OutcomeUnknownError),
        (writer.spawn, ecsd.AccessDeniedError),
    ]:
        with pytest.raises(kind):
            call()


def test_tls_carries_large_requests_replies_and_updates(
    start_tls, connect, certificates, monkeypatch
):
    monkeypatch.setenv("ECSD_TOKEN", TOKEN)
    monkeypatch.setenv("ECSD_TLS_CA", str(certificates / "authority.pem"))
    daemon = start_tls()
    daemon.ctl("define", ROOT / "samples/game.fbs")
    world, numbers = connect(daemon, timeout=30), np.arange(400_000)
    with world.watch("Position") as watch:
        assert len(watch.poll(30).added) == 0
        handles = world.spawn_many(len(numbers), Position={"x": numbers})
        # The update is on its way while this is sent.
        world.set(handles, Velocity={"x": numbers, "y": 0, "z": 0})
        assert len(watch.poll(30).added) == len(numbers)
    rows = world.get_many(handles, "Position", "Velocity")
    assert (rows["Position"]["x"] == numbers).all()
    assert (rows["Velocity"]["x"] == numbers).all()


def test_a_server_that_fails_verification_is_refused_with_the_reason(
    start, start_tls, connect, certificates, monkeypatch
):
    monkeypatch.setenv("ECSD_TOKEN", TOKEN)
    authority, stranger = certificates / "authority.pem", certificates / "stranger.pem"
    good, elsewhere = start_tls(), start_tls("elsewhere")
    plain = start("--memory", listen="127.0.0.1:0")
    for address, trusted, reason in [
        (good.address, None, "trusted authority"),
        (good.address, stranger, "trusted authority"),
        (elsewhere.address, authority, "not for '127.0.0.1'"),
        (elsewhere.address.replace("127.0.0.1", "localhost"), authority, "not for 'localhost'"),
        (start_tls("expired").address, authority, "out of date"),
        ("tls:" + plain.address, authority, "leave out tls:"),
    ]:
        assert reason in refusal(ecsd.ConnectionLostError, address, tls_ca=trusted)
    assert "tls:" in refusal(ecsd.Error, good.address.removeprefix("tls:"))
    for address, options, reason in [
        (plain.address, {"tls_ca": authority}, "in clear"),
        (plain.address, {"tls_insecure": True}, "in clear"),
        (good.address, {"tls_ca": authority, "tls_insecure": True}, "keep one"),
        (good.address, {"tls_ca": certificates / "absent"}, "No such file"),
        (good.address, {"tls_ca": certificates / "good.key"}, "PEM certificates"),
    ]:
        assert reason in refusal(ValueError, address, **options)
    assert "takes a bool" in refusal(TypeError, good.address, tls_insecure="false")

    monkeypatch.setenv("ECSD_TLS_CA", str(stranger))
    connect(plain).ping()
    connect(elsewhere, tls_insecure=True).ping()
    connect(good, tls_ca=certificates / "good.pem").ping()


@pytest.mark.parametrize("client", ["python", "ecsctl"])
@pytest.mark.parametrize("trusted", ["authority", "stranger"])
def test_a_server_learns_the_name_first_and_the_token_only_if_it_is_trusted(
    client, trusted, certificates, cleanup, monkeypatch
):
    monkeypatch.setenv("ECSD_TOKEN", TOKEN)
    monkeypatch.setenv("ECSD_TLS_CA", str(certificates / f"{trusted}.pem"))
    context, names = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    context.load_cert_chain(certificates / "good.pem", certificates / "good.key")
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.sni_callback = lambda _socket, name, _context: names.append(name)
    listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    listener.settimeout(30)

    def hear():
        raw, _ = listener.accept()
        with contextlib.suppress(OSError), context.wrap_socket(raw, server_side=True) as peer:
            return peer.recv(4096)
        return b""

    heard = cleanup.enter_context(ThreadPoolExecutor()).submit(hear)
    address = f"tls:localhost:{listener.getsockname()[1]}"
    if client == "python":
        refusal(ecsd.ConnectionLostError, address)
    else:
        subprocess.run([program("ecsctl"), "--server", address, "ping"], check=False)
    assert (TOKEN.encode() in heard.result()) == (trusted == "authority")
    assert names == ["localhost"]


@pytest.fixture
def own_address():
    """One of this machine's that is not loopback."""
    get_interface_address = 0x8915
    with socket.socket() as asker:
        for _, name in socket.if_nameindex():
            with contextlib.suppress(OSError):
                answer = fcntl.ioctl(asker, get_interface_address, name.encode().ljust(40, b"\0"))
                if answer[20] != 127:
                    return socket.inet_ntoa(answer[20:24])
    pytest.skip("this machine has only loopback")


def test_a_client_that_expects_tls_sends_nothing_in_clear_beyond_loopback(
    own_address, certificates, cleanup, monkeypatch
):
    monkeypatch.setenv("ECSD_TOKEN", TOKEN)
    monkeypatch.setenv("ECSD_TLS_CA", str(certificates / "authority.pem"))
    listener = cleanup.enter_context(socket.create_server((own_address, 0)))
    listener.settimeout(WAIT)
    port, resolve = listener.getsockname()[1], socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: resolve(own_address, *rest))
    for host in own_address, "localhost":
        assert f"write tls:{host}:{port}" in refusal(ValueError, f"{host}:{port}", timeout=5)
        with listener.accept()[0] as peer:
            assert peer.recv(4096) == b""


def test_a_client_that_expects_tls_still_reaches_this_machine(start, certificates, monkeypatch):
    monkeypatch.setenv("ECSD_TLS_CA", str(certificates / "authority.pem"))
    port = start("--memory", listen="127.0.0.1:0").address.rpartition(":")[2]
    for address in start("--memory").address, f"127.0.0.1:{port}", f"localhost:{port}":
        with ecsd.connect(address) as world:
            assert world.count() == 0


def test_other_processes_get_tls_of_their_own_and_no_token_from_the_environment(
    start_tls, connect, certificates, monkeypatch
):
    daemon, trusted = start_tls(), certificates / "authority.pem"
    stored = pickle.dumps(connect(daemon, token=TOKEN, tls_ca=trusted))
    with pickle.loads(stored) as other:
        other.spawn()
    monkeypatch.setenv("ECSD_TOKEN", TOKEN)
    world = connect(daemon, tls_ca=trusted)
    assert TOKEN.encode() not in pickle.dumps(world)
    with pickle.loads(pickle.dumps(world)) as other:
        other.spawn()
    connection = world._session.connection
    in_child(world.spawn)
    assert (world.count(), world._session.connection) == (3, connection)


def test_a_silent_handshake_times_out(cleanup):
    listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    address = f"tls:127.0.0.1:{listener.getsockname()[1]}"
    assert "handshake" in refusal(ecsd.ConnectionLostError, address, tls_insecure=True, timeout=0.2)


def test_a_server_that_has_gone_raises_no_signal(start_tls):
    daemon = start_tls()
    script = f"""
import signal, sys, numpy, ecsd
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
world = ecsd.connect({daemon.address!r}, token={TOKEN!r}, tls_insecure=True, reconnect_timeout=0)
input("connected\\n")
try:
    world.expect(numpy.zeros(2_000_000, ecsd.HANDLE))
except ecsd.ConnectionLostError:
    sys.exit(7)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-B", "-c", script]
    with subprocess.Popen(command, cwd=ROOT / "client/python", **pipes) as client:
        client.stdout.readline()
        daemon.process.send_signal(signal.SIGKILL)
        daemon.process.wait()
        client.communicate(b"\n")
    assert client.returncode == 7
