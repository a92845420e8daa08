"""The README's real run, with fewer cutoffs. The papers and the published set are simulated; the models are real."""

from collections import Counter
from datetime import date

import polars as pl
import pytest

from qforecast_assets.common.errors import ServiceError
from qforecast_assets.exchange.imports.published import DATASETS, FILE
from qforecast_assets.literature.embeddings import minilm
from qforecast_assets.literature.relevance import cross_encoder
from qforecast_assets.planning import keeping_up, prospects
from qforecast_assets.study import create
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import OFFLINE, attempt, column, edit_settings, prediction_digests, qf, sql
from qforecast_tests.simulation.literature import HOSTS, simulate_papers
from qforecast_tests.standins.arxiv import THROTTLED, Arxiv, as_records
from qforecast_tests.standins.hub import RATE_LIMITED, simulated_published
from qforecast_tests.standins.server import DROPPED

TODAY, SNAPSHOT_DAY = date(2025, 6, 1), date(2024, 9, 1)
# Two of the ten default cutoffs: a backtest, and one that is embargoed.
CUTOFFS = [date(2017, 12, 31), date(2023, 12, 31)]
LABELS = "SELECT cutoff, question_set, instrument, question_id, addressed, closed FROM labels ORDER BY ALL"


def astro_ph():
    """Half of the papers fall in one of the field's subfields, and a third are revised."""
    simulated = simulate_papers(900, date(2000, 1, 1), TODAY)
    in_subfield = pl.col("title", "abstract").str.replace_many(HOSTS[:2], ["fast radio bursts"] * 2)
    records = as_records(simulated.with_columns(in_subfield, categories=pl.lit("astro-ph.HE")))
    revised = pl.col("published").dt.offset_by("200d")
    is_revised = (pl.int_range(pl.len()) % 3 == 0) & (revised < SNAPSHOT_DAY)
    records = records.with_columns(
        dates=pl.when(is_revised).then(pl.concat_list("published", revised)).otherwise("dates"),
        edited=pl.max_horizontal("edited", pl.when(is_revised).then(revised)),
    )
    server = Arxiv(records, TODAY, page_size=5)
    first_texts = records.filter(pl.col("dates").list.len() > 1)["id", "abstract"].rows()
    server.old_texts = {f"{paper}v1": f"{text} This is a draft." for paper, text in first_texts}
    server.take_snapshot(records.filter(pl.col("edited") <= SNAPSHOT_DAY))
    titles = records.filter(pl.col("title").str.contains("radio"))["title"].gather_every(60)
    published = simulated_published(titles).with_columns(subfield=pl.lit("fast_radio_bursts"))
    server.upload(DATASETS[1], {FILE: published.write_ndjson().encode()})
    return server


def bad_day(server):
    """Both of arXiv's interfaces throttle for longer than the retries last, and then fail now and then."""
    seen, dropped = Counter(), (DROPPED, "")

    def half_a_feed(request):
        return server.feed(request.query["id_list"].split(",")[1::2])

    def spoilt_page(request):
        return server.respond(request).replace("</abstract>", "\x0b&#1;</abstract>")

    faults = {
        "oai": [*[THROTTLED] * 7, dropped, spoilt_page, server.page("<ListRecords/>"), server.cut_short, spoilt_page],
        "atom": [*[THROTTLED] * 9, half_a_feed, *[server.feed([]), dropped, half_a_feed, (429, ""), None] * 20],
        "cdn": [server.cut_short, None, (503, "")],
        "hub": [RATE_LIMITED, dropped, None, RATE_LIMITED],
    }

    def trouble(request):
        service = {"/oai": "oai", "/api/query": "atom"}.get(request.path, "cdn" if "/cdn/" in request.path else "hub")
        seen[service] += 1
        return next(iter(faults[service][seen[service] - 1 :]), None)

    return trouble


def first_run(root, server):
    qf(".", "init", root)
    edit_settings(root, services=OFFLINE | server.services)
    result = attempt(root, "run")
    assert result.exit_code == 0, result.output
    return result.stderr


@pytest.mark.long
def test_a_bad_day_gives_the_predictions_of_a_good_one(tmp_path, monkeypatch):
    for module in (create, keeping_up, prospects):
        monkeypatch.setattr(module, "PUBLISHED_CUTOFFS", CUTOFFS)
    try:
        cross_encoder.RELEVANCE.opened, minilm.load()
    except ServiceError:
        pytest.skip("The pretrained models cannot be downloaded")
    with astro_ph() as healthy, astro_ph() as troubled:
        troubled.trouble = bad_day(troubled)
        remarks = first_run(root := tmp_path / "troubled", troubled)
        first_run(reference := tmp_path / "healthy", healthy)
    assert "Going on with the papers through 2024-08" in remarks and "Put off for now" in remarks
    assert prediction_digests(root) == prediction_digests(reference)
    assert sql(root, LABELS).equals(sql(reference, LABELS))
    assert column(root, "SELECT DISTINCT cutoff FROM seals ORDER BY 1") == [*CUTOFFS, date(2025, 5, 18)]
    assert column(root, "SELECT DISTINCT trained_on FROM predictions WHERE model = 'v5'") == ["gpt-4o"]
    assert sql(root, "FROM past_windows WHERE left_out > 0").is_empty()
    assert StudyFolder(root).complete_through == date(2025, 5, 18)
