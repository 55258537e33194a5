"""Which account of this machine made a connection. Only Linux tells."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path

from starlette.requests import HTTPConnection

_TABLES = {4: Path("/proc/net/tcp"), 6: Path("/proc/net/tcp6")}
_READINGS = 3  # a table that changes while it is read can leave a row out


def can_tell() -> bool:
    return _TABLES[4].exists()


def account_of(request: HTTPConnection) -> int | None:
    """The user id that owns the client's socket. None if the system does not say."""
    client, server = request.scope.get("client"), request.scope.get("server")
    # A proxy connects for someone else, and uvicorn takes the client's address from X-Forwarded-For.
    if not client or not server or any(name.startswith(("x-forwarded-", "forwarded")) for name in request.headers):
        return None
    with suppress(OSError, ValueError):
        for table, ends in [*_rows(client, server)] * _READINGS:
            for row in table.read_text(encoding="ascii").splitlines():
                if ends in row:
                    uid, _, inode = row.split()[7:10]
                    if inode != "0":  # a socket that its owner has closed is listed as root's
                        return int(uid)
    return None


def _rows(client: tuple[str, int], server: tuple[str, int]) -> Iterator[tuple[Path, str]]:
    """The tables that may list the client's socket, each with the two ends as it writes them."""
    for prefix in ("",) if ":" in client[0] else ("", "::ffff:"):
        ends = [(ip_address(prefix + host), port) for host, port in (client, server)]
        if (table := _TABLES[ends[0][0].version]).exists():
            yield table, ": " + " ".join(f"{_hex(address)}:{port:04X}" for address, port in ends)


def _hex(address: IPv4Address | IPv6Address) -> str:
    return "".join(f"{word:08X}" for (word,) in struct.iter_unpack("=I", address.packed))
