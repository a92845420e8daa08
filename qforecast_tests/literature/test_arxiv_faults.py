"""What arXiv does on a bad day. A missing answer is never a finding."""

import json
import threading
from datetime import date, timedelta

import polars as pl
import pytest

from qforecast_assets.common.cache import Cache
from qforecast_assets.common.errors import UnavailableError
from qforecast_assets.common.service_settings import Network
from qforecast_assets.literature.papers.arxiv import service
from qforecast_assets.literature.papers.arxiv.atom import EarlierTexts, parse_feed
from qforecast_assets.literature.papers.arxiv.earlier_versions import current_on_any, missing_versions
from qforecast_assets.literature.papers.arxiv.oai import parse_page
from qforecast_assets.literature.papers.history import count_left_out
from qforecast_assets.literature.papers.stage import (
    fetch_earlier_versions,
    fetching_versions_ahead,
    harvest_waits,
    ingest_papers,
)
from qforecast_assets.literature.papers.stored_history import read_history
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.planning.status import headline
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.rules import earlier_cutoffs
from qforecast_assets.targets.attention.stage import open_pipeline
from qforecast_tests.helpers import FIRST, LAST, SECOND, papers, wait_until
from qforecast_tests.literature.test_arxiv import TODAY, study_of
from qforecast_tests.standins.arxiv import THROTTLED, Arxiv, as_records

FORBIDDEN = [b"\x0b", b"\x00", b"&#11;", b"&#x1B;", b"&#0;", b"&#xD835;", b"&#xFFFE;", b"&#x110000;", b"\xef\xbf\xbf"]


@pytest.fixture
def arxiv():
    """Every paper is revised a year after it came out."""
    records = as_records(papers().gather_every(12).with_columns(categories=pl.lit("astro-ph")))
    revised = pl.min_horizontal(pl.col("published").dt.offset_by("1y"), LAST)
    records = records.with_columns(
        dates=pl.concat_list("published", revised), edited=pl.max_horizontal("edited", revised)
    )
    with Arxiv(records, TODAY, page_size=100) as server:
        server.old_texts = {f"{paper}v1": f"The first text of {paper}." for paper in records["id"]}
        yield server


def asked_for(request):
    return request.query.get("id_list", "").split(",")


def fetch(arxiv, names):
    with service.Arxiv(arxiv.services["atom_url"], Network(pace=0)) as client:
        earlier = EarlierTexts(client, {name: name.replace("v1", "v2") for name in names})
        earlier.fetch(names)
    return {name: text["abstract"] for name, text in earlier.texts.items()}


def harvested(root, arxiv, **choices):
    ingest_papers(study := StudyFolder(study_of(root, ["astro-ph"], arxiv.services, **choices)), source="arxiv")
    return study


@pytest.mark.parametrize("character", FORBIDDEN)
def test_a_character_that_xml_forbids_costs_nothing(arxiv, character):
    def spoilt(text):
        return text.encode().replace(b" text ", character + b"&#955;&amp;#11; ", 1)

    arxiv.records = arxiv.records.with_columns(abstract=pl.lit("Some text here."))
    page = spoilt(arxiv.list_records({"set": "physics:astro-ph", "metadataPrefix": "arXivRaw"}))
    assert parse_page(page).rows["abstract"].to_list() == ["Some λ&#11; here.", *["Some text here."] * 99]
    names = list(arxiv.old_texts)[:2]
    assert list(parse_feed(spoilt(arxiv.feed(names))).texts) == names
    with pytest.raises(ValueError, match="not well-formed"):
        parse_page(page[: page.rindex(b"<record>")])


@pytest.mark.parametrize("kept", [slice(1, None), slice(-1), slice(None, None, 2), slice(7)])
def test_what_every_feed_leaves_out_is_asked_for_again(arxiv, kept):
    arxiv.faults = {1: THROTTLED, 2: arxiv.feed([]), 3: arxiv.feed([])}
    arxiv.trouble = lambda request: arxiv.feed(asked_for(request)[kept])
    assert fetch(arxiv, list(arxiv.old_texts)) == arxiv.old_texts


@pytest.mark.parametrize("fault", ["empty", "partial"])
def test_feeds_that_stay_short_are_no_finding(arxiv, fault):
    names = list(arxiv.old_texts)[:3]

    def short(request):
        others = [name for name in asked_for(request) if name != names[0]]
        return arxiv.feed([]) if fault == "empty" else arxiv.feed(others, found=len(asked_for(request)))

    arxiv.trouble = short
    with pytest.raises(UnavailableError, match="the feed is"):
        fetch(arxiv, names)
    arxiv.trouble = lambda request: None
    assert sorted(fetch(arxiv, names)) == names


def test_erratic_feeds_are_believed_later(arxiv):
    first, second, third = list(arxiv.old_texts)[:3]

    def erratic(request):
        kept_back = {second: 1, third: 12}
        return arxiv.feed([name for name in asked_for(request) if len(arxiv.requests) > kept_back.get(name, 0)])

    arxiv.trouble = erratic
    assert sorted(fetch(arxiv, [first, second, third])) == [first, second, third]


