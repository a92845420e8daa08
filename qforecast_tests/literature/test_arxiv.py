import gzip
import time
from datetime import date, timedelta
from itertools import pairwise

import polars as pl
import pytest

from qforecast_assets.common.errors import QforecastError, ServiceError
from qforecast_assets.common.http import pace_for
from qforecast_assets.literature.papers.arxiv.atom import Feed, parse_feed
from qforecast_assets.literature.papers.arxiv.harvest import harvest
from qforecast_assets.literature.papers.arxiv.oai import parse_page, set_of
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import Services
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    column,
    edit_settings,
    materialize,
    new_study,
    papers,
    qf,
    real_data,
    refusal,
    schedule_tick,
    spawn,
    sql,
)
from qforecast_tests.simulation.literature import FIELD_FILE
from qforecast_tests.standins.arxiv import Arxiv, as_records

TODAY = LAST + timedelta(days=14)
PAPERS = "SELECT paper_id, title, abstract, published, categories, authors, withdrawn FROM papers ORDER BY 1"


def study_of(root, categories, services=None, **choices):
    """The simulated field, under real category names."""
    root.mkdir(exist_ok=True)
    text = FIELD_FILE.read_text().replace("simulated = true", "").replace('["sim"]', str(categories))
    (root / "field.toml").write_text(text)
    return new_study(root, field=root / "field.toml", services=services or {}, **choices)


@pytest.fixture
def arxiv():
    with Arxiv(
        as_records(papers().with_columns(categories=pl.lit("gr-qc astro-ph.EP"))), TODAY, page_size=600
    ) as server:
        yield server


def test_real_pages_are_read_and_dated_by_version_1(tmp_path):
    root = study_of(tmp_path, ["cs", "math", "physics", "hep-ph", "hep-lat", "astro-ph"])
    names = ["oai_listrecords_arXivRaw_token.xml", "oai_getrecord_arXivRaw.xml", "oai_listrecords_arXiv_physics.xml"]
    for name in [*names, "oai_listrecords_arXiv_small.xml"]:
        content = real_data(f"formats/{name}").read_bytes()
        tally = ingest_papers(StudyFolder(root), [real_data(f"formats/{name}")])
        assert tally.added + tally.unchanged + tally.outside_field == content.count(b"<metadata>") > 0
    assert column(root, "SELECT published FROM papers WHERE paper_id = '0804.2273'") == [date(2008, 4, 14)]
    revised = sql(root, "SELECT published, revised, version_dates FROM paper_versions WHERE len(version_dates) > 1")
    assert len(revised) > 50 and all((first, last) == (days[0], max(days)) for first, last, days in revised.rows())
    assert parse_page(real_data(f"formats/{names[0]}").read_bytes()).token == "1403493|1001"
    assert parse_page(real_data("formats/oai_error_noRecordsMatch.xml").read_bytes()).error == "noRecordsMatch"
    assert (
        parse_page(real_data("formats/oai_listidentifiers_deleted_NOT_ARXIV.xml").read_bytes())
        .rows["_problem"]
        .null_count()
        == 0
    )


def test_the_arxiv_format_of_the_new_server_is_refused():
    page = real_data("formats/oai_listrecords_arXiv_small.xml").read_text()
    with pytest.raises(QforecastError, match="arXivRaw"):
        parse_page(page.replace("<responseDate>201", "<responseDate>203").encode())


def test_real_atom_replies():
    def feed(name):
        return parse_feed(real_data(f"formats/atom_{name}.xml").read_bytes())

    assert "We derive the frequencies of hot Jupiters" in feed("2026_old_id").texts["astro-ph/0601001v1"]["abstract"]
    assert feed("2026_empty") == Feed({}) and len(feed("2026_page").texts) > 1 and len(feed("legacy_page").texts) > 1
    assert feed("2026_page").is_partial and not feed("2026_old_id").is_partial
    assert feed("2026_error_http400").malformed == "abc"


def test_the_real_kaggle_layout_compressed(tmp_path):
    (tmp_path / "snapshot.json.gz").write_bytes(
        gzip.compress(real_data("formats/kaggle_snapshot_head.jsonl").read_bytes())
    )
    tally = ingest_papers(StudyFolder(study_of(tmp_path, ["hep-ph"])), [tmp_path / "snapshot.json.gz"])
    assert tally.outside_field > tally.added > 0 and tally.rejected.is_empty()
    assert sql(tmp_path, "SELECT published, revised FROM papers WHERE paper_id = '0704.0001'").row(0) == (
        date(2007, 4, 2),
        date(2007, 7, 24),
    )
    assert not sql(tmp_path, "FROM papers WHERE categories NOT LIKE 'hep-ph%'").is_empty()


def test_categories_translate_to_sets():
    assert [set_of(name) for name in ("astro-ph", "astro-ph.EP", "cs.AI")] == [
        "physics:astro-ph",
        "physics:astro-ph:EP",
        "cs:cs:AI",
    ]


