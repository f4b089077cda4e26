"""Addresses that lead to no world: a member that only names a leader, and a bad leader to name."""

import contextlib
import socket
import ssl
import threading

from ecsd._protocol.message import Table
from ecsd._protocol.stencils import build_frame
from ecsd._protocol.wire import wire


class Decoy:
    """Keeps the first bytes from each client in `heard`, answers `not_leader`, and hangs up."""

    def __init__(self, leader="", tls=None, path=None):
        self.heard = []
        refusal = Table("Error", code=wire.ErrorCode.NotLeader, message="not here", leader=leader)
        self._answer = b"".join(build_frame(refusal))
        self._context = tls and ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if tls:
            self._context.load_cert_chain(*tls)
        if path:
            self._listener = socket.create_server(str(path), family=socket.AF_UNIX)
        else:
            self._listener = socket.create_server(("127.0.0.1", 0))
            self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _serve(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                with contextlib.suppress(OSError), self._secured(client) as stream:
                    self.heard.append(stream.recv(4096))
                    stream.sendall(self._answer)

    def _secured(self, client):
        return self._context.wrap_socket(client, server_side=True) if self._context else client
