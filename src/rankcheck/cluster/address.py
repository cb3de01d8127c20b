"""From what a user gives to node configurations. No message here repeats a URL or a secret."""

import re
import ssl
from base64 import b64encode
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from elastic_transport import NodeConfig
from elastic_transport.client_utils import parse_cloud_id

from rankcheck.errors import InputError
from rankcheck.files import StrPath

_URL = re.compile(r"(?P<scheme>https?)://(?:(?P<credentials>.*)@)?(?P<place>[^@?#\s]+)", re.IGNORECASE | re.DOTALL)


def cloud_url(cloud_id: str) -> str:
    try:
        host, port = parse_cloud_id(cloud_id.strip()).es_address or ("", 0)
    except ValueError:
        host = ""
    if not host:
        raise InputError("The cloud id cannot be decoded. Copy it again from the deployment's page.")
    return f"https://{host}:{port}"


def authorization(api_key: str | None, bearer_token: str | None, basic_auth: tuple[str, str] | None) -> str | None:
    if api_key and bearer_token:
        raise InputError("Both an API key and a bearer token are given. Keep one.")
    if api_key:
        key = _one_word(api_key, "ApiKey", "The API key", "Give its `encoded` form")
        return f"ApiKey {_base64(key) if ':' in key else key}"
    if bearer_token:
        return f"Bearer {_one_word(bearer_token, 'Bearer', 'The bearer token', 'Copy it again')}"
    return f"Basic {_base64(':'.join(basic_auth))}" if basic_auth else None


def _one_word(secret: str, scheme: str, name: str, mend: str) -> str:
    word = secret.strip().removeprefix(f"{scheme} ")
    if not re.fullmatch(r"[!-~]+", word):
        raise InputError(f"{name} holds a space, or a character that none has. {mend}.")
    return word


def _base64(text: str) -> str:
    return b64encode(text.encode(errors="surrogateescape")).decode()


def tls_options(
    verify: bool,
    ca_file: StrPath | None,
    ca_fingerprint: str | None,
    client_cert: StrPath | None,
    client_key: StrPath | None,
) -> dict[str, Any]:
    if client_key and not client_cert:
        raise InputError("A client key is given without its certificate. Add `client_cert=`.")
    if not verify:
        if ca_file or ca_fingerprint or client_cert:
            raise InputError("`verify=False` cannot be combined with an authority or a client certificate. Remove it.")
        return {"verify_certs": False, "ssl_show_warn": False}
    if ca_file and ca_fingerprint:
        raise InputError("Both `ca_file=` and `ca_fingerprint=` are given. Keep one.")
    fingerprint = ca_fingerprint and ca_fingerprint.strip().rpartition("=")[2].replace(":", "")
    if ca_fingerprint and not re.fullmatch("[0-9a-fA-F]{64}", fingerprint or ""):
        raise InputError("`ca_fingerprint=` is not a SHA-256 fingerprint. Give its 64 hexadecimal digits.")
    # Read now: at connection time, a bad file would look like a fault of the cluster.
    try:
        if ca_file:
            ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise InputError(
            f"{ca_file}: is not a readable PEM certificate ({error.strerror}). Check `ca_file=`."
        ) from None
    try:
        if client_cert:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(client_cert, client_key, password="")
    except OSError as error:
        raise InputError(
            f"{client_cert}: is not a readable PEM certificate with its unencrypted key ({error.strerror}). "
            "Check `client_cert=` and `client_key=`."
        ) from None
    files = {"ca_certs": ca_file, "client_cert": client_cert, "client_key": client_key}
    options = files | {"ssl_assert_fingerprint": fingerprint}
    return {name: str(value) for name, value in options.items() if value}


def node_configs(urls: Sequence[str], auth: str | None, tls: dict[str, Any], connections: int) -> list[NodeConfig]:
    """Credentials in a URL serve that node, ahead of `auth`."""
    configs = []
    for position, url in enumerate(urls, 1):
        try:
            found = _URL.fullmatch(url.strip())
            parts = urlsplit(f"//{found['place']}") if found else None
            if not (found and parts and parts.hostname):
                raise ValueError
            scheme = found["scheme"].lower()
            port = parts.port or (443 if scheme == "https" else 80)
        except ValueError:
            which = f"Cluster URL number {position}" if len(urls) > 1 else "The cluster's URL"
            raise InputError(f"{which} is not of the form http(s)://host:port, with an optional /path.") from None
        user, _, password = (found["credentials"] or "").partition(":")
        header = authorization(None, None, (unquote(user), unquote(password))) if found["credentials"] else auth
        config = NodeConfig(
            scheme,
            parts.hostname,
            port,
            path_prefix=parts.path.rstrip("/"),
            headers={"authorization": header} if header else {},
            connections_per_node=connections,
            **(tls if scheme == "https" else {}),
        )
        if config not in configs:
            configs.append(config)
    if not configs:
        raise InputError("No cluster URL is given. Name at least one.")
    return configs