@pytest.mark.long
def test_a_harvest_of_the_real_sample_survives_every_fault(tmp_path):
    sample = real_data("corpora/astro_ph.parquet")
    with Arxiv(as_records(pl.read_parquet(sample)), date(2017, 4, 13), page_size=5000) as server:
        root = new_study(tmp_path / "harvested", field="astro-ph", services=server.services | {"timeout_seconds": 3})
        process = spawn(root, "ingest")
        server.faults = {
            2: (503, "", {"Retry-After": "1"}),
            4: lambda _: time.sleep(3.2) or "",
            6: server.error("badResumptionToken"),
            10: (200, "<OAI-PMH><cut"),
            13: lambda _: process.kill() or "",
        }
        assert process.wait() == -9
        assert server.requests[2].at - server.requests[1].at >= 1
        assert StudyFolder(root).complete_through is None and len(sql(root, "SELECT 1 FROM papers")) > 15_000
        qf(root, "ingest")
    assert server.requests[13].query["from"] > "2009"
    assert StudyFolder(root).complete_through == date(2017, 3, 30)
    ingest_papers(StudyFolder(new_study(tmp_path / "file", field="astro-ph")), [sample])
    assert sql(root, PAPERS).equals(sql(tmp_path / "file", PAPERS))


def test_the_snapshot_is_loaded_once_then_topped_up_from_its_last_edit(tmp_path, arxiv):
    early = arxiv.records.filter(pl.col("edited") <= date(2010, 6, 30))
    arxiv.take_snapshot(pl.concat([early, early.with_columns(pl.col("id") + "x", categories=pl.lit("math.CO"))]))
    root = study_of(tmp_path, ["astro-ph"], arxiv.services)
    arxiv.trouble = lambda request: "00001.parquet" in request.path and (403, "")
    with pytest.raises(ServiceError, match="HTTP 403"):
        harvest(StudyFolder(root))
    assert StudyFolder(root).complete_through is None
    arxiv.trouble = lambda request: None
    harvest(StudyFolder(root))
    assert not list(root.rglob("train-*"))
    assert column(root, "SELECT paper_id FROM papers ORDER BY 1") == papers()["id"].to_list()
    assert sum(request.path.endswith("00000.parquet") for request in arxiv.requests) == 1
    assert arxiv.requests[-1].query["from"] == str(early["edited"].max())
    assert StudyFolder(root).complete_through == LAST

    arxiv.today += timedelta(days=1)
    assert harvest(StudyFolder(root)).added == 0
    assert arxiv.requests[-1].query["from"] == str(TODAY)
    assert StudyFolder(root).complete_through == LAST + timedelta(days=1)


def test_requests_keep_their_pace_and_a_real_service_cannot_be_hurried(tmp_path, arxiv):
    harvest(StudyFolder(study_of(tmp_path, ["astro-ph"], arxiv.services | {"pace": 0.1})))
    assert min(later.at - earlier.at for earlier, later in pairwise(arxiv.requests)) >= 0.29
    assert pace_for(Services().oai_url, Services(pace=0)) == 1


@pytest.mark.slow
def test_run_harvests_an_empty_study_and_uses_the_versions_current_at_the_cutoff(tmp_path, arxiv, finished):
    quoted = sql(finished, f"SELECT DISTINCT paper_id, sentence FROM evidence WHERE cutoff = '{FIRST}' ORDER BY ALL")
    late, innocent, withdrawn = quoted.unique("paper_id", maintain_order=True).head(3).to_dicts()
    revised = pl.col("id").is_in([late["paper_id"], innocent["paper_id"]])
    arxiv.records = arxiv.records.with_columns(
        dates=pl.when(revised).then(pl.concat_list("published", pl.lit(LAST))).otherwise("dates"),
        source_type=pl.when(id=withdrawn["paper_id"]).then(pl.lit("I")).otherwise("source_type"),
    )
    abstracts = dict(papers()["id", "abstract"].rows())
    arxiv.old_texts = {
        f"{late['paper_id']}v1": abstracts[late["paper_id"]].replace(late["sentence"], ""),
        f"{innocent['paper_id']}v1": abstracts[innocent["paper_id"]].replace(" ", "\n  "),
    }
    root = study_of(tmp_path / "study", ["astro-ph"], arxiv.services, cutoffs=[FIRST])
    arxiv.faults = {4: arxiv.feed([])}
    qf(root, "run")
    asked = [request.query["id_list"] for request in arxiv.requests if request.path == "/api/query"]
    assert len(asked) == 2 and asked[0] == ",".join(sorted(arxiv.old_texts))
    past = dict(sql(root, "SELECT corpus.paper_id, abstract FROM corpus JOIN paper_versions USING (version_id)").rows())
    assert late["sentence"] not in past[late["paper_id"]]
    assert past[innocent["paper_id"]] == abstracts[innocent["paper_id"]]
    evidence = sql(root, "SELECT paper_id, sentence FROM evidence").to_dicts()
    assert late not in evidence
    assert sql(root, f"FROM corpus WHERE paper_id = '{withdrawn['paper_id']}'").is_empty()
    checks = {check.check_name: check for check in materialize(root, ["corpus"], FIRST).get_asset_check_evaluations()}
    assert checks["revised_after_cutoff"].metadata["share_revised"].value == 0


@pytest.mark.parametrize("use_snapshot", [True, False])
def test_with_no_service_run_names_the_cause_and_the_way_round(tmp_path, use_snapshot):
    root = study_of(tmp_path, ["astro-ph"], {"use_snapshot": use_snapshot})
    message = refusal(root, "run")
    assert "cannot be reached" in message and "ingest FILE" in message
    assert StudyFolder(root).corpus_state.source is None


def test_a_study_of_files_never_harvests(ingested, arxiv):
    edit_settings(ingested, services=arxiv.services, cutoffs=[])
    qf(ingested, "run")
    assert "takes its papers from files" in schedule_tick(ingested, "daily_harvest").skip_message
    assert arxiv.requests == []
