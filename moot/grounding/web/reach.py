"""Which hosts and addresses a thread may contact."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from moot.records import Record

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


class Reach(Record):
    web: bool = True
    """If false, only the named hosts are contacted."""
    named_hosts: tuple[str, ...] = ()
    """Hosts that the owner named, which may be private: `host`, `host:port` or a URL."""
    logins: tuple[str, ...] = ()
    """The owner's addresses. One that holds a password opens the other pages of its server."""

    def naming(self, *hosts: str) -> "Reach":
        return self.but(named_hosts=(*self.named_hosts, *hosts))

    def names(self, host: str, port: int) -> bool:
        named = {_host_and_port(entry) for entry in self.named_hosts}
        return not named.isdisjoint({(_plain(host), None), (_plain(host), port)})

    def admits(self, url: str) -> bool:
        """Whether its host is worth trying. Fetching checks the addresses as well."""
        host, port = _host_and_port(url)
        return self.web or self.names(host, port or (443 if url.startswith("https:") else 80))


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet, also when it wraps an IPv4 address."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if ip in _NAT64:
            return is_public(str(ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF)))
        if wrapped := ip.ipv4_mapped or ip.sixtofour:
            return is_public(str(wrapped))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def is_intranet(address: str) -> bool:
    """Loopback is not: that is where owners serve their copies of public manuals."""
    return not (is_public(address) or ipaddress.ip_address(address).is_loopback)


def _host_and_port(entry: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(entry if "://" in entry else f"//{entry}")
        return _plain(parts.hostname or entry), parts.port
    except ValueError:  # a bare IPv6 address
        return _plain(entry), None


def _plain(host: str) -> str:
    with suppress(UnicodeError):
        host = host.encode("idna").decode()
    return host.strip("[]").rstrip(".").lower()
