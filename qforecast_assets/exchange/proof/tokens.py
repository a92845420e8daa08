"""Reading one RFC 3161 token, and finding the root certificate that vouches for it."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import certifi
from cryptography import x509
from cryptography.hazmat import asn1
from cryptography.hazmat.primitives import hashes, serialization
from rfc3161_client import TimeStampResponse, VerificationError, VerifierBuilder, decode_timestamp_response

from qforecast_assets.common.errors import QforecastError

# OpenSSL's words for a chain that ends in no trusted root.
NO_ROOT = re.compile(r"unable to get (local )?issuer|self.signed certificate")


class UnknownRoot(ValueError):
    """The token may be sound, but none of the trusted roots vouches for its signer."""


@asn1.sequence
class SignedData:
    version: int
    algorithms: asn1.TLV
    content: asn1.TLV
    # Sets, read as lists so that any order will do.
    certificates: Annotated[list[asn1.TLV] | None, asn1.Implicit(0)]
    revocations: Annotated[list[asn1.TLV] | None, asn1.Implicit(1)]
    signers: asn1.TLV


@asn1.sequence
class ContentInfo:
    kind: x509.ObjectIdentifier
    signed: Annotated[SignedData, asn1.Explicit(0)]


@asn1.sequence
class Response:
    status: asn1.TLV
    token: ContentInfo | None


@dataclass(frozen=True)
class Attestation:
    time: str
    # The fewest of the trusted certificates under which the token verifies: a root, and any links that it lacks.
    chain: list[x509.Certificate]

    @property
    def root(self) -> str:
        root = max(self.chain, key=lambda certificate: certificate.subject == certificate.issuer)
        return f"{root.subject.rfc4514_string()} (SHA-256 {root.fingerprint(hashes.SHA256()).hex()[:16]})"

    @property
    def pem(self) -> bytes:
        return b"".join(certificate.public_bytes(serialization.Encoding.PEM) for certificate in self.chain)


def load_roots(path: Path | None) -> list[x509.Certificate]:
    """The public ones, if no file is named."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return x509.load_pem_x509_certificates((path or Path(certifi.where())).read_bytes())
    except ValueError:
        raise QforecastError(f"{path} holds no certificate in PEM form.") from None


def read_token(token: bytes) -> TimeStampResponse:
    """The library insists on sorted certificates, and DigiCert's are not. No signature covers their order."""
    try:
        sent = asn1.decode_der(Response, token)
        if sent.token and sent.token.signed.certificates:
            sent.token.signed.certificates.sort(key=asn1.encode_der)
        response = decode_timestamp_response(asn1.encode_der(sent))
    except ValueError:
        raise ValueError("it is not an RFC 3161 timestamp") from None
    if response.status != 0:
        raise ValueError(f"the request was not granted ({' '.join(response.status_string) or 'no reason given'})")
    return response


def verify_token(token: bytes, message: bytes, roots: list[x509.Certificate], nonce: int | None = None) -> Attestation:
    """Raises ValueError if it attests nothing about the message."""
    response = read_token(token)
    enclosed = [x509.load_der_x509_certificate(der) for der in response.signed_data.certificates]

    def verify_under(trusted: list[x509.Certificate]) -> None:
        VerifierBuilder(roots=trusted, nonce=nonce).build().verify_message(response, message)

    try:
        verify_under(roots)
    except VerificationError as error:
        if NO_ROOT.search(str(error)):
            links = {link.subject for link in enclosed if link.subject != link.issuer}
            ends = {link.issuer.rfc4514_string() for link in enclosed if link.issuer not in links}
            raise UnknownRoot(f"its signer's chain ends at {' or '.join(sorted(ends))}") from None
        raise ValueError(" ".join(str(error).split())[:200]) from None
    # Only to save time: there are over a hundred public roots.
    issuers = {link.issuer for link in enclosed} | {link.issuer for link in roots if link.issuer != link.subject}
    chain = [root for root in roots if root.subject in issuers] or roots
    for spare in list(chain):
        with suppress(VerificationError, ValueError):
            verify_under(fewer := [other for other in chain if other is not spare])
            chain = fewer
    return Attestation(f"{response.tst_info.gen_time:%F %T} UTC", chain)
