"""Proxies, compression, and servers that end an exchange in unusual ways."""

import gzip
import socket
import ssl
import threading
from contextlib import ExitStack, closing, suppress
from queue import SimpleQueue
from select import select

import pytest
import trustme

from tests.support.provider import Http, Provider, text
from toolselect.errors import ToolselectError
from toolselect.running.connection import MAX_REPLY_BYTES, Abandoned, Broken, Unreachable
from toolselect.running.transport import WorkerPool

OK = b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}"
# The user `me` with the password `p@ss`.
BASIC = "Basic bWU6cEBzcw=="


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def tls(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1", "localhost").configure_cert(context)
    return context


@pytest.fixture
def serve():
    """Starts a server that hands each connection to a function and then hangs up. Returns its host and port."""

    def handle(connection, handler, tls):
        with suppress(OSError), tls.wrap_socket(connection, server_side=True) if tls else connection as channel:
            handler(channel)

    def accept(listener, handler, tls):
        with suppress(OSError):
            while True:
                threading.Thread(target=handle, args=(listener.accept()[0], handler, tls), daemon=True).start()

    def start(handler, tls=None):
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        threading.Thread(target=accept, args=(listener, handler, tls), daemon=True).start()
        return f"127.0.0.1:{listener.getsockname()[1]}"

    with ExitStack() as stack:
        yield start


def saying(reply):
    def handler(channel):
        received = b""
        while not received.endswith(b"{}"):
            received += channel.recv(1 << 16)
        channel.sendall(reply)

    return handler


def relay(channel, provider):
    with socket.create_connection(provider.server_address) as onward:
        while True:
            source = select([channel, onward], [], [])[0][0]
            data = source.recv(1 << 16)
            if not data:
                return
            (onward if source is channel else channel).sendall(data)


def tunnel_to(provider, heard, replies=(b"HTTP/1.1 200 OK\r\n\r\n",)):
    def handler(channel):
        for reply in replies:
            heard.append(channel.recv(1 << 16).decode("latin-1"))
            channel.sendall(reply)
        relay(channel, provider)

    return handler


def exchange(pool, url, content=b"{}"):
    outcomes = SimpleQueue()
    pool.grow_to(1)
    pool.send(pool.prepare("POST", f"{url}/chat/completions", {}, content), outcomes.put)
    return outcomes.get(timeout=60)


def post(origin, content=b"{}", timeout=30):
    with closing(WorkerPool(origin, timeout)) as pool:
        return exchange(pool, origin, content)


def empty(_):
    return Http(200, {})


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_tunnels_to_a_secure_host_and_alone_gets_its_password(serve, tls, monkeypatch, scheme):
    heard = []
    with Provider(empty, tls) as secure:
        proxy = serve(tunnel_to(secure, heard), tls if scheme == "https" else None)
        monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://me:p%40ss@{proxy}")
        with closing(WorkerPool(secure.url, 30)) as pool:
            assert [exchange(pool, secure.url).status for _ in range(2)] == [200, 200]
    (request,) = heard
    assert request.startswith(f"CONNECT 127.0.0.1:{secure.server_port} ")
    assert BASIC in request
    assert secure.seen[0].path == "/chat/completions"
    assert "proxy-authorization" not in secure.seen[0].headers


@pytest.mark.parametrize("is_secure", [False, True])
def test_a_socks_proxy_gets_the_hosts_name_and_its_own_password(serve, tls, monkeypatch, is_secure):
    heard = []
    wants_password, accepts_it, has_connected = b"\5\2", b"\1\0", b"\5\0\0\1" + bytes(6)
    with Provider(empty, tls if is_secure else None) as host:
        proxy = serve(tunnel_to(host, heard, [wants_password, accepts_it, has_connected]))
        monkeypatch.setenv("ALL_PROXY", f"socks5://me:p%40ss@{proxy}")
        assert post(host.url.replace("127.0.0.1", "localhost")).status == 200
    assert "p@ss" in heard[1]
    assert "localhost" in heard[2]


@pytest.mark.parametrize("is_secure", [False, True])
def test_a_proxy_forwards_to_a_plain_host(provider, tls, monkeypatch, is_secure):
    with Provider(empty, tls if is_secure else None) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url.replace("://", "://me:p%40ss@"))
        assert post(provider.url).status == 200
    (seen,) = proxy.seen
    assert seen.path == f"{provider.url}/chat/completions"
    assert seen.headers["proxy-authorization"] == BASIC
    assert seen.headers["host"] == provider.url.removeprefix("http://")


