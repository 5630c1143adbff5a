"""The keys with which a client proves who it is."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from jwt.algorithms import ECAlgorithm, RSAAlgorithm
from jwt.utils import base64url_encode

from stats_engine import InputError

Algorithm = Literal["ES384", "RS384"]
RSA_BITS = 3072
RSA_BITS_ALLOWED = range(2048, 8192 + 1)
PUBLIC_MEMBERS = ("crv", "e", "kty", "n", "x", "y")


@dataclass(frozen=True)
class Key:
    pem: bytes = field(repr=False)
    public: dict[str, Any]
    """As a JSON Web Key."""

    @classmethod
    def generate(cls, algorithm: Algorithm, kid: str = "") -> Self:
        if algorithm == "ES384":
            return cls._of(ec.generate_private_key(ec.SECP384R1()), kid)
        return cls._of(rsa.generate_private_key(65537, RSA_BITS), kid)

    @classmethod
    def read(cls, pem: str, kid: str = "") -> Self:
        try:
            private = serialization.load_pem_private_key(pem.strip().encode(), password=None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            raise InputError(
                "The private key cannot be read. Give it in PEM form, from its BEGIN line to its"
                " END line, with no passphrase."
            ) from None
        return cls._of(private, kid)

    @classmethod
    def _of(cls, private: object, kid: str) -> Self:
        if isinstance(private, ec.EllipticCurvePrivateKey) and private.curve.name == "secp384r1":
            algorithm, jwk = "ES384", ECAlgorithm.to_jwk(private.public_key(), as_dict=True)
        elif isinstance(private, rsa.RSAPrivateKey) and private.key_size in RSA_BITS_ALLOWED:
            algorithm, jwk = "RS384", RSAAlgorithm.to_jwk(private.public_key(), as_dict=True)
        else:
            raise InputError(
                "The private key must be on the curve P-384, or be RSA of 2,048 to 8,192 bits."
            )
        bare = {member: jwk[member] for member in PUBLIC_MEMBERS if member in jwk}
        pem = private.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        return cls(pem, bare | {"alg": algorithm, "use": "sig", "kid": kid or _thumbprint(bare)})


def _thumbprint(bare: dict[str, Any]) -> str:
    """RFC 7638."""
    canonical = json.dumps(bare, separators=(",", ":"), sort_keys=True)
    return base64url_encode(hashlib.sha256(canonical.encode()).digest()).decode()
