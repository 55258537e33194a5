"""A SOCKS5 proxy that records where each connection was meant to go, and leads all of them to one loopback port."""

import socket
import socketserver
import threading
from contextlib import suppress


class SocksProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, onward_port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.onward_port, self.hosts = onward_port, []
        self.place = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        read = self.rfile.read
        read(read(2)[1])
        self.wfile.write(b"\x05\x00")
        is_name = read(4)[3] == 3
        self.server.hosts.append(read(read(1)[0]).decode() if is_name else socket.inet_ntoa(read(4)))
        read(2)
        with socket.create_connection(("127.0.0.1", self.server.onward_port)) as onward:
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
            threading.Thread(target=_relay, args=(self.request, onward), daemon=True).start()
            _relay(onward, self.request)


def _relay(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
