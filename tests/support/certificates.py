"""A throwaway certificate authority, with a server and a client certificate."""

import ipaddress
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

# Python 3.13 refuses an authority that does not state its key usage.
SIGNS_CERTIFICATES = x509.KeyUsage(
    digital_signature=False,
    content_commitment=False,
    key_encipherment=False,
    data_encipherment=False,
    key_agreement=False,
    key_cert_sign=True,
    crl_sign=True,
    encipher_only=False,
    decipher_only=False,
)


def write_certificates(folder, states_key_usage=True):
    """Write NAME.crt and NAME.key for `ca`, `server` and `client`. The server's is valid for 127.0.0.1 alone."""
    keys = {name: rsa.generate_private_key(65537, 2048) for name in ("ca", "server", "client")}
    extensions = {
        "ca": [x509.BasicConstraints(ca=True, path_length=None), *[SIGNS_CERTIFICATES][:states_key_usage]],
        "server": [x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])],
        "client": [],
    }
    now = datetime.now(UTC)
    for name, key in keys.items():
        builder = (
            x509.CertificateBuilder()
            .subject_name(x509.Name.from_rfc4514_string(f"CN={name}"))
            .issuer_name(x509.Name.from_rfc4514_string("CN=ca"))
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - timedelta(days=1))
            .not_valid_after(now + timedelta(days=1))
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(keys["ca"].public_key()), critical=False)
        )
        for extension in extensions[name]:
            builder = builder.add_extension(extension, critical=name == "ca")
        pem = serialization.Encoding.PEM
        (folder / f"{name}.crt").write_bytes(builder.sign(keys["ca"], hashes.SHA256()).public_bytes(pem))
        (folder / f"{name}.key").write_bytes(
            key.private_bytes(pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
        )