@pytest.mark.parametrize(
    ("entries", "is_direct"),
    [
        ("LOCALHOST", True),
        ("other, *", True),
        ("localhost:{port}", True),
        ("http://localhost", True),
        ("https://localhost", False),
        ("localhost:1", False),
        (".localhost", False),
        ("host,", False),
    ],
)
def test_no_proxy_names_hosts_that_are_reached_directly(provider, monkeypatch, entries, is_direct):
    provider.script = empty
    with Provider(empty) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("NO_PROXY", entries.format(port=provider.server_port))
        post(f"http://localhost:{provider.server_port}")
    assert (bool(provider.seen), bool(proxy.seen)) == (is_direct, not is_direct)


def test_a_proxy_that_refuses_or_never_finishes_has_cost_nothing(serve, provider, monkeypatch):
    def refuse(channel):
        channel.recv(1 << 16)
        channel.sendall(b"HTTP/1.1 407 Who\r\n\r\n")

    def drip(channel):
        channel.sendall(b"HTTP/1.1 200 OK\r\nx-slow: ")
        while not threading.Event().wait(0.05):
            channel.sendall(b"a")

    for handler in (refuse, drip):
        monkeypatch.setenv("HTTPS_PROXY", serve(handler))
        assert type(post(provider.url.replace("http:", "https:"), timeout=0.3)) is Unreachable


def test_a_proxy_of_an_unknown_kind_is_named_as_the_fault(provider, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", provider.url.replace("http:", "ftp:"))
    with pytest.raises(ToolselectError, match="proxy variables"):
        post(provider.url)


def test_a_password_in_the_address_is_sent_as_a_header(provider):
    provider.script = lambda _: text()
    with closing(WorkerPool(provider.url, 30)) as pool:
        exchange(pool, provider.url.replace("://", "://me:p%40ss@"), b'{"messages": [1]}')
    assert provider.seen[0].headers["authorization"] == BASIC


def test_a_compressed_reply_is_read_and_held_to_the_size_limit(provider):
    def reply_of(size):
        provider.script = lambda _: Http(200, gzip.compress(b"a" * size), {"Content-Encoding": "gzip"})
        return post(provider.url)

    assert reply_of(300_000).content == b"a" * 300_000
    assert "larger than the limit" in str(reply_of(MAX_REPLY_BYTES + 1))


def test_interim_responses_are_passed_over(serve):
    interim = b"HTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 103 Early Hints\r\nlink: x\r\n\r\n"
    response = post(f"http://{serve(saying(interim + OK))}")
    assert (response.status, response.content) == (200, b"{}")


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (b"", Broken),
        (b"no HTTP\r\n\r\n", Broken),
        (b"HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\ncontent-length: 4\r\n\r\nnone", Broken),
        (b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{}", Abandoned),
        (b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n2\r\n{}\r\n", Abandoned),
    ],
)
def test_a_reply_that_is_not_whole_is_none(serve, reply, failure):
    assert type(post(f"http://{serve(saying(reply))}")) is failure


def test_a_server_that_hangs_up_between_requests_costs_no_request(serve):
    has_hung_up = threading.Event()

    def answer_once(channel):
        saying(OK)(channel)
        channel.close()
        has_hung_up.set()

    url = f"http://{serve(answer_once)}"
    with closing(WorkerPool(url, 30)) as pool:
        assert exchange(pool, url).status == 200
        assert has_hung_up.wait(60)
        assert exchange(pool, url).status == 200


def test_a_refusal_that_comes_before_the_request_is_read_is_still_heard(serve):
    def refuse(channel):
        channel.recv(100)
        channel.sendall(b"HTTP/1.1 413 Too large\r\ncontent-length: 0\r\n\r\n")

    assert post(f"http://{serve(refuse)}", content=b" " * (32 << 20)).status == 413


def test_a_reply_that_starts_with_a_byte_order_mark_is_json(provider):
    provider.script = lambda _: Http(200, b'\xef\xbb\xbf{"a": 1}')
    assert post(provider.url).json() == {"a": 1}
