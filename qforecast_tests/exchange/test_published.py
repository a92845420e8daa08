"""Fetching the published training set. Unless a test says otherwise, the set is a simulated one."""

import polars as pl
import pytest

from qforecast_assets.common.errors import UnavailableError
from qforecast_assets.exchange.imports.published import (
    DATASETS,
    FILE,
    fetch_published,
    import_published,
    require_published_cohorts,
)
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import Services
from qforecast_tests.helpers import OFFLINE, new_study, real_data
from qforecast_tests.standins.hub import Hub, simulated_published

ROWS = simulated_published(["pulsar glitches"])
WHOLE = ROWS.write_ndjson().encode()


def fetch(hub, folder):
    return fetch_published(Services(**OFFLINE | {"hub_url": hub.url}), folder).read_bytes()


def test_the_real_set_passes():
    require_published_cohorts(real_data("reference/labelled_questions.jsonl"))


@pytest.mark.parametrize("first", [None, {"README.md": b"Moved."}, {FILE: WHOLE[:5000]}, {FILE: b"<html>"}, "renamed"])
def test_the_other_name_is_tried(tmp_path, first):
    with Hub({DATASETS[1]: {FILE: WHOLE}}) as hub:
        if first == "renamed":
            hub.renamed = {DATASETS[0]: DATASETS[1]}
        elif first:
            hub.upload(DATASETS[0], first)
        assert fetch(hub, tmp_path) == WHOLE


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (ROWS.head(-1), "979 rows"),
        (ROWS.with_columns(~pl.col("addressed")), "102 of 186 questions addressed at 2012-12-31"),
        (ROWS.with_columns(pl.col("cutoff_date").dt.offset_by("-1y")), "0 of 0 questions addressed at 2012-12-31"),
        (ROWS.drop("addressed"), "0 of 0 questions"),
    ],
)
def test_another_set_under_its_name_is_refused(tmp_path, rows, cause):
    with Hub({DATASETS[0]: {FILE: rows.write_ndjson().encode()}}) as hub, pytest.raises(UnavailableError) as refused:
        fetch(hub, tmp_path)
    assert all(part in str(refused.value) for part in (cause, f"{DATASETS[0]}/{FILE}", DATASETS[1], "import FILE"))


@pytest.mark.parametrize(
    "content",
    [
        b"",
        bytes(range(256)) * 9,
        b"[1, 2]\nnull\n",
        b"version https://git-lfs.github.com/spec/v1\nsize 1\n",
        b'{"question": {"a": [1]}, "addressed": [true], "cutoff_date": {}}\n' * 980,
        # These have the published numbers, and cannot be imported.
        ROWS.with_columns(question_id=pl.lit("q")).write_ndjson().encode(),
        ROWS.with_columns(subfield=pl.lit("no_such_subfield")).write_ndjson().encode(),
    ],
    ids=range(7),
)
def test_whatever_is_wrong_with_the_file_the_way_on_is_given(tmp_path, content):
    with Hub({DATASETS[0]: {FILE: content}}) as hub:
        study = StudyFolder(new_study(tmp_path, field="astro-ph", services={"hub_url": hub.url}))
        with pytest.raises(UnavailableError, match='set train_on = "own"'):
            import_published(study)
    assert not StudyFolder(tmp_path).ledger.imports()
