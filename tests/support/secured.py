"""Elasticsearch with TLS, users and API keys, in a container."""

import hashlib
import secrets
from base64 import b64encode
from contextlib import contextmanager

import pytest
import urllib3

from rankcheck.sandbox.container import address, launch, wait_for_container
from rankcheck.sandbox.lifetime import cleanup_stack

from .certificates import write_certificates
from .engines import new_container
from .server import Server

CONFIG = "/usr/share/elasticsearch/config"


class SecuredServer(Server):
    """Its own calls are the superuser's."""

    username = "admin"
    password = "p@ss:w/rd-of-the-tests"  # with characters that a URL must escape

    def __init__(self, url, folder):
        self.ca_file, self.client_cert, self.client_key = (
            str(folder / name) for name in ("ca.crt", "client.crt", "client.key")
        )
        headers = urllib3.make_headers(basic_auth=f"{self.username}:{self.password}")
        super().__init__(url, headers, ca_certs=self.ca_file, cert_file=self.client_cert, key_file=self.client_key)

    def api_key(self, role_descriptors=None):
        """An encoded key, as ELASTICSEARCH_API_KEY takes it. With no roles it may do all that the superuser may."""
        body = {"name": "test", "role_descriptors": role_descriptors or {}}
        return self.call("POST", "_security/api_key", body)["encoded"]


def _users_file():
    salt = secrets.token_bytes(32)
    digest = hashlib.pbkdf2_hmac("sha512", SecuredServer.password.encode(), salt, 10000, 32)
    return f"{SecuredServer.username}:{{PBKDF2}}10000${b64encode(salt).decode()}${b64encode(digest).decode()}\n"


@contextmanager
def _secured(folder, client_authentication):
    write_certificates(folder)
    (folder / "users").write_text(_users_file())
    (folder / "users_roles").write_text(f"superuser:{SecuredServer.username}\n")
    container = new_container(
        {
            "xpack.security.enabled": True,
            "xpack.security.http.ssl.enabled": True,
            "xpack.security.http.ssl.key": "server.key",
            "xpack.security.http.ssl.certificate": "server.crt",
            "xpack.security.http.ssl.certificate_authorities": "ca.crt",
            "xpack.security.http.ssl.client_authentication": client_authentication,
        }
    )
    for name in ("ca.crt", "server.crt", "server.key", "users", "users_roles"):
        container.with_copy_into_container((folder / name).read_bytes(), f"{CONFIG}/{name}")
    with cleanup_stack() as cleanup:
        launch(container, cleanup)
        with SecuredServer(f"https://{address(container)}", folder) as server:
            wait_for_container(container, server.check_health)
            yield server


@pytest.fixture(scope="session")
def secured_server(tmp_path_factory):
    """`.url`, `.ca_file`, `.username`, `.password`, `.api_key(roles)`, `.client_cert` and `.client_key`."""
    with _secured(tmp_path_factory.mktemp("tls"), "optional") as server:
        yield server


@pytest.fixture(scope="module")
def mutual_tls_server(tmp_path_factory):
    """As `secured_server`, but it also requires the client certificate."""
    with _secured(tmp_path_factory.mktemp("tls"), "required") as server:
        yield server
