"""A company's gateway: headers, proxies, a private authority and client certificates."""

import base64
import gzip
import socket
import socketserver
import ssl
import threading
from contextlib import suppress

import pytest
import trustme

from protorun import CallError
from support.calling import build, call
from support.services import Response, Service, openai


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def trusting(authority, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "home" / "ca.pem")
    return {"ca_file": "~/ca.pem"}


def secure_service(authority, *, wants_certificate=False):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    if wants_certificate:
        authority.configure_trust(context)
        context.verify_mode = ssl.CERT_REQUIRED
    return Service(context)


def test_headers_come_from_the_configuration_and_from_variables(service, monkeypatch):
    monkeypatch.setenv("GATE_KEY", "dummy-gate-key")
    monkeypatch.setenv("GATE_TOKEN", "Token dummy-gate-token")
    runtime = build(
        "openai",
        base_url=f"{service.url}/v1?key=dummy-query-key",
        api_key_env="GATE_KEY",
        api_key_header="X-Gate-Key",
        headers={"X-Team": "architecture", "X-Secret": "dummy-written-secret"},
        headers_env={"Authorization": "GATE_TOKEN"},
    )
    call(runtime)
    sent = service.seen[0].headers
    assert (sent["x-gate-key"], sent["x-team"]) == ("dummy-gate-key", "architecture")
    assert sent["authorization"] == "Token dummy-gate-token"
    hidden = {"dummy-gate-key", "dummy-gate-token", "dummy-written-secret", "dummy-query-key"}
    assert hidden <= set(runtime.secrets) and "architecture" not in runtime.secrets
    assert "dummy" not in runtime.describe()


def test_a_private_authority_is_trusted_only_when_named(authority, trusting, monkeypatch, tmp_path):
    with secure_service(authority) as service:
        with pytest.raises(CallError, match="not trusted") as caught:
            call(build("openai", base_url=service.url))
        assert not caught.value.retryable and "ca_file" in caught.value.hint
        assert not service.seen
        assert call(build("openai", base_url=service.url, **trusting)).text == "Fine."
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "home" / "ca.pem"))
        assert call(build("openai", base_url=service.url)).text == "Fine."


def test_a_client_certificate_is_presented(authority, trusting, tmp_path):
    client = authority.issue_cert("client.example")
    client.cert_chain_pems[0].write_to_path(tmp_path / "client.pem")
    client.private_key_pem.write_to_path(tmp_path / "client.key")
    files = {
        "client_cert": str(tmp_path / "client.pem"),
        "client_key": str(tmp_path / "client.key"),
    }
    with secure_service(authority, wants_certificate=True) as service:
        with pytest.raises(CallError):
            call(build("openai", base_url=service.url, **trusting))
        assert not service.seen
        assert call(build("openai", base_url=service.url, **trusting, **files)).text == "Fine."


def test_a_configured_proxy_carries_the_call_with_its_password(service):
    with Service() as proxy:
        address = proxy.url.replace("://", "://me:dummy-password@")
        runtime = build("openai", base_url=service.url, proxy=address)
        call(runtime)
    [seen] = proxy.seen
    assert seen.path == f"{service.url}/chat/completions" and not service.seen
    assert base64.b64decode(seen.headers["proxy-authorization"][6:]) == b"me:dummy-password"
    assert "dummy-password" in runtime.secrets


def test_the_environments_proxy_is_used_except_for_this_machine(service, monkeypatch):
    with Service() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        call(build("openai", base_url=service.url))
        # The proxy answers by itself, so the name is never looked up.
        call(build("openai", base_url="http://gateway.invalid/v1"))
    assert [seen.path for seen in proxy.seen] == ["http://gateway.invalid/v1/chat/completions"]
    assert len(service.seen) == 1


@pytest.mark.parametrize(
    ("no_proxy", "is_used"),
    [
        ("", True),
        ("other.invalid", True),
        ("*", False),
        ("a.example, .invalid", False),
        ("localhost, * ", False),
        ("https://gateway.invalid", False),
        ("http://gateway.invalid", True),
        ("gateway.invalid:443", False),
        ("gateway.invalid:8443", True),
    ],
)
def test_no_proxy_is_obeyed(monkeypatch, no_proxy, is_used):
    monkeypatch.setenv("ALL_PROXY", "me:dummy-password@127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    runtime = build("openai", base_url="https://gateway.invalid/v1")
    assert ("dummy-password" in runtime.secrets) == is_used


def test_a_login_in_the_address_is_sent_and_kept_secret(service):
    runtime = build("openai", base_url=service.url.replace("://", "://me:dummy%40word@"))
    call(runtime)
    login = base64.b64encode(b"me:dummy@word").decode()
    assert service.seen[0].headers["authorization"] == f"Basic {login}"
    assert {login, "dummy@word"} <= set(runtime.secrets)


def test_a_stream_that_a_gateway_compressed_is_read(service):
    packed = gzip.compress("".join(openai("Fine.").pieces).encode())
    service.send(Response([packed[:20], packed[20:]], headers={"Content-Encoding": "gzip"}))
    assert call(build("openai", base_url=service.url)).text == "Fine."


def test_https_is_tunnelled_through_a_proxy(authority, trusting):
    asked = []

    def relay(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    class Tunnel(socketserver.StreamRequestHandler):
        def handle(self):
            asked.append(b"".join(iter(self.rfile.readline, b"\r\n")).decode())
            with socket.create_connection(service.server_address) as onward:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                threading.Thread(target=relay, args=(onward, self.request), daemon=True).start()
                relay(self.request, onward)

    with (
        secure_service(authority) as service,
        socketserver.TCPServer(("127.0.0.1", 0), Tunnel) as proxy,
    ):
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        through = f"http://127.0.0.1:{proxy.server_address[1]}"
        reply = call(build("openai", base_url=service.url, proxy=through, **trusting))
    assert reply.text == "Fine."
    assert asked[0].startswith(f"CONNECT 127.0.0.1:{service.server_port} ")
