import json
import shutil
from datetime import date

import polars as pl
import pytest
import time_machine

from qforecast_assets.common.errors import ServiceError
from qforecast_assets.outcomes.citations.semantic_scholar import replies
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import Services
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    OFFLINE,
    SECOND,
    column,
    edit_settings,
    new_study,
    qf,
    qf_rows,
    real_data,
    refusal,
    schedule_tick,
    simulated_citations,
    sql,
)
from qforecast_tests.standins.semantic_scholar import SemanticScholar

LABELS = (
    "SELECT cutoff, question_id, addressed, supporting_ids FROM labels WHERE instrument LIKE 'citation%' ORDER BY ALL"
)


def ask(services, papers, through):
    return replies(services, {paper: [f"ARXIV:{paper}"] for paper in papers}, through)


def use(root, server):
    edit_settings(root, citations="semantic_scholar", services={"semantic_scholar_url": server.url})
    return root


def test_no_citers_not_found_withheld_and_truncated_are_kept_apart(tmp_path, monkeypatch):
    lists = {
        "paged": [*map(str, range(2400)), None],
        "huge": [*map(str, range(10_500))],
        "withheld": ["a"],
        "emptied": ["a"],
    }
    pairs = pl.DataFrame({"cited": list(lists), "citing": list(lists.values())}).explode("citing")
    asked = [*lists, "uncited", "unknown"]
    with SemanticScholar(pairs, key="right-key") as server:
        server.unknown, server.withheld, server.emptied = {"unknown"}, {"withheld"}, {"emptied"}
        study = StudyFolder(use(new_study(tmp_path), server))
        with pytest.raises(ServiceError, match=r"HTTP 403.*SEMANTIC_SCHOLAR_API_KEY"):
            list(ask(study.settings.services, asked, LAST))
        monkeypatch.setenv("SEMANTIC_SCHOLAR_API_KEY", "right-key")
        server.faults = {3: (429, {"code": "429"}), 7: (504, ""), 8: [], 9: {}}
        found = dict(ask(study.settings.services, asked, LAST))
        assert [citers.state for citers in found.values()] == [
            "found",
            "truncated",
            "withheld",
            "truncated",
            "no_citers",
            "not_found",
        ]
        assert len(found["paged"].citing) == 2401

        sent = len(server.requests)
        list(ask(study.settings.services, ["paged", "uncited"], LAST))
        assert len(server.requests) == sent
        with time_machine.travel(date(2040, 1, 1)):
            list(ask(study.settings.services, ["uncited"], date(2039, 1, 1)))
        assert len(server.requests) == sent + 1


def test_a_paper_is_unknown_only_if_every_batch_says_so(tmp_path):
    with SemanticScholar(pl.DataFrame({"cited": ["a", "b"], "citing": ["x", "y"]})) as server:
        server.unknown, server.faults = {"c", "d"}, {1: [None, {}, None]}
        services = StudyFolder(use(new_study(tmp_path), server)).settings.services
        found = ask(services, ["a", "b", "c"], LAST)
        assert [citers.state for _, citers in found] == ["found", "found", "not_found"]
        assert [citers.state for _, citers in ask(services, ["c", "d"], LAST)] == ["not_found"] * 2


@pytest.mark.parametrize(
    ("status", "key", "blamed"),
    [(400, "k", False), (400, "", False), (500, "", False), (429, "k", False), (429, "", True), (403, "k", True)],
)
def test_the_key_is_named_only_where_it_matters(monkeypatch, status, key, blamed):
    monkeypatch.setenv("SEMANTIC_SCHOLAR_API_KEY", key)
    with SemanticScholar(pl.DataFrame({"cited": ["a"], "citing": ["b"]})) as server:
        server.trouble = lambda request: (status, {"error": "No."})
        with pytest.raises(ServiceError, match=f"HTTP {status}") as refused:
            list(ask(Services(**OFFLINE | {"semantic_scholar_url": server.url}), ["a"], LAST))
    assert ("API_KEY" in str(refused.value)) == blamed


