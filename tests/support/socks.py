"""A SOCKS5 proxy on loopback, which leads only to one port there."""

import select
import socket
import threading
from contextlib import contextmanager
from socketserver import BaseRequestHandler, ThreadingTCPServer


@contextmanager
def socks_proxy(port):
    """Yield the proxy's address, and a list that gains an item for each connection."""
    connections = []

    class Handler(BaseRequestHandler):
        def handle(self):
            self.request.recv(1024)
            self.request.sendall(b"\5\0")  # No authentication.
            connections.append(self.request.recv(1024))
            self.request.sendall(b"\5\0\0\1" + bytes(6))  # Connected.
            with socket.create_connection(("127.0.0.1", port)) as target:
                other = {target: self.request, self.request: target}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}", connections
        server.shutdown()
