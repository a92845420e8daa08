import json
from datetime import date, timedelta

import pytest

from qforecast_assets.common.dates import today
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.papers.openalex.client import filter_for
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import attempt, column, new_study, papers, qf, schedule_tick, sql
from qforecast_tests.standins.openalex import OpenAlex, as_work

KEY = "key-that-must-not-show"
CUT_SHORT = {"meta": {"count": 450, "next_cursor": None}, "results": []}
STORED = "SELECT * EXCLUDE (batch, origin) FROM paper_versions ORDER BY version_id"


@pytest.fixture
def works():
    rows = papers().head(450)["title", "abstract", "published"].rows()
    return [as_work(number, *row, cites=[number // 2]) for number, row in enumerate(rows, start=2)] + [
        as_work(1, "No abstract", "", "2001-02-03")
    ]


def study_of(tmp_path, server, topic="T1"):
    return new_study(tmp_path / "harvested", field=f"openalex:{topic}", services={"openalex_url": server.url})


def harvest(root):
    return ingest_papers(StudyFolder(root), source="openalex")


@pytest.mark.slow
def test_a_faulty_harvest_equals_the_same_works_from_a_file(tmp_path, works, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", KEY)
    with OpenAlex(works, KEY) as server:
        server.faults = {
            1: (503, "Service unavailable"),
            3: (429, {"error": "Too fast"}, {"X-RateLimit-Remaining": 500}),
            4: '{"meta": {"count": 450}, "results": [{"id": ',
            5: CUT_SHORT,
            6: "<html>Maintenance</html>",
            8: (400, {"error": "Invalid cursor value"}),
            10: {"meta": {"count": 0, "next_cursor": None}, "results": []},
            11: (200, "{", {"Content-Length": 500}),
        }
        root = study_of(tmp_path, server)
        result = attempt(root, "ingest")
    assert result.exit_code == 0, result.output
    (tmp_path / "works.jsonl").write_text("\n".join(map(json.dumps, works)))
    ingest_papers(StudyFolder(from_file := new_study(tmp_path / "from_file")), [tmp_path / "works.jsonl"])
    assert len(sql(root, STORED)) == 450
    assert sql(root, STORED).equals(sql(from_file, STORED))
    assert StudyFolder(root).complete_through == today() - timedelta(days=60)
    assert KEY not in result.output + str([request.query for request in server.requests])
    assert not [path for path in root.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert schedule_tick(root, "daily_harvest").run_requests


def test_it_stops_when_the_budget_is_spent_and_goes_on_from_there(tmp_path, works):
    with OpenAlex(works) as server:
        root, server.credits = study_of(tmp_path, server), 2
        for requests in (3, 4):
            with pytest.raises(QforecastError, match=r"budget is spent.*about 2 hour.*OPENALEX_API_KEY"):
                harvest(root)
            assert len(server.requests) == requests
        assert StudyFolder(root).complete_through is None
        assert schedule_tick(root, "daily_harvest").run_requests
        server.credits = 100
        assert harvest(root).added == 250
        assert len(server.requests) == 8
    assert column(root, "SELECT count(*) FROM papers") == [450]


def test_prepaid_requests_go_on_when_none_of_the_daily_ones_remain(tmp_path, works):
    with OpenAlex(works) as server:
        server.credits, server.prepaid = 1, 5
        assert harvest(study_of(tmp_path, server)).added == 450


@pytest.mark.parametrize("headers", [{}, {"Retry-After": 0}, {"X-RateLimit-Onetime-Remaining": 9}])
def test_too_many_requests_in_a_second_are_not_a_spent_budget(tmp_path, works, headers):
    too_fast = 429, {"error": "Rate limit exceeded"}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 7000} | headers
    with OpenAlex(works) as server:
        server.faults = dict.fromkeys([2, 3, 4, 6], too_fast)
        root = study_of(tmp_path, server)
        assert harvest(root).added == 450
        server.trouble = lambda request: too_fast
        with pytest.raises(QforecastError, match="limiting our rate" if headers else "budget is spent"):
            harvest(root)


def cite_some(works):
    for work in works[::7]:
        work["cited_by_count"] += 1


@pytest.mark.parametrize("resumed", [True, False])
def test_no_work_is_lost_when_citations_and_dates_move_under_the_cursor(tmp_path, works, resumed):
    def move(request=None):
        cite_some(works)
        works[-2]["publication_date"] = "1999-05-05"

    with OpenAlex(works) as server:
        root = study_of(tmp_path, server)
        if resumed:
            server.credits = 2
            with pytest.raises(QforecastError, match="budget"):
                harvest(root)
            move()
            server.credits = 100
        else:
            server.trouble = lambda request: move() if len(server.requests) == 3 else None
        harvest(root)
    assert column(root, "SELECT count(*) FROM papers") == [450]


def test_a_list_that_was_left_half_read_in_no_order_starts_again(tmp_path, works):
    with OpenAlex(works) as server:
        root = study_of(tmp_path, server)
        listing = {"filters": "primary_topic.id:T1,has_abstract:true", "began": str(today()), "seen": 200, "count": 450}
        listing["cursor"] = json.dumps([0, sorted(work["id"] for work in works)[200]])
        state = StudyFolder(root).corpus_state.model_dump(mode="json") | {"source": "openalex", "listing": listing}
        (root / "corpus.json").write_text(json.dumps(state))
        assert harvest(root).added == 450
    assert server.requests[0].query["cursor"] == "*"


def test_a_service_that_does_not_sort_by_id_is_asked_by_date(tmp_path, works):
    with OpenAlex(works) as server:
        root, server.sortable, server.credits = study_of(tmp_path, server), {"publication_date"}, 2
        with pytest.raises(QforecastError, match="budget"):
            harvest(root)
        server.credits = 4
        assert harvest(root).added == 250
    assert {request.query["sort"] for request in server.requests[1:]} == {"publication_date"}


def test_works_that_are_no_papers_are_listed_and_not_stored(tmp_path, works):
    """They fill whole pages, the first harvest ends among them, and they carry an article's abstract."""
    kinds = ["peer-review", "erratum", "retraction", "paratext", "dataset", "supplementary-materials"] * 40
    others = [
        works[n] | {"id": f"https://openalex.org/W1{n:04}", "doi": f"https://doi.org/10.5555/other.{n}", "type": kind}
        for n, kind in enumerate(kinds)
    ]
    works[0]["type"], works[1]["type"], works[2]["type"] = "preprint", "review", "book-chapter"
    with OpenAlex([*works, *others]) as server:
        root, server.credits = study_of(tmp_path, server), 2
        with pytest.raises(QforecastError, match="budget"):
            harvest(root)
        server.credits = 6
        harvest(root)
    assert column(root, "SELECT count(*) FROM paper_versions") == [450]
    assert column(root, "SELECT count(*) FROM rejected_rows") == [len(others)]
    assert StudyFolder(root).complete_through == today() - timedelta(days=60)


def test_a_list_that_stays_cut_short_does_not_complete_the_corpus(tmp_path, works):
    with OpenAlex(works) as server:
        server.faults = dict.fromkeys(range(2, 9), CUT_SHORT)
        root = study_of(tmp_path, server)
        with pytest.raises(QforecastError, match="no usable reply"):
            harvest(root)
        assert StudyFolder(root).complete_through is None
        harvest(root)
    assert column(root, "SELECT count(*) FROM papers") == [450]


def test_a_top_up_finds_late_works_and_keeps_the_earliest_date(tmp_path, works):
    recent = (today() - timedelta(days=100)).replace(day=15)
    with OpenAlex([*works, as_work(900, "Moved", "Its date moves.", recent)]) as server:
        harvest(root := study_of(tmp_path, server))
        server.works = [*works, as_work(900, "Moved", "Its date moves.", recent + timedelta(days=40))]
        server.works.append(as_work(901, "Late", "It was indexed late.", recent))
        server.requests.clear()
        assert qf(root, "ingest").startswith("1 added")
        assert len(server.requests) == 2
    assert column(root, "SELECT published FROM papers WHERE title IN ('Moved', 'Late')") == [recent, recent]


def test_an_empty_list_does_not_finish_a_top_up(tmp_path, works):
    nothing = {"meta": {"count": 0, "next_cursor": None}, "results": []}
    with OpenAlex([*works[:5], as_work(900, "Recent", "It is held.", today() - timedelta(days=100))]) as server:
        server.faults = {1: nothing}
        root = study_of(tmp_path, server)
        assert harvest(root).added == 6
        StudyFolder(root).update_corpus_state(complete_through=date(2020, 1, 1))
        server.trouble = lambda request: nothing
        with pytest.raises(QforecastError, match="lists no works since") as refused:
            harvest(root)
    assert StudyFolder(root).complete_through == date(2020, 1, 1) and "KEY" not in str(refused.value)


@pytest.mark.parametrize(("topic", "key", "cause"), [("T2", None, "no works"), ("T1", "other", "HTTP 403")])
def test_a_harvest_that_cannot_start_says_why(tmp_path, works, topic, key, cause):
    with OpenAlex(works, key) as server, pytest.raises(QforecastError, match=cause):
        harvest(study_of(tmp_path, server, topic))


def test_ids_of_each_kind():
    assert filter_for("https://openalex.org/t10181") == "primary_topic.id:T10181"
    assert filter_for("subfields/3103,3107") == "primary_topic.subfield.id:3103|3107"
    assert filter_for("S1|S2") == "primary_location.source.id:S1|S2"
    with pytest.raises(QforecastError, match="not an OpenAlex topic"):
        filter_for("T1,is_oa:true")


def test_a_work_is_dated_as_early_as_is_known_and_no_earlier(tmp_path):
    def at(address):
        return {"locations": [{"landing_page_url": address}]}

    works = [
        as_work(1, "Padded", "A.", "2015-01-01"),
        as_work(2, "On arXiv", "B.", "2016-05-20", **at("http://arxiv.org/abs/1402.01234v2")),
        as_work(3, "On arXiv later", "C.", "2012-05-20", **at("https://arxiv.org/abs/1402.04321")),
        as_work(4, "On bioRxiv", "D.", "2021-05-20", **at("https://doi.org/10.1101/2020.03.05.123456")),
    ]
    (tmp_path / "works.json").write_text(json.dumps(works, indent=1))
    ingest_papers(StudyFolder(root := new_study(tmp_path / "study")), [tmp_path / "works.json"])
    assert sql(root, "SELECT published_from, published FROM papers ORDER BY paper_id").rows() == [
        (date(2015, 1, 1), date(2015, 12, 31)),
        (date(2014, 2, 1), date(2014, 2, 28)),
        (date(2012, 5, 20), date(2012, 5, 20)),
        (date(2020, 3, 5), date(2020, 3, 12)),
    ]
