import pytest

from qforecast_assets.study.ledger.instrument import Instrument


@pytest.mark.parametrize(
    ("stored", "target", "maker", "is_local", "is_outside"),
    [
        ("retrieval/local-v2+meaning/5y", "uptake", "local-v2", True, False),
        ("citation/local-v1/3y", "uptake", "local-v1", True, False),
        ("retrieval/lab/local-v1/large@r1/5y", "uptake", "lab/local-v1/large@r1", False, False),
        ("human/local-v1", "uptake", "local-v1", False, False),
        ("attention", "uptake", "attention", False, False),
        ("outside", "uptake", "outside", False, True),
        ("human/outside", "uptake", "outside", False, False),
        ("attention/near40-v1/2y", "attention", "near40-v1", False, False),
        ("attention/outside", "attention", "outside", False, True),
    ],
)
def test_a_stored_name_says_what_it_measures_and_who_made_it(stored, target, maker, is_local, is_outside):
    read = Instrument(stored)
    assert (read, read.target, read.maker) == (stored, target, maker)
    assert (read.is_local, read.is_outside) == (is_local, is_outside)
