"""Which proxy, if any, the requests to a model, to Tavily or to Wikipedia go through."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit

from ...plan.errors import StepError
from .network import TransientError, host_of, tls_context


def client_options(url: str) -> dict[str, Any]:
    """For a client of httpx or httpx2, which left to themselves send even loopback requests to a proxy."""
    import socksio  # noqa: F401  # named here so that an export requires it

    return {"proxy": proxy_for(url), "trust_env": False, "verify": tls_context()}


def proxy_for(url: str) -> str | None:
    """The proxy that the environment or the system names for the address."""
    from urllib.request import getproxies, proxy_bypass

    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or _is_local(parts.hostname or "", proxies.get("no", "")) or proxy_bypass(host_of(url)):
        return None
    scheme, _, place = proxy.rpartition("://")
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())  # desktops write socks://
    if scheme not in ("http", "https", "socks5", "socks5h"):
        raise StepError(f"The proxy for {host_of(url)} is of the kind {scheme}: set an HTTP or SOCKS5 proxy instead.")
    return f"{scheme}://{place}"


def unreachable(service: str, url: str, to_check: str) -> TransientError:
    if proxy := proxy_for(url):
        return TransientError(f"{service} cannot be reached through the proxy {host_of(proxy)}: check it, {to_check}.")
    return TransientError(f"{service} cannot be reached: check {to_check}.")


def _is_local(host: str, exempt: str) -> bool:
    """Whether it is this machine, or in a range such as 10.0.0.0/8 in NO_PROXY, which urllib does not read."""
    try:
        address = ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    for entry in exempt.split(","):
        with suppress(ValueError):
            if address in ip_network(entry.strip(), strict=False):
                return True
    return address.is_loopback or address.is_unspecified
