"""Citations of papers that are known by other ids than arXiv's."""

import json
from datetime import date

import polars as pl
import pytest

from qforecast_assets import Study
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.outcomes.citations.pairs_file import citers_from_file
from qforecast_assets.outcomes.citations.semantic_scholar import citers_from_service
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import FIRST, LAST, SECOND, add_papers, new_study, papers, qf, simulated_citations, sql
from qforecast_tests.standins.semantic_scholar import SemanticScholar

SICI = "10.1002/(sici)1096-8644(199601)99:1<1::aid-ajpa1>3.0.co;2-#"
LABELS = "SELECT question_id, addressed, supporting_ids FROM labels WHERE instrument LIKE 'citation%' ORDER BY ALL"


def study_of(root, sources, citers, server=None):
    """Each paper is given as its ids."""
    dates = [date(2005, 6, 15)] * len(sources) + [date(2008, 12, 15)] * len(citers)
    rows = papers().gather_every(50).head(len(dates)).select("title", "abstract", published=pl.Series(dates))
    services = {"semantic_scholar_url": server.url} if server else {}
    new_study(root, field="auto", citations="semantic_scholar", services=services)
    return StudyFolder(add_papers(root, rows.hstack(pl.DataFrame([*sources, *citers])), SECOND))


def scholar(pairs, external_ids):
    return SemanticScholar(pl.DataFrame(pairs, ["citing", "cited"], orient="row"), external_ids=external_ids)


def found(lookups):
    return {paper: citers.paper_ids or citers.state for paper, citers in lookups}


def test_each_paper_is_asked_for_and_recognised_by_an_id_that_the_service_has(tmp_path):
    sources = [
        {"id": SICI},
        {"id": "mine-1", "pmid": "11"},
        {"id": "10.5555/unknown", "pmid": "12"},
        {"id": "0506.00001", "doi": "10.5555/article"},
        {"id": "P05-1001"},
        {"id": "10.5555/lost"},
        {"id": "mine-2"},
    ]
    citers = [{"id": "10.5555/c1"}, {"id": "mine-3", "doi": "10.5555/c2", "pmid": "22"}, {"id": "P08-1001"}]
    ids = {
        "sici": {"DOI": SICI.upper()},
        "first": {"PubMed": "11"},
        "second": {"PubMed": "12"},
        "0506.00001": {"DOI": "10.5555/article"},
        "acl": {"ACL": "P05-1001"},
        "c1": {"DOI": "10.5555/C1", "ArXiv": "0812.99999"},
        "c2": {"PubMed": "22"},
        "c3": {"ACL": "P08-1001"},
        "outside": {"DOI": "10.5555/outside"},
    }
    pairs = [
        ("c1", "sici"),
        ("outside", "sici"),
        ("c2", "first"),
        ("c2", "second"),
        ("c1", "0506.00001"),
        ("c3", "acl"),
    ]
    asked = [source["id"] for source in sources]
    with scholar(pairs, ids) as server:
        lookups = dict(citers_from_service(study_of(tmp_path, sources, citers, server), asked, FIRST, SECOND))
    expected = [["10.5555/c1"], ["mine-3"], ["mine-3"], ["10.5555/c1"], ["P08-1001"], "not_found", "no_id"]
    assert found(lookups.items()) == dict(zip(asked, expected, strict=True)) and lookups[SICI].count == 2
    sent = {name for request in server.requests if request.body for name in json.loads(request.body)["ids"]}
    assert {name for name in sent if "ARXIV" in name or "mine" in name} == {"ARXIV:0506.00001"}


@pytest.mark.parametrize(("apart", "lists"), [(True, 2), (False, 1)])
def test_two_records_of_one_paper_are_joined_and_one_is_read_once(tmp_path, apart, lists):
    ids = {"a": {"DOI": "10.5555/a"}, "b": {"PubMed": "1"}} if apart else {"a": {"DOI": "10.5555/a", "PubMed": "1"}}
    ids |= {"x": {"DOI": "10.5555/x"}, "y": {"DOI": "10.5555/y"}}
    with scholar([("x", "a"), ("y", "b" if apart else "a")], ids) as server:
        study = study_of(
            tmp_path, [{"id": "a", "doi": "10.5555/a", "pmid": "1"}], [{"id": "10.5555/x"}, {"id": "10.5555/y"}], server
        )
        assert found(citers_from_service(study, ["a"], FIRST, SECOND)) == {"a": ["10.5555/x", "10.5555/y"]}
    assert len(server.requests) == 1 + lists