def test_a_version_is_wanted_from_its_own_day_until_the_next_one():
    days = [date(2010, 1, 1), date(2010, 6, 1), date(2010, 6, 1), date(2011, 1, 1)]
    held = pl.DataFrame({"paper_id": ["a", "b", "b"], "version_dates": [days, days, days[:1]], "batch": [1, 1, 2]})

    def wanted(*days):
        return current_on_any(missing_versions(held), days)["name"].to_list()

    assert wanted(date(2009, 12, 31), date(2011, 1, 1)) == []
    assert wanted(date(2010, 1, 1)) == wanted(date(2010, 5, 31)) == ["av1"]
    assert wanted(date(2010, 6, 1), date(2010, 12, 31)) == ["av3", "bv3"]


def test_the_windows_that_attention_trains_on_get_their_versions(tmp_path, arxiv):
    study = harvested(tmp_path, arxiv, cutoffs=[])
    pipeline = open_pipeline(study, LAST)
    for cutoff in earlier_cutoffs(LAST, pipeline.horizon_years):
        assert count_left_out(read_history(study), date.min, study.window_end(cutoff)) == 0


def test_a_version_that_arxiv_lacks_holds_nothing_up(arxiv, caplog):
    lacking, forgotten, malformed, *others = list(arxiv.old_texts)[:5]
    del arxiv.old_texts[lacking]
    assert fetch(arxiv, [lacking]) == {} and lacking in caplog.text

    error = f"<entry><id>https://arxiv.org/api/errors#incorrect_id_format_for_{malformed}</id></entry></feed>"
    arxiv.trouble = lambda request: malformed in asked_for(request) and (400, arxiv.feed([]).replace("</feed>", error))
    # As earlier releases noted whatever one feed left out.
    Cache(f"arxiv-texts-{arxiv.services['atom_url']}").put(forgotten, json.dumps(None).encode())
    arxiv.requests.clear()
    assert sorted(fetch(arxiv, [lacking, forgotten, malformed, *others])) == [forgotten, *others]
    assert not [request for request in arxiv.requests if lacking in asked_for(request)]


def test_an_empty_page_does_not_end_a_harvest(tmp_path, arxiv):
    empty = arxiv.page("<ListRecords/>")
    arxiv.faults = {1: empty, 2: arxiv.error("noRecordsMatch"), 4: empty, 5: arxiv.page(""), 6: THROTTLED}
    study = harvested(tmp_path, arxiv)
    assert len(query_versions(study, "SELECT 1 FROM stored")) == len(arxiv.records)
    assert study.complete_through == LAST


def test_the_snapshot_completes_the_corpus_while_the_top_up_waits(tmp_path, arxiv):
    early = arxiv.records.filter(pl.col("edited") <= date(2010, 6, 1))
    other_fields = early.head(2).with_columns(
        pl.col("id") + "x", categories=pl.lit("math.CO"), edited=pl.Series([date(2010, 6, 30), date(2999, 1, 1)])
    )
    arxiv.take_snapshot(pl.concat([early, other_fields]))
    arxiv.trouble = lambda request: request.path == "/oai" and THROTTLED
    with pytest.raises(UnavailableError, match=r"limiting our rate \(HTTP 406\)"):
        harvested(tmp_path, arxiv)
    study = StudyFolder(tmp_path)
    assert study.complete_through == date(2010, 6, 30) - timedelta(days=14)
    assert "The harvest waits" in headline(study) and "HTTP 406" in headline(study)
    arxiv.trouble = lambda request: None
    ingest_papers(study, source="arxiv")
    assert study.complete_through == LAST and not harvest_waits(study)


def test_a_day_waits_only_for_its_own_versions(tmp_path, arxiv):
    def held(day):
        return query_versions(
            study, f"SELECT 1 FROM stored WHERE year(published) = {day.year} AND abstract LIKE 'The first%'"
        )

    study = harvested(tmp_path, arxiv, cutoffs=[FIRST, SECOND])
    of_second = {f"{paper}v1" for paper in arxiv.records.filter(pl.col("published").dt.year() == SECOND.year)["id"]}
    arxiv.trouble = lambda request: of_second.intersection(asked_for(request)) and THROTTLED
    fetch_earlier_versions(study, FIRST)
    with pytest.raises(UnavailableError, match="HTTP 406"):
        fetch_earlier_versions(study, SECOND)
    assert len(held(FIRST)) and not len(held(SECOND)) and "earlier abstracts waits" in headline(study)
    arxiv.trouble = lambda request: None
    fetch_earlier_versions(study, SECOND)
    assert len(held(SECOND)) == len(of_second) and "waits" not in headline(study)


def test_later_versions_are_fetched_meanwhile_and_each_only_once(tmp_path, arxiv):
    study, let_through = harvested(tmp_path, arxiv, cutoffs=[FIRST, SECOND]), threading.Event()
    of_second = {f"{paper}v1" for paper in arxiv.records.filter(pl.col("published").dt.year() == SECOND.year)["id"]}

    def hold_back(request):
        assert of_second.isdisjoint(asked_for(request)) or let_through.wait(30)

    arxiv.trouble = hold_back
    with fetching_versions_ahead(study):
        fetch_earlier_versions(study, FIRST)
        # That did not wait for the second cutoff's versions, and no step has asked for them.
        wait_until(lambda: of_second.intersection(asked_for(arxiv.requests[-1])), 30)
        let_through.set()
        fetch_earlier_versions(study, SECOND)
    asked = [name for request in arxiv.requests for name in asked_for(request) if name]
    assert len(asked) == len(set(asked))
    for day in (FIRST, SECOND):
        assert count_left_out(read_history(study), date.min, day) == 0
