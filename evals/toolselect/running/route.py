"""The way to a host that the environment sets: through which proxy, and trusting which certificates."""

import os
import ssl
from base64 import b64encode
from typing import cast
from urllib.parse import unquote_to_bytes
from urllib.request import getproxies

from urllib3 import HTTPConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection, ProxyConfig, port_by_scheme
from urllib3.exceptions import ProxySchemeUnknown
from urllib3.util import Url, parse_url

_SOCKS_SCHEMES = ("socks5", "socks5h")


class Route:
    """How one host is reached. It is worked out once, since reading certificates is slow."""

    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.is_forwarded = False
        """Whether a proxy reads each request, which must then name its whole address and have `proxy_headers`."""
        self.proxy_headers: dict[str, str] = {}
        self._address = parse_url(origin)
        self._tls = _host_tls() if self._address.scheme == "https" else None
        self._proxy_tls: ssl.SSLContext | None = None
        self._socks: HTTPConnectionPool | None = None
        self._proxy = proxy = _proxy_for(self._address)
        if proxy is None:
            return
        if proxy.scheme in _SOCKS_SCHEMES:
            self._socks = _socks_pool(proxy, origin, self._tls)
            return
        if proxy.scheme not in port_by_scheme:
            raise ProxySchemeUnknown(proxy.scheme)
        self.is_forwarded = self._tls is None
        if proxy.scheme == "https":
            self._proxy_tls = _proxy_tls()
        if proxy.auth:
            self.proxy_headers["proxy-authorization"] = basic_authorization(proxy.auth)

    def connector(self, timeout: float) -> HTTPConnection:
        """Its `connect` opens a socket that is ready for requests."""
        if self._socks:
            host, port = _host_and_port(self._address)
            connector = self._socks.ConnectionCls(host=host, port=port, timeout=timeout, **self._socks.conn_kw)
            return cast(HTTPConnection, connector)
        if self._proxy is None:
            return _direct(self._address, self._tls, timeout)
        if self.is_forwarded:
            return _direct(self._proxy, self._proxy_tls, timeout)
        return self._tunnel(self._proxy, timeout)

    def _tunnel(self, proxy: Url, timeout: float) -> HTTPConnection:
        config = ProxyConfig(
            ssl_context=self._proxy_tls, use_forwarding_for_https=False, assert_hostname=None, assert_fingerprint=None
        )
        host, port = _host_and_port(proxy)
        connector = HTTPSConnection(
            host, port, timeout=timeout, ssl_context=self._tls, proxy=proxy, proxy_config=config
        )
        connector.set_tunnel(self._address.netloc or "", headers=self.proxy_headers, scheme=proxy.scheme or "")
        return connector


def _direct(address: Url, tls: ssl.SSLContext | None, timeout: float) -> HTTPConnection:
    host, port = _host_and_port(address)
    if tls:
        return HTTPSConnection(host, port, timeout=timeout, ssl_context=tls)
    return HTTPConnection(host, port, timeout=timeout)


def _host_and_port(address: Url) -> tuple[str, int]:
    """An IPv6 address comes without its brackets."""
    return (address.host or "").strip("[]"), address.port or port_by_scheme[address.scheme or ""]


def basic_authorization(user_and_password: str) -> str:
    """The header's value, for what an address has before its `@`."""
    user, password = _credentials(user_and_password)
    return f"Basic {b64encode(user + b':' + password).decode()}"


def _credentials(user_and_password: str) -> tuple[bytes, bytes]:
    user, _, password = user_and_password.partition(":")
    return unquote_to_bytes(user), unquote_to_bytes(password)


def _proxy_for(address: Url) -> Url | None:
    proxies = getproxies()
    proxy = proxies.get(address.scheme or "") or proxies.get("all")
    if not proxy or any(_exempts(entry, address) for entry in proxies.get("no", "").split(",")):
        return None
    return parse_url(proxy if "://" in proxy else f"http://{proxy}")


def _exempts(entry: str, address: Url) -> bool:
    """Whether an entry of NO_PROXY names the host, or a domain that the host is in.

    urllib's `proxy_bypass` would miss `*` in a list, an entry with a scheme, and `::1`.
    """
    name = entry.strip().lower().removeprefix(f"{address.scheme}://").partition("/")[0]
    if name == "*":
        return True
    domain = "." + name.removeprefix(".")
    host, _ = _host_and_port(address)
    return bool(name) and any(
        spelling == name or spelling.endswith(domain) for spelling in (host, address.netloc or "")
    )


def _socks_pool(proxy: Url, origin: str, tls: ssl.SSLContext | None) -> HTTPConnectionPool:
    # It needs a package that few users have.
    from urllib3.contrib.socks import SOCKSProxyManager

    user, password = _credentials(proxy.auth or "")
    # With socks5h the proxy looks up the host's name, which this machine may be unable to do.
    address = proxy._replace(scheme="socks5h", auth=None).url
    manager = SOCKSProxyManager(address, username=user.decode(), password=password.decode(), ssl_context=tls)
    return manager.connection_from_url(origin)


def _host_tls() -> ssl.SSLContext:
    if file := os.environ.get("SSL_CERT_FILE"):
        return ssl.create_default_context(cafile=file)
    if folder := os.environ.get("SSL_CERT_DIR"):
        return ssl.create_default_context(capath=folder)
    return ssl.create_default_context(cafile=_public_authorities())


def _proxy_tls() -> ssl.SSLContext:
    """A company's proxy is often known only to the system's own certificates."""
    context = ssl.create_default_context()
    context.load_verify_locations(_public_authorities())
    return context


def _public_authorities() -> str:
    # Plain HTTP need not pay for this import.
    import certifi

    return certifi.where()
