"""Which addresses the `http` tool may connect to."""

import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from ...plan.errors import StepError

_CARRY_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"), ip_network("::ffff:0:0/96"))
_CLOUD_PLATFORM = ip_address("168.63.129.16")  # Azure's, which looks public


def checked_addresses(host: str, port: int, allow: Iterable[str]) -> list[str]:
    """The host's addresses. The request must go to one of these, since a second look-up may give another answer."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise StepError(f"The host {host} was not found.") from error
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    if not is_listed(host, port, allow) and not all(_is_public(ip_address(each)) for each in addresses):
        entry = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        raise StepError(f"{host} is a private address: to reach it, add {entry} to the allowed hosts in Settings.")
    return addresses


def is_listed(host: str, port: int, entries: Iterable[str]) -> bool:
    """An entry with no port covers every port."""
    listed = (urlsplit(entry if "://" in entry else f"//{entry}") for entry in entries)
    return any(each.hostname == host.removesuffix(".") and each.port in (None, port) for each in listed)


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            return _is_public(IPv4Address(int(address) & 0xFFFFFFFF))
        if address.is_site_local or address.sixtofour or address.teredo:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved or address == _CLOUD_PLATFORM)
