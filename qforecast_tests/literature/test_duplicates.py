import itertools
import json
from datetime import date

import polars as pl
import pytest

from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.papers.aliases import current_ids
from qforecast_assets.literature.papers.links import paper_link
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import LAST, SECOND, column, new_study, papers, prediction_digests, qf, real_data, sql

RECORDS = {
    "arxiv.csv": "id,title,abstract,published\n1503.00001,Preprint,First words.,2015-03-02\n",
    "pubmed.nbib": "PMID- 7\nDP  - 2016 Feb\nTI  - Article\nAB  - Later words.\n",
    "both.bib": "@article{a, title={Article}, abstract={Later words.}, year=2016, eprint={1503.00001v2}, pmid={7}}",
}
PAPERS = "SELECT paper_id, abstract, published FROM papers ORDER BY 1"


@pytest.fixture
def study(template):
    return template("empty", new_study)


def ingest(root, name, text, **options):
    (root.parent / name).write_text(text)
    return ingest_papers(StudyFolder(root), [root.parent / name], **options)


def by_doi(abstract, day):
    return f"DOI,Title,Abstract,Date\n10.5555/A,T,{abstract},{day}\n"


@pytest.mark.slow
@pytest.mark.parametrize("order", list(itertools.permutations(RECORDS)), ids=" ".join)
def test_records_linked_by_any_id_are_the_earliest_in_any_order(study, order):
    for name in order:
        ingest(study, name, RECORDS[name])
    assert sql(study, PAPERS).rows() == [("1503.00001", "First words.", date(2015, 3, 2))]
    assert current_ids(StudyFolder(study), pl.Series(["pmid:7", "other"])).to_list() == ["1503.00001", "other"]
    stored = sorted((study / "data").rglob("*"))
    assert ingest_papers(StudyFolder(study), [study.parent / name for name in order]).unchanged == 3
    assert sorted((study / "data").rglob("*")) == stored


@pytest.mark.parametrize("step", [1, -1])
def test_a_record_without_an_abstract_still_dates_its_paper(study, step):
    for name, text in [("a.csv", by_doi("", "2014-05-06")), ("b.csv", by_doi("Words.", "2015"))][::step]:
        ingest(study, name, text)
    assert sql(study, PAPERS).rows() == [("10.5555/a", "Words.", date(2014, 5, 6))]


def test_another_file_is_merged_and_a_correction_replaces_both(study):
    ingest(study, "a.csv", by_doi("Words.", "2002"))
    merged = ingest(study, "b.csv", by_doi("Words.", "2021"))
    assert (merged.added, merged.merged, column(study, "SELECT year(published) FROM papers")) == (0, 1, [2002])
    assert ingest(study, "a.csv", by_doi("Words.", "2020"), correct=True).corrected == 1
    assert column(study, "SELECT year(published) FROM papers") == [2020]


def test_papers_that_only_seem_one_stay_apart(study):
    rows = [
        {"id": f"1503.0000{n}", "title": "T", "abstract": "A", "published": "2015-03-02", "doi": "10.5555/a"}
        for n in "12"
    ]
    ingest(study, "arxiv.jsonl", "\n".join(map(json.dumps, rows)))
    for name in "ab":
        ingest(study, f"{name}.bib", f"@misc{{ng2015, title={{{name}}}, abstract={{Words.}}, year=2015}}")
    assert len(sql(study, PAPERS)) == 4


@pytest.mark.slow
def test_a_merge_leaves_a_seal_and_its_past_as_they_were(finished):
    def sealed_past():
        return (
            Literature(StudyFolder(finished))
            .recorded_past(SECOND)["ember_stars"]
            .papers["paper_id", "version_id", "published"]
        )

    before, digests = sealed_past(), prediction_digests(finished)
    linked = papers().with_columns(doi="10.5555/" + pl.col("id"))
    assert ingest(finished, "with_dois.csv", linked.write_csv()).unchanged == len(linked)
    earlier = linked.select(
        "doi", "title", pl.col("abstract") + " Draft.", date=pl.col("published").dt.offset_by("-1d")
    )
    assert ingest(finished, "earlier.csv", earlier.write_csv()).merged == len(linked)
    assert column(finished, "SELECT count(*) FROM papers WHERE paper_id LIKE '10.5555/%'") == [len(linked)]
    assert sealed_past().equals(before)
    qf(finished, "verify")
    qf(finished, "run")
    assert prediction_digests(finished) == digests
    assert StudyFolder(finished).complete_through == LAST


@pytest.mark.slow
def test_the_real_exports_overlap(study):
    tally = ingest_papers(StudyFolder(study), [real_data("exports")])
    assert (tally.used, tally.no_abstract) == (155, 44)
    assert tally.merged >= 10
    assert column(study, "SELECT count(*) = count(DISTINCT coalesce(doi, paper_id)) FROM papers") == [True]


def test_a_link_is_to_the_web_or_is_none():
    links = {
        ("hep-th/9108028", None): "https://arxiv.org/abs/hep-th/9108028",
        ("10.1002/(sici)1<2::a>3;2-#", None): "https://doi.org/10.1002/(sici)1%3C2::a%3E3;2-%23",
        ("a", "https://example.org/a?b=1"): "https://example.org/a?b=1",
        ("b", "javascript:go()//https://example.org"): None,
        ("file:///etc/hosts", None): None,
    }
    rows = pl.DataFrame(list(links), ["paper_id", "url"], orient="row")
    assert rows.select(paper_link(simulated=False))["url"].to_list() == list(links.values())
