"""A paper has one identity and a true history, and later text stays out of earlier windows."""

from datetime import date
from pathlib import Path

import polars as pl
import pytest

from qforecast_assets.common.reading.paper_ids import paper_ids
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import FIRST, LAST, add_papers, column, new_study, papers, qf, sql
from qforecast_tests.simulation.literature import FIELD_FILE

V1, V2 = date(2005, 3, 1), date(2010, 3, 1)


def row(name="a", text="First text.", published=V1, **more):
    return {"id": name, "title": "On ember stars", "abstract": text, "published": published} | more


def ingest(root, *rows):
    if not (root / "ledger.jsonl").exists():
        new_study(root)
    pl.DataFrame(list(rows), infer_schema_length=None).write_csv(root / "rows.csv")
    return ingest_papers(StudyFolder(root), [root / "rows.csv"])


def texts_at(root, year):
    window = Literature(StudyFolder(root)).window("ember_stars", date.min, date(year, 12, 31))
    return window.papers["abstract"].to_list()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bare", "day", "spellings"),
    [
        ("1503.00001", date(2015, 3, 1), [
            "arXiv:1503.00001 [astro-ph.GA]", "10.48550/arXiv.1503.00001", "https://arxiv.org/pdf/1503.00001v2",
            "https://doi.org/10.48550/ARXIV.1503.00001", "arxiv.org/pdf/1503.00001v1.pdf", "2015arXiv150300001X",
            "arXiv preprint arXiv:1503.00001", "http://export.arxiv.org/abs/1503.00001/?context=astro-ph",
        ]),
        ("math/0309999", date(2003, 9, 9), ["math.GT/0309999", "arXiv:math.GT/0309999v3", "arXiv:math/0309999"]),
        ("10.1086/abc.1", V1, ["doi:10.1086/ABC.1", "https://dx.doi.org/10.1086/Abc.1"]),
    ],
)  # fmt: skip
def test_every_spelling_of_an_id_is_one_paper(tmp_path, bare, day, spellings):
    for spelling in spellings:
        ingest(tmp_path, row(spelling, published=day))
    assert column(tmp_path, "SELECT paper_id FROM papers") == [bare]


@pytest.mark.slow
@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_a_paper_is_dated_by_version_1_in_whatever_order_its_rows_come(tmp_path, order, together):
    rows = [row("astro-ph/0503001v2", "Second text.", V2), row("astro-ph/0503001v1")][::order]
    for part in [rows] if together else [[one] for one in rows]:
        assert ingest(tmp_path, *part).rejected.is_empty()
    assert sql(tmp_path, "SELECT published, revised, abstract FROM papers").rows() == [(V1, V2, "Second text.")]
    assert [texts_at(tmp_path, year) for year in (2004, 2005, 2010)] == [[], ["First text."], ["Second text."]]


def test_a_later_version_alone_does_not_make_an_old_paper_new(tmp_path):
    ingest(tmp_path, row("astro-ph/0503001v2", "Second text.", V2))
    assert column(tmp_path, "SELECT published FROM papers") == [date(2005, 3, 31)]
    assert texts_at(tmp_path, 2005) == []


@pytest.mark.slow
@pytest.mark.parametrize("wrong", [{"published": date(1995, 3, 1)}, {"abstract": "Garbled."}, {"withdrawn": "yes"}])
def test_the_latest_ingest_wins_and_corrections_are_counted(tmp_path, wrong):
    ingest(tmp_path, row())
    for rows in (row() | wrong, row()):
        tally = ingest(tmp_path, rows)
        assert (tally.added, tally.corrected, tally.unchanged) == (0, 1, 0)
    assert sql(tmp_path, "SELECT published, abstract, withdrawn FROM papers").rows() == [(V1, "First text.", False)]
    assert (texts_at(tmp_path, 2004), texts_at(tmp_path, 2005)) == ([], ["First text."])
    assert StudyFolder(tmp_path).corpus_state.earliest_paper == V1
    assert ingest(tmp_path, row()).unchanged == 1


def test_a_wrong_revision_date_is_corrected_too(tmp_path):
    for year in (2010, 2006, 2010):
        ingest(tmp_path, row(revised=date(year, 3, 1)))
    assert (texts_at(tmp_path, 2009), texts_at(tmp_path, 2010)) == ([], ["First text."])


