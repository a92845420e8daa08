from pathlib import Path

import certifi
import pytest
from rfc3161_client import decode_timestamp_response

from qforecast_tests.helpers import new_study, qf, refusal
from qforecast_tests.standins.authority import CONFIG, Authority


@pytest.fixture
def authority(tmp_path):
    with Authority(tmp_path / "authority") as server:
        yield server


@pytest.fixture
def study(tmp_path):
    return new_study(tmp_path / "study")


def joined(target, *files):
    target.write_bytes(b"".join(Path(file).read_bytes() for file in files))
    return target


def make_public(monkeypatch, authority):
    roots = joined(authority.folder / "public.pem", certifi.where(), authority.root)
    monkeypatch.setattr(certifi, "where", lambda: str(roots))


def test_a_token_with_unsorted_certificates_is_kept_as_it_came(study, authority):
    qf(study, "timestamp", authority.url, "--ca", authority.root)
    (token,) = study.glob("timestamps/*.tsr")
    with pytest.raises(ValueError, match="InvalidSetOrdering"):
        decode_timestamp_response(token.read_bytes())
    assert "which you gave with --ca" in qf(study, "verify", "--ca", authority.root)
    token.write_bytes(token.read_bytes()[:-1] + bytes([token.read_bytes()[-1] ^ 1]))
    message = refusal(study, "verify")
    assert "does not hold" in message and "--ca" not in message


def test_a_token_outlives_its_roots_place_in_the_public_list(study, authority, monkeypatch):
    with monkeypatch.context() as then:
        make_public(then, authority)
        qf(study, "timestamp", authority.url)
        assert "which is a public root" in qf(study, "verify")
        # As an earlier release left it. The next stamp mends that.
        next(study.glob("timestamps/*.pem")).unlink()
        qf(study, "timestamp", authority.url)
    assert [path.read_bytes() for path in study.glob("timestamps/*.pem")] == [authority.root.read_bytes()] * 2
    shown = qf(study, "verify")
    assert "CN=Stand-in-root" in shown and "not a public root today" in shown
    next(study.glob("timestamps/*.pem")).unlink()
    assert "ends at CN=Stand-in-root, which is not a public root. Get the root" in refusal(study, "verify")


def test_the_root_that_is_named_is_the_one_that_verified(study, tmp_path):
    with Authority(tmp_path / "sparing", encloses=()) as authority:
        many = joined(tmp_path / "many.pem", certifi.where(), authority.folder / "middle.pem", authority.root)
        qf(study, "timestamp", authority.url, "--ca", many)
    (kept,) = study.glob("timestamps/*.pem")
    assert kept.read_text().count("BEGIN") == 2
    kept.write_bytes(many.read_bytes())
    shown = qf(study, "verify")
    assert "under CN=Stand-in-root" in shown and "came with the files" in shown


def test_only_a_missing_root_is_blamed_on_the_root(study, authority, tmp_path):
    assert "ends at CN=Stand-in-root, which is not a public root" in refusal(study, "timestamp", authority.url)
    stranger = Authority(tmp_path / "other").root
    assert "--ca" in refusal(study, "timestamp", authority.url, "--ca", stranger)
    stale = authority.openssl(f"ts -reply -config tsa.cnf -queryfile query.tsq {authority.chain}")
    authority.faults = {3: "<html>Welcome</html>", 4: stale}
    (authority.folder / "tsa.cnf").write_text(CONFIG.replace("digests = sha256", "digests = sha512"))
    for cause in ("not an RFC 3161 timestamp", "Nonce mismatch", "not granted (Message digest algorithm"):
        message = refusal(study, "timestamp", authority.url, "--ca", authority.root)
        assert cause in message and "--ca" not in message
    assert not list(study.glob("timestamps/*"))
