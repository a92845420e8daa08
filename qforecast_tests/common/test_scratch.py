import polars as pl
import pytest

from qforecast_assets.common import scratch
from qforecast_assets.common.scratch import cached_frames, source_digest


def cached_number(root, inputs, number):
    return cached_frames(root, "number", inputs, lambda: [pl.DataFrame({"n": [number]})])[0].item()


def test_other_inputs_or_other_code_replace_the_entry(tmp_path, monkeypatch):
    assert cached_number(tmp_path, "a", 1) == 1
    assert cached_number(tmp_path, "a", 2) == 1
    assert cached_number(tmp_path, "b", 3) == 3
    monkeypatch.setattr(scratch, "code_digest", lambda: "edited")
    assert cached_number(tmp_path, "b", 4) == 4
    assert len(list((tmp_path / "derived").iterdir())) == 1


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("stage.py", True),
        ("stop_words.txt", True),
        ("sql/view.sql", True),
        ("__pycache__/stage.pyc", False),
        (".stage.py.swp", False),
    ],
)
def test_the_digest_covers_source_and_data(tmp_path, name, counts):
    package = tmp_path / "package"
    (package / "__pycache__").mkdir(parents=True)
    (tmp_path / "sql").mkdir()
    (package / "sql").symlink_to(tmp_path / "sql")
    (package / name).write_text("before")
    before = source_digest(package)
    (package / name).write_text("after")
    assert (source_digest(package) != before) == counts
    assert source_digest(package) == source_digest(package.rename(tmp_path / "moved"))


@pytest.mark.parametrize("flip", [1, 255])
def test_no_damaged_byte_gives_wrong_frames(tmp_path, flip):
    frames, path = [pl.DataFrame({"n": [1]}), pl.DataFrame({"text": ["x"]})], tmp_path / "derived" / "pair.tar"
    cached_frames(tmp_path, "pair", None, lambda: frames)
    whole = path.read_bytes()
    for place in range(0, len(whole.rstrip(b"\0")), 13):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ flip]) + whole[place + 1 :])
        found = cached_frames(tmp_path, "pair", None, lambda: frames)
        assert [frame.to_dicts() for frame in found] == [frame.to_dicts() for frame in frames], place


def test_a_large_file_is_checked_again_once_it_has_changed(tmp_path):
    numbers, path = pl.int_range(2_000_000, eager=True).to_frame("n"), tmp_path / "derived" / "large.tar"
    cached_frames(tmp_path, "large", None, lambda: [numbers])
    assert cached_frames(tmp_path, "large", None, lambda: [])[0].equals(numbers)
    with path.open("r+b") as file:
        file.seek(5_000_000)
        file.write(b"damage")
    assert cached_frames(tmp_path, "large", None, lambda: [numbers])[0].equals(numbers)
    assert cached_frames(tmp_path, "large", "other inputs", lambda: [numbers[:1]])[0].item() == 0