def test_between_arxiv_papers_only_arxiv_ids_count(tmp_path):
    source = {"id": "0506.00001", "doi": "10.5555/a"}
    citers = [{"id": "0812.00001"}, {"id": "0812.00002", "doi": "10.5555/b"}, {"id": "10.5555/c"}]
    ids = {name: {"DOI": f"10.5555/{name}"} for name in "abc"}
    with scholar([("0812.00001", "0506.00001"), ("b", "0506.00001"), ("c", "0506.00001")], ids) as server:
        lookups = citers_from_service(study_of(tmp_path, [source], citers, server), [source["id"]], FIRST, SECOND)
        assert found(lookups) == {source["id"]: ["0812.00001", "10.5555/c"]}
    assert "DOI" not in str([(request.path, request.body) for request in server.requests])


def test_a_window_whose_papers_cannot_be_recognised_is_refused_and_doctor_says_so(tmp_path):
    with scholar([("b", "a")], {"a": {"DOI": "10.5555/a"}}) as server:
        study = study_of(tmp_path, [{"id": "10.5555/a"}], [{"id": "mine-1"}, {"id": "mine-2"}], server)
        with pytest.raises(QforecastError, match="only 0 of 2 papers"):
            list(citers_from_service(study, ["10.5555/a"], FIRST, SECOND))
        assert "only 1 of 3 papers" in Study(tmp_path).doctor().filter(service="Semantic Scholar")["detail"].item()


@pytest.mark.parametrize("prefix", ["", "PMID:", "pmid:"])
def test_a_file_of_pmids_says_nothing_of_a_paper_that_has_none(tmp_path, prefix):
    sources = [{"id": "10.5555/a", "pmid": "1"}, {"id": "10.5555/b", "pmid": "2"}, {"id": "10.5555/c"}]
    study = study_of(tmp_path, sources, [{"id": "10.5555/x", "pmid": "9"}])
    (tmp_path / "pairs.csv").write_text(f"citing,cited\n{prefix}9,{prefix}1\n")
    lookups = citers_from_file(tmp_path / "pairs.csv", Literature(study), [s["id"] for s in sources], FIRST, SECOND)
    assert found(lookups) == {"10.5555/a": ["10.5555/x"], "10.5555/b": "no_citers", "10.5555/c": "no_id"}


@pytest.mark.slow
def test_the_label_is_the_same_by_doi_and_pmid_as_from_a_file(tmp_path):
    """A paper has a DOI or a PMID, and one in fifty has neither."""
    number = pl.col("id").str.slice(4).cast(pl.Int64)
    rows = papers().with_columns(
        id=pl.format("paper-{}", number),
        doi=pl.when(number % 2 == 1).then(pl.format("10.5555/E{}", number)),
        pmid=pl.when(number % 2 == 0, number % 50 > 0).then(number.cast(pl.String)),
    )
    ids = {
        paper: {"DOI": doi} if doi else {"PubMed": pmid}
        for paper, doi, pmid in rows["id", "doi", "pmid"].rows()
        if doi or pmid
    }
    pairs = simulated_citations().select(pl.all().str.replace("sim/0{0,6}", "paper-"))
    pairs = pairs.filter(pl.col("citing").is_in(list(ids)))
    pairs.write_csv(tmp_path / "pairs.csv")
    with SemanticScholar(pairs, external_ids=ids) as server:
        for name, source in (("file", tmp_path / "pairs.csv"), ("service", "semantic_scholar")):
            root = new_study(tmp_path / name, [FIRST], citations=source, services={"semantic_scholar_url": server.url})
            qf(add_papers(root, rows, LAST), "run")
    labels, without = sql(root, LABELS), sql(root, "SELECT question_id, state, reason FROM unlabelled")
    assert set(without["state"]) == {"undefined"} and without["reason"].str.contains("no id").all()
    assert labels.equals(
        sql(tmp_path / "file", LABELS).join(without, on="question_id", how="anti", maintain_order="left")
    )
    assert 0 < labels["addressed"].sum() < len(labels)