@pytest.mark.slow
@pytest.mark.parametrize("first_dated", [V1, None])
@pytest.mark.parametrize("copy", ["Second text.", "Second  text", "Third text."])
def test_an_undated_copy_never_displaces_a_dated_history(tmp_path, first_dated, copy):
    ingest(tmp_path, row(revised=first_dated), row(text="Second text.", revised=V2))
    ingest(tmp_path, row(text=copy))
    assert (texts_at(tmp_path, 2005), texts_at(tmp_path, 2010)) == (["First text."], ["Second text."])


def test_a_text_turns_out_to_be_a_revision(tmp_path):
    ingest(tmp_path, row(text="Second text."))
    ingest(tmp_path, row(text="Second text.", revised=V2))
    assert (texts_at(tmp_path, 2005), texts_at(tmp_path, 2010)) == ([], ["Second text."])


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"id": "1901.01234"}, "its arXiv id is of 2019-01"),
        ({"id": "hep-th/9901001"}, "its arXiv id is of 1999-01"),
        ({"revised": "2001-01-01"}, "before it was published"),
        ({"revised": "soon"}, "'soon' is not a date"),
    ],
)
def test_dates_that_cannot_be_true_are_rejected(tmp_path, fault, reason):
    tally = ingest(tmp_path, row("b"), row() | fault)
    assert reason in tally.rejected["reason"].item()
    assert column(tmp_path, "SELECT paper_id FROM papers") == ["b"]


def test_a_paper_that_arxiv_held_back_is_in_no_window_before_it_was_public(tmp_path):
    ingest(tmp_path, row("1012.0001", published=date(2009, 6, 1)))
    assert (texts_at(tmp_path, 2009), texts_at(tmp_path, 2010)) == ([], ["First text."])


@pytest.mark.slow
def test_an_abstract_revised_after_a_window_is_left_out_of_it_and_counted(tmp_path):
    late = pl.int_range(pl.len()) % 10 == 0
    corpus = papers().with_columns(revised=pl.when(late).then(LAST).otherwise("published"))
    root = add_papers(new_study(tmp_path, [FIRST]), corpus, LAST)
    expected = len(corpus.filter(pl.col("published") <= FIRST, revised=LAST))
    assert f"left out: {expected} at {FIRST}" in " ".join(qf(root, "run").split())
    for view in ("corpus", "candidates"):
        assert column(root, f"SELECT max(revised) FROM {view} JOIN papers USING (paper_id)")[0] < LAST
    (seal,) = StudyFolder(root).ledger.seals()
    assert (seal.left_out, seal.undated) == (expected, 0)


@pytest.mark.slow
def test_the_seal_and_the_report_say_when_texts_have_no_dates(tmp_path):
    (tmp_path / "field.toml").write_text(FIELD_FILE.read_text().replace("simulated = true", ""))
    root = add_papers(new_study(tmp_path, [FIRST], tmp_path / "field.toml"), papers(), LAST)
    qf(root, "run")
    assert StudyFolder(root).ledger.seals()[0].undated == len(papers(FIRST))
    assert "no version dates" in Path(qf(root, "report").strip()).read_text()


def test_ingest_counts_withdrawals_and_stores_text_without_markup(tmp_path):
    rows = [
        row("a", "We withdraw this paper because of an error."),
        row("b", "<jats:p>H<SUB>2</SUB>O at z &gt; 2\nu-band</jats:p>"),
    ]
    pl.DataFrame(rows).write_csv(new_study(tmp_path) / "rows.csv")
    assert "1 withdrawn" in qf(tmp_path, "ingest", tmp_path / "rows.csv")
    assert texts_at(tmp_path, 2005) == ["H2O at z > 2 u-band"]


@pytest.mark.parametrize(
    ("spelt", "bare"),
    [
        ("https://ui.adsabs.harvard.edu/abs/2012arXiv1207.1234S/abstract", "1207.1234"),
        ("2001astro.ph..2003S", "astro-ph/0102003"),
        ("astro-ph/1207.1234", "1207.1234"),
        ("https://www.alphaxiv.org/abs/1207.1234v2", "1207.1234"),
        ("https://doi.org/10.1000%2FAbc", "10.1000/abc"),
        ("survey/1207.1234", "survey/1207.1234"),
    ],
)
def test_rarer_spellings_of_an_id(spelt, bare):
    assert paper_ids(pl.Series([spelt])).item() == bare
