"""Addresses, and byte streams to them: in clear, or under TLS."""

from __future__ import annotations

import contextlib
import ipaddress
import os
import re
import socket
import ssl
import sys
from dataclasses import dataclass

_PROBES = 3
# The most that Linux takes.
_LONGEST_PROBE_PAUSE_S = 32767
_IDLE_OPTION = "TCP_KEEPALIVE" if sys.platform == "darwin" else "TCP_KEEPIDLE"
# Windows counts a socket's timeout in milliseconds, in 31 bits.
_LONGEST_OPENING_S = 2_000_000
# A program may have given SIGPIPE its default action again.
_NO_SIGNAL = getattr(socket, "MSG_NOSIGNAL", 0)
# The most that is encrypted, or taken from the socket, at once.
_TLS_STEP_BYTES = 256 * 1024

# OpenSSL's X509_V_ERR numbers.
_WRONG_NAME = {62, 64}
_OUT_OF_DATE = {9, 10}
_UNKNOWN_AUTHORITY = {2, 7, 18, 19, 20, 21}


@dataclass(frozen=True)
class Address:
    """`place` is a path, or a host and a port."""

    text: str
    place: str | tuple[str, int]
    tls: ssl.SSLContext | None = None
    # The name that the certificate must have.
    tls_name: str = ""
    # TLS is expected, though the address does not say so.
    loopback_only: bool = False


def host_and_port(text: str) -> tuple[bool, tuple[str, int]] | None:
    """Before them comes whether the address has `tls:`."""
    match = re.fullmatch(r"(tls:)?(?:\[([^\]]+)\]|([^:\[\]]+)):([0-9]{1,5})", text.strip())
    if not match or not 0 < int(match[4]) < 65536 or text.startswith("unix:"):
        return None
    return bool(match[1]), (match[2] or match[3], int(match[4]))


def to_address(text: str, tls_ca: str | None, tls_insecure: bool) -> Address:
    place: str | tuple[str, int]
    if text.startswith("unix:") and text != "unix:":
        place = text.removeprefix("unix:")
    elif parsed := host_and_port(text):
        has_tls, place = parsed
        if has_tls:
            return Address(text, place, _trust(tls_ca, tls_insecure), place[0])
    elif re.match(r"wss?:(?![0-9]+$)", text):
        raise ValueError(
            f"{text!r} is a WebSocket address, and this client uses TCP; "
            "give one at which ecsd listens as HOST:PORT, tls:HOST:PORT or unix:PATH"
        )
    else:
        raise ValueError(f"{text!r} is not HOST:PORT, [IPV6]:PORT, tls:HOST:PORT or unix:PATH")
    if tls_ca or tls_insecure:
        raise ValueError(
            f"an option for TLS is given, but {text!r} would be reached in clear; "
            "write tls:HOST:PORT, or leave the option out"
        )
    return Address(text, place, loopback_only=bool(os.environ.get("ECSD_TLS_CA")))


def _trust(given: str | None, insecure: bool) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = max(context.minimum_version, ssl.TLSVersion.TLSv1_2)
    context.options |= ssl.OP_NO_RENEGOTIATION
    # The file may then hold the server's own certificate, whoever signed it.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if insecure:
        if given:
            raise ValueError("tls_ca is given, but tls_insecure would not use it; keep one")
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    elif file := given or os.environ.get("ECSD_TLS_CA"):
        try:
            context.load_verify_locations(file)
        except OSError as error:
            source = "tls_ca" if given else "ECSD_TLS_CA"
            message = f"cannot read PEM certificates from {file!r} in {source}: {error.strerror}"
            raise ValueError(message) from error
    else:
        context.load_default_certs()
    return context


def open_socket(address: Address, opening: float | None, timeout: float | None) -> PlainSocket:
    """Under TLS it returns only once the server has been verified, which may take `opening`."""
    with contextlib.ExitStack() as cleanup:
        patience = opening and min(opening, _LONGEST_OPENING_S)
        if isinstance(address.place, str):
            raw = cleanup.enter_context(_unix_socket(address.place))
            raw.settimeout(patience)
            raw.connect(address.place)
        else:
            raw = cleanup.enter_context(socket.create_connection(address.place, patience))
            if address.loopback_only:
                _need_loopback(raw, *address.place)
            raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            _keep_alive(raw, timeout)
        opened = TlsSocket(raw, address.tls, address.tls_name) if address.tls else PlainSocket(raw)
        raw.setblocking(False)
        cleanup.pop_all()
    return opened


def _unix_socket(path: str) -> socket.socket:
    if sys.platform == "win32":
        raise ValueError(
            f"'unix:{path}' is a Unix socket, which Python lacks on Windows; "
            "give HOST:PORT or tls:HOST:PORT"
        )
    return socket.socket(socket.AF_UNIX)


def _need_loopback(raw: socket.socket, host: str, port: int) -> None:
    """Goes by where the socket has led, since a name may resolve anew at any time."""
    peer = ipaddress.ip_address(raw.getpeername()[0])
    if not (getattr(peer, "ipv4_mapped", None) or peer).is_loopback:
        text = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        raise ValueError(
            "ECSD_TLS_CA is set, but this address is beyond loopback and has no TLS, so nothing "
            f"was sent; write tls:{text}, or unset ECSD_TLS_CA to talk in clear"
        )


