"""RFC 3161 tokens over the ledger up to its head: an outsider's word that it existed by a given time."""

import warnings
from pathlib import Path

import certifi
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from rfc3161_client import (
    HashAlgorithm,
    TimestampRequestBuilder,
    VerificationError,
    VerifierBuilder,
    decode_timestamp_response,
)

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import write_atomically
from qforecast_assets.common.http import Service
from qforecast_assets.common.service_settings import Network
from qforecast_assets.study.ledger.chain import Ledger


def load_roots(path: Path | None) -> list[x509.Certificate]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return x509.load_pem_x509_certificates((path or Path(certifi.where())).read_bytes())
    except ValueError:
        raise QforecastError(f"{path} holds no certificate in PEM form.") from None


def verify_token(token: bytes, message: bytes, roots: Path | None, nonce: int | None = None) -> str:
    """Returns the time that it attests. Raises ValueError if it attests nothing about the message."""
    try:
        response = decode_timestamp_response(token)
        if response.status != 0:
            raise ValueError(f"the request was not granted: {' '.join(response.status_string)}")
        VerifierBuilder(roots=load_roots(roots), nonce=nonce).build().verify_message(response, message)
    except VerificationError as error:
        raise ValueError(" ".join(str(error).split())[:200]) from None
    return f"{response.tst_info.gen_time:%F %T} UTC"


def stamp_ledger(ledger: Ledger, network: Network, url: str, roots: Path | None) -> str:
    """Only a digest is sent. The token is kept only if it verifies."""
    if not url.startswith(("http://", "https://")):
        raise QforecastError(f"{url!r} is not the http(s) address of a timestamp authority.")
    load_roots(roots)
    lines = ledger.lines()
    request = TimestampRequestBuilder().data(b"".join(lines)).hash_algorithm(HashAlgorithm.SHA256).build()
    with Service("The timestamp authority", url, network, 0, "Check its address.") as authority:
        headers = {"Content-Type": "application/timestamp-query"}
        token = authority.request(
            lambda reply: reply.read(), method="POST", content=request.as_bytes(), headers=headers
        )
    try:
        time = verify_token(token, b"".join(lines), roots, request.nonce)
    except ValueError as error:
        raise QforecastError(
            f"The authority's token does not verify ({error}).\n"
            "Give its root certificate with --ca, or use another authority."
        ) from None
    path = ledger.path.parent / "timestamps" / f"{len(lines):06d}-{sha256(token)[:12]}.tsr"
    if roots:
        write_atomically(path.with_suffix(".pem"), roots.read_bytes())
    write_atomically(path, token)
    return f"The ledger's {len(lines)} entries are stamped at {time}: timestamps/{path.name}"


def verify_stamps(ledger: Ledger, trusted: Path | None = None) -> tuple[list[str], list[str]]:
    """What each token attests, and the faults."""
    attested, faults = [], []
    for count, path in ledger.tokens():
        kept = path.with_suffix(".pem")
        roots = trusted or (kept if kept.exists() else None)
        try:
            time = verify_token(path.read_bytes(), b"".join(ledger.lines()[:count]), roots)
            if count > len(ledger.lines()):
                raise ValueError("the ledger is shorter than that")
        except ValueError as error:
            faults.append(f"The timestamp {path.name} does not hold for the ledger's first {count} entries: {error}.")
            continue
        attested.append(f"Entries 1-{count} existed by {time}, {whose_word(roots, roots == trusted)}.")
    return attested, faults


def whose_word(roots: Path | None, chosen: bool) -> str:
    if roots is None:
        return "under a public root certificate"
    root = load_roots(roots)[0]
    named = f"under {root.subject.rfc4514_string()} (SHA-256 {root.fingerprint(hashes.SHA256()).hex()[:16]})"
    return named if chosen else f"{named}. That root came with the files: check it with --ca"
