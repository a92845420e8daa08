import json

import polars as pl
import pytest

from qforecast_tests.helpers import (
    FIRST,
    LAST,
    SECOND,
    column,
    edit_settings,
    new_study,
    papers,
    qf,
    simulated_citations,
    sql,
)
from qforecast_tests.reporting.pages import packed_data
from qforecast_tests.simulation.literature import FIELD_FILE
from qforecast_tests.standins.openalex import as_work

LABELS = (
    "SELECT question_id, addressed, supporting_ids FROM labels WHERE instrument LIKE 'citation/%' ORDER BY cutoff, 1"
)


def write_works(path, cites_through):
    """The simulated papers as OpenAlex's works, and their citations as pairs of DOIs."""
    number = {name: place for place, name in enumerate(papers()["id"], start=1)}
    pairs = simulated_citations().filter(pl.col("citing").is_in(list(number)))
    pairs = pairs.select(pl.all().replace_strict(number))
    cites = dict(pairs.group_by("citing").agg("cited").rows())
    works = [
        as_work(
            number[name], title, abstract, day, [99_999, *cites.get(number[name], [])] if day <= cites_through else []
        )
        for name, title, abstract, day in papers()["id", "title", "abstract", "published"].rows()
    ]
    path.write_text("\n".join(map(json.dumps, works)))
    return pairs.with_columns(pl.format("10.5555/w.{}", name).alias(name) for name in pairs.columns)


@pytest.mark.long
def test_references_give_the_labels_of_a_file_of_the_same_pairs_with_no_setting(tmp_path):
    (tmp_path / "real.toml").write_text(FIELD_FILE.read_text().replace("simulated = true", ""))
    own, filed = (new_study(tmp_path / name, [FIRST, SECOND], tmp_path / "real.toml") for name in ("own", "filed"))
    works = tmp_path / "works.jsonl"

    # The second window's papers come without their lists at first. That must not read as "nobody cites it".
    write_works(works, SECOND)
    qf(own, "ingest", works, "--complete-through", LAST)
    qf(own, "run")
    assert column(own, "SELECT DISTINCT cutoff FROM labels WHERE instrument LIKE 'citation/%'") == [FIRST]

    write_works(works, LAST).write_csv(filed / "pairs.csv")
    edit_settings(filed, citations="pairs.csv")
    for root in (own, filed):
        qf(root, "ingest", works, "--complete-through", LAST)
        qf(root, "run")
    assert sql(own, LABELS).equals(sql(filed, LABELS))
    assert set(sql(own, LABELS)["addressed"]) == {True, False}
    qf(own, "report")
    links = [url for *_, url in packed_data(own / "report.html")["papers"].values()]
    assert links and all(url.startswith("https://doi.org/10.5555/w.") for url in links)