def _keep_alive(raw: socket.socket, timeout: float | None) -> None:
    """A watcher only reads, so without probes it would never notice a host that has vanished."""
    raw.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    if timeout is not None:
        # The silence and the unanswered probes after it add up to `timeout`.
        step = int(min(max(timeout / (1 + _PROBES), 1), _LONGEST_PROBE_PAUSE_S))
        options = {_IDLE_OPTION: step, "TCP_KEEPINTVL": step, "TCP_KEEPCNT": _PROBES}
        for name, value in options.items():
            # Windows before 2017 lacks them, and Wine refuses them.
            with contextlib.suppress(AttributeError, OSError):
                raw.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


class PlainSocket:
    """Never waits: it raises `BlockingIOError`, and then polling it means something."""

    def __init__(self, raw: socket.socket) -> None:
        self._raw = raw

    def fileno(self) -> int:
        return self._raw.fileno()

    def close(self) -> None:
        self._raw.close()

    def shut_down(self) -> None:
        with contextlib.suppress(OSError):
            self._raw.shutdown(socket.SHUT_RDWR)

    def send(self, data: bytes | memoryview) -> int:
        """What it does not count must be given to it again."""
        return self._raw.send(data, _NO_SIGNAL)

    def receive(self, room: memoryview) -> int:
        """0 is the end of the stream. If room is left over, polling means something too."""
        return self._raw.recv_into(room)


class TlsSocket(PlainSocket):
    """Moves the records itself, since `ssl.SSLSocket` can raise SIGPIPE."""

    def __init__(self, raw: socket.socket, context: ssl.SSLContext, host: str) -> None:
        super().__init__(raw)
        self._process = os.getpid()
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        # An absolute name resolves with its last dot, and no certificate has that.
        name = host.removesuffix(".")
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=name)
        self._arrived = memoryview(bytearray(_TLS_STEP_BYTES))
        # Records on their way, and how many of the caller's bytes they hold.
        self._unsent = memoryview(b"")
        self._taken = 0
        try:
            self._shake_hands()
        except TimeoutError:
            raise TimeoutError("the TLS handshake was not finished in time") from None
        except OSError as error:
            raise ConnectionError(_explain_handshake(error, name)) from error

    def close(self) -> None:
        # After a fork, saying goodbye would end the parent's connection.
        if self._process == os.getpid() and not self._unsent:
            with contextlib.suppress(OSError):
                self._tls.unwrap()
            with contextlib.suppress(OSError):
                super().send(memoryview(self._outgoing.read()))
        super().close()

    def send(self, data: bytes | memoryview) -> int:
        if not self._unsent:
            self._taken = 0
            while self._taken < min(len(data), _TLS_STEP_BYTES):
                self._taken += self._tls.write(data[self._taken : _TLS_STEP_BYTES])
            self._unsent = memoryview(self._outgoing.read())
        self._unsent = self._unsent[super().send(self._unsent) :]
        return 0 if self._unsent else self._taken

    def receive(self, room: memoryview) -> int:
        while not (count := self._decrypt(room)):
            if count == 0 or not self._fetch():
                return 0
        return count

    def _decrypt(self, space: memoryview) -> int | None:
        """None if no whole record has come, and 0 at the end of the stream."""
        filled = 0
        try:
            while filled < len(space):
                # Given a buffer, it returns a count.
                count: int = self._tls.read(len(space) - filled, space[filled:])  # type: ignore[assignment,arg-type]
                if not count:
                    break
                filled += count
        except ssl.SSLWantReadError:
            return filled or None
        return filled

    def _fetch(self) -> int:
        return self._incoming.write(self._arrived[: self._raw.recv_into(self._arrived)])

    def _shake_hands(self) -> None:
        while True:
            try:
                self._tls.do_handshake()
                return
            except ssl.SSLWantReadError:
                pass
            finally:
                # After a failure this tells the server why.
                with contextlib.suppress(ConnectionError):
                    self._raw.sendall(self._outgoing.read(), _NO_SIGNAL)
            if not self._fetch():
                raise ConnectionResetError("the server closed the connection")


def _explain_handshake(error: OSError, host: str) -> str:
    if not isinstance(error, ssl.SSLCertVerificationError):
        reason = str(getattr(error, "reason", None) or error)
        if "ALERT" in reason or reason == "UNSUPPORTED_PROTOCOL":
            return f"no TLS 1.2 or later could be agreed: {reason}"
        return (
            f"the TLS handshake failed ({reason}); "
            "if the server listens there without TLS, leave out tls:"
        )
    if error.verify_code in _WRONG_NAME:
        return (
            f"its certificate is not for {host!r}; connect by a name that the certificate lists, "
            "or add this one to its subjectAltName"
        )
    if error.verify_code in _OUT_OF_DATE:
        return (
            f"its certificate is out of date ({error.verify_message}); "
            "renew it, or correct this machine's clock"
        )
    if error.verify_code in _UNKNOWN_AUTHORITY:
        return (
            f"its certificate is not from a trusted authority ({error.verify_message}); "
            "give the authority's certificate as tls_ca, or in ECSD_TLS_CA"
        )
    return f"its certificate is not valid: {error.verify_message}"
