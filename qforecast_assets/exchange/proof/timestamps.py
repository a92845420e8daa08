"""RFC 3161 tokens over the ledger up to its head: an outsider's word that it existed by a given time."""

from contextlib import suppress
from pathlib import Path

from rfc3161_client import HashAlgorithm, TimestampRequestBuilder

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import write_atomically
from qforecast_assets.common.http import Service
from qforecast_assets.common.service_settings import Network
from qforecast_assets.exchange.proof.tokens import Attestation, UnknownRoot, load_roots, verify_token
from qforecast_assets.study.ledger.chain import Ledger

GET_THE_ROOT = "Get the root certificate from the authority, and give it with --ca."


def request_token(network: Network, url: str, message: bytes, ca: Path | None) -> tuple[bytes, Attestation]:
    """Only a digest is sent. A token that does not verify is an error."""
    if not url.startswith(("http://", "https://")):
        raise QforecastError(f"{url!r} is not the http(s) address of a timestamp authority.")
    roots = load_roots(ca)
    request = TimestampRequestBuilder().data(message).hash_algorithm(HashAlgorithm.SHA256).build()
    with Service("The timestamp authority", url, network, 0, "Check its address, or try again later.") as authority:
        headers = {"Content-Type": "application/timestamp-query"}
        token = authority.request(
            lambda reply: reply.read(), method="POST", content=request.as_bytes(), headers=headers
        )
    try:
        return token, verify_token(token, message, roots, request.nonce)
    except UnknownRoot as error:
        raise QforecastError(f"The authority's token does not verify: {error}, {not_among(ca)}") from None
    except ValueError as error:
        remedy = "Check the address, or use another authority."
        raise QforecastError(f"The authority's reply does not verify: {error}. {remedy}") from None


def not_among(roots: Path | None) -> str:
    return f"which is not {f'in {roots}' if roots else 'a public root'}. {GET_THE_ROOT}"


def stamp_ledger(ledger: Ledger, network: Network, url: str, ca: Path | None) -> str:
    lines = ledger.lines()
    token, attested = request_token(network, url, b"".join(lines), ca)
    path = ledger.path.parent / "timestamps" / f"{len(lines):06d}-{sha256(token)[:12]}.tsr"
    write_atomically(path.with_suffix(".pem"), attested.pem)
    write_atomically(path, token)
    keep_public_roots(ledger)
    stamped = f"The ledger's {len(lines)} entries are stamped at {attested.time}"
    return f"{stamped}, under {attested.root}: timestamps/{path.name}"


def keep_public_roots(ledger: Ledger) -> None:
    """Earlier releases stored no public root with a token, and the list of them changes."""
    for count, path in ledger.tokens():
        if not path.with_suffix(".pem").exists():
            with suppress(ValueError):
                attested = verify_token(path.read_bytes(), b"".join(ledger.lines()[:count]), load_roots(None))
                write_atomically(path.with_suffix(".pem"), attested.pem)


def verify_stamp(path: Path, message: bytes, ca: Path | None) -> str:
    """When the message existed, and on whose word. Anyone can store a root, so that one comes last, with a warning."""
    sources = {ca: "which you gave with --ca" if ca else "which is a public root in certifi's list"}
    if not ca and (kept := path.with_suffix(".pem")).exists():
        sources[kept] = "which is not a public root today. That root came with the files: check it with --ca"
    for roots, why in sources.items():
        try:
            attested = verify_token(path.read_bytes(), message, load_roots(roots))
            return f"{attested.time}, under {attested.root}, {why}"
        except UnknownRoot as error:
            problem = f"{error}, {not_among(roots)}"
    raise ValueError(problem.removesuffix("."))


def verify_stamps(ledger: Ledger, trusted: Path | None = None) -> tuple[list[str], list[str]]:
    """What each token attests, and the faults."""
    attested, faults = [], []
    for count, path in ledger.tokens():
        try:
            if count > len(lines := ledger.lines()):
                raise ValueError("the ledger is shorter than that")
            attested.append(f"Entries 1-{count} existed by {verify_stamp(path, b''.join(lines[:count]), trusted)}.")
        except ValueError as error:
            faults.append(f"The timestamp {path.name} does not hold for the ledger's first {count} entries: {error}.")
    return attested, faults