def test_a_real_page_of_citations_is_read(tmp_path):
    page = json.loads(real_data("formats/s2_citations.json").read_text())
    page["data"].append(json.loads(real_data("formats/s2_citation_item_all_fields.json").read_text()))
    with SemanticScholar(pl.DataFrame({"cited": ["a"] * 101, "citing": ["b"] * 101})) as server:
        server.faults = {2: page}
        ((_, citers),) = ask(StudyFolder(use(new_study(tmp_path), server)).settings.services, ["a"], LAST)
    assert server.requests[2].query["offset"] == "100"
    assert citers.state == "found"


@pytest.mark.slow
def test_a_rate_limited_run_keeps_what_it_has_and_the_next_goes_on(finished):
    with SemanticScholar(simulated_citations()) as server:
        server.allowance = 60
        assert "limiting our rate" in refusal(use(finished, server), "run")
        partial = sql(finished, LABELS)
        assert len(partial) > 0 and set(column(finished, "SELECT state FROM unlabelled")) == {"waiting"}
        tick = schedule_tick(finished, "weekly_citation_backfill")
        assert [request.partition_key for request in tick.run_requests] == [str(FIRST), str(SECOND)]

        fetched, server.allowance = {r.path for r in server.requests[1:60]}, float("inf")
        server.requests.clear()
        qf(finished, "run")
        assert len(sql(finished, "FROM agreement"))
        assert not fetched & {request.path for request in server.requests}
    assert set(map(str, partial.rows())) < set(map(str, sql(finished, LABELS).rows()))
    assert sql(finished, "FROM unlabelled").is_empty()
    assert f"{LAST} waits: embargoed" in schedule_tick(finished, "weekly_citation_backfill").skip_message


@pytest.mark.slow
def test_an_unknown_source_paper_is_no_outcome(finished):
    paper, question = sql(
        finished,
        f"SELECT paper_id, min(question_id) FROM evidence WHERE cutoff = '{FIRST}' "
        "GROUP BY 1 HAVING count(*) = 1 ORDER BY 1",
    ).row(0)
    with SemanticScholar(simulated_citations()) as server:
        server.unknown = {paper}
        qf(use(finished, server), "run")
    assert sql(finished, f"SELECT question_id, state FROM unlabelled WHERE cutoff = '{FIRST}'").rows() == [
        (question, "unlabellable")
    ]
    assert question not in sql(finished, LABELS)["question_id"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spoil", "cause"), [(pl.all() + "x", "links no two papers"), (pl.all().head(50), "reaches only to")]
)
def test_a_citation_file_that_cannot_cover_the_window_is_refused(finished, spoil, cause):
    simulated_citations().sort("citing").select(spoil).write_csv(finished / "pairs.csv")
    edit_settings(finished, citations="pairs.csv")
    assert cause in refusal(finished, "run")
    assert sql(finished, LABELS).is_empty()


@pytest.mark.long
def test_high_energy_theory_gives_equal_labels_from_the_file_and_the_service(tmp_path):
    pairs = real_data("corpora/hep_th_citations.parquet")
    design = [
        "--field",
        "hep-th",
        "--horizon-years",
        2,
        "--embedder",
        "lsa",
        "--generator=template-v2",
        "--candidates=wording",
        *(f"--cutoff={year}-12-31" for year in (1996, 1997, 1999)),
    ]
    qf(".", "init", tmp_path / "file", *design, "--citations", pairs)
    qf(tmp_path / "file", "ingest", real_data("corpora/hep_th.parquet"))
    qf(tmp_path / "file", "run", "--until", "seal")
    shutil.copytree(tmp_path / "file", tmp_path / "service")
    qf(tmp_path / "file", "run")
    with SemanticScholar(pl.read_parquet(pairs)) as server:
        edit_settings(use(tmp_path / "service", server), services={"pace": 0})
        qf(tmp_path / "service", "run")
    labels = sql(tmp_path / "file", LABELS)
    assert labels.equals(sql(tmp_path / "service", LABELS))
    assert 0 < labels["addressed"].sum() < len(labels)
    assert any(row["value"] for row in qf_rows(tmp_path / "file", "evaluate", "--instrument", "citation"))
