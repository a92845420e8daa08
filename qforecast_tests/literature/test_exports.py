import csv
import gzip
import io
import json
import zipfile
from datetime import date

import polars as pl
import pytest

from qforecast_assets import Study
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import attempt, column, new_study, qf, real_data, refusal, sql
from qforecast_tests.standins.openalex import as_work

TITLE, ABSTRACT, DOI = '"Ember" stars, in Gödel’s view', "AIMS: Some 5% glow & fade. We ask why.", "10.5555/ember_1"
YEAR, MONTH = (date(2015, 1, 1), date(2015, 12, 31)), (date(2015, 3, 1), date(2015, 3, 31))
DAY = date(2015, 3, 14), date(2015, 3, 14)
PAPER = "SELECT paper_id, title, abstract, published_from, published, url FROM papers"


def table(separator=",", **cells):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([[name.replace("__", " ") for name in cells], cells.values()])
    return text.getvalue()


WOS = {
    "PT": "J",
    "AU": "Ng, A",
    "TI": TITLE,
    "ID": "STARS",
    "AB": f"{ABSTRACT} (C) 2015 Elsevier Ltd. All rights reserved.",
}
WOS |= {"PD": "MAR 14", "PY": "2015", "DI": DOI, "UT": "WOS:1"}
WORK = as_work(1, TITLE, ABSTRACT, DAY[0], doi=f"https://doi.org/{DOI}")
PUBMED_XML = f"""<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "http://127.0.0.1:9/pubmed.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>2015 Nov-Dec</MedlineDate></PubDate></JournalIssue></Journal>
<ArticleTitle>"Ember" <i>stars</i>, in Gödel’s view</ArticleTitle>
<Abstract><AbstractText Label="AIMS">Some 5% glow &amp; fade.</AbstractText><AbstractText>We ask why.</AbstractText>
<CopyrightInformation>© 2015</CopyrightInformation></Abstract>
<ArticleDate><Year>2015</Year><Month>03</Month><Day>14</Day></ArticleDate></Article></MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="doi">{DOI}</ArticleId></ArticleIdList><ReferenceList><Reference>
<ArticleIdList><ArticleId IdType="doi">10.5555/other</ArticleId></ArticleIdList></Reference></ReferenceList>
</PubmedData></PubmedArticle></PubmedArticleSet>"""
SAMPLES = {
    "plain.csv": (table(DOI=DOI.upper(), Title=TITLE, Abstract=ABSTRACT, Year="2015.0"), YEAR),
    "scopus.csv": (
        table(
            Authors="Ng A.",
            Title=TITLE,
            Year=2015,
            DOI=DOI,
            Abstract=f"{ABSTRACT} © 2015, The Author(s).",
            EID="2-s2.0-1",
        ),
        YEAR,
    ),
    "scopus_2016.csv": (
        table(Title=TITLE, Year=2015, DOI=DOI, Abstract=f"© 2015 Elsevier B.V.{ABSTRACT}", EID="2-s2.0-1"),
        YEAR,
    ),
    "savedrecs.txt": ("\t".join(WOS) + "\r\n" + "\t".join(WOS.values()) + "\t\r\n", DAY),
    "savedrecs_from_excel.txt": (table("\t", **WOS), DAY),
    "savedrecs.csv": (table(";", **WOS), DAY),
    "savedrecs.ciw": (
        "FN Clarivate\nVR 1.0\n"
        + "".join(f"{k} {v.replace(' in ', chr(10) + '   in ')}\n" for k, v in WOS.items())
        + "ER\n\nEF",
        DAY,
    ),
    "zotero.csv": (
        table(
            Key="K",
            Item__Type="book",
            Publication__Year=2015,
            Title=TITLE,
            DOI=DOI,
            Abstract__Note=ABSTRACT,
            Date="2015-03",
        ),
        MONTH,
    ),
    "openalex.csv": (
        table(id=WORK["id"], abstract=ABSTRACT, display_name=TITLE, doi=WORK["doi"], publication_date=DAY[0]),
        DAY,
    ),
    "page.json": (json.dumps({"meta": {"count": 1}, "results": [WORK]}), DAY),
    "works.jsonl": (json.dumps(WORK) + "\n\n", DAY),
    "works.json": (json.dumps([WORK], indent=2, sort_keys=True), DAY),
    "ads.json": (
        json.dumps(
            {"response": {"docs": [{"title": [TITLE], "abstract": ABSTRACT, "doi": [DOI], "pubdate": "2015-03-00"}]}}
        ),
        MONTH,
    ),
    "csl.json": (
        json.dumps(
            [{"id": "a", "title": TITLE, "abstract": ABSTRACT, "DOI": DOI, "issued": {"date-parts": [["2015", 3]]}}]
        ),
        MONTH,
    ),
    "padded.ris": (
        f"TY  - JOUR\nT1  - {TITLE}\nN2\xa0 – {ABSTRACT}\nY1  - 2015/01/01/\nDO  - https://doi.org/{DOI}\nER  -",
        YEAR,
    ),
    "ris.txt": (
        f"Provider: X\n\nTY  - JOUR\nTI  - {TITLE}\nAB  - {ABSTRACT}\nDA  - MAR\nPY  - 2015\nDO  - {DOI}\nER  - \n",
        MONTH,
    ),
    "library.bib": (
        '% Saved\n@string{x = "X"}\n@Article{ng,\n Title = {{"Ember" stars, in G{\\"o}del’s view}},\n journal = x,\n'
        " abstract = {AIMS: Some 5% glow \\& fade.\n We \\emph{ask} why.},\n"
        " year = 2015, month = mar, doi = {10.5555/ember\\_1}}",
        MONTH,
    ),
    "pubmed.xml": (PUBMED_XML, DAY),
    "pubmed.nbib": (
        f"\nPMID- 7\nDP  - 2016 Winter\nTI  - {TITLE}\nLID - S1 [pii]\nLID - {DOI} [doi]\n"
        "AB  - AIMS: Some 5% glow & fade. \n      We ask why.\nDEP - 20150314\n",
        DAY,
    ),
}
# Records, the papers among them that have an abstract, and the first one's id and date. Of two dates, the earlier.
REAL = {
    "ads_bibtexabs.bib": (24, 12, "2018Wthr...73Q..35.", "2018-01-01", "2018-01-31"),
    "ads_api.json": (28, 4, "1971Sci...174..142S", "1971-10-01", "1971-10-31"),
    "openalex_page1.json": (2, 1, "https://openalex.org/W2755950973", None, "2017-09-12"),
    "openalex_8works.json": (8, 8, "https://openalex.org/W2557651091", None, "2016-11-29"),
    "openalex_2024.csv": (9, 9, "https://openalex.org/W4387881419", "2024-02-01", "2024-02-29"),
    "openalex_2026.csv": (8, 5, "https://openalex.org/W2755950973", None, "2017-09-12"),
    "scopus_1.csv": (10, 10, "2-s2.0-85189760133", "2024-01-01", "2024-12-31"),
    "scopus_2.csv": (8, 8, "2-s2.0-105030721984", "2026-01-01", "2026-12-31"),
    "wos_tab.txt": (50, 49, "WOS:000220015600001", "2004-01-01", "2004-02-29"),
    "wos_plain_1.txt": (4, 4, "WOS:000514379300001", None, "2020-12-16"),
    "wos_plain_2.txt": (8, 7, "WOS:001702577900001", None, "2026-02-25"),
    "scopus.ris": (10, 10, "2-s2.0-85189760133", "2024-01-01", "2024-12-31"),
    "wos.ris": (10, 7, "WOS:000282053100002", None, "2010-09-22"),
    "pubmed_1.xml": (3, 3, "41884867", None, "2026-03-23"),
    "pubmed_2.xml": (2, 2, "11748933", "2001-06-01", "2001-06-30"),
    "pubmed_1.nbib": (1, 1, "28754806", None, "2017-07-28"),
    "pubmed_2.nbib": (3, 3, "28441597", None, "2017-04-22"),
    "zotero.csv": (10, 8, "YVC6GC78", "2024-01-01", "2024-12-31"),
    "zotero_csl.json": (1, 1, "http://zotero.org/users/19396332/items/JZC78ECC", "2024-01-01", "2024-12-31"),
    "zotero_better_csl.json": (5, 3, "Weiner2003", "2003-01-01", "2003-12-31"),
}


@pytest.fixture
def study(template):
    return template("empty", new_study)


def ingest(root, name, content, **options):
    path = root.parent / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return ingest_papers(StudyFolder(root), [path], **options)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_gives_the_same_paper_however_it_is_saved(study, name):
    text, span = SAMPLES[name]
    assert ingest(study, name, text).added == 1
    assert sql(study, PAPER).rows() == [(DOI, TITLE, ABSTRACT, *span, f"https://doi.org/{DOI}")]
    windows = text.replace("\r\n", "\n").replace("\n", "\r\n")
    saved = {
        f"marked-{name}": windows.encode("utf-8-sig"),
        f"wide-{name}": windows.encode("utf-16"),
        f"{name}.gz": gzip.compress(text.encode()),
    }
    assert ingest(study, "saved.zip", zipped(saved)).unchanged == 3


@pytest.mark.slow
@pytest.mark.parametrize("name", REAL)
def test_real_exports_through_the_command(study, name):
    records, with_abstract, record_id, *span = REAL[name]
    said = qf(study, "ingest", real_data(f"exports/{name}"))
    assert said.startswith(
        f"{with_abstract} added, 0 already there, 0 outside simulated, {records - with_abstract} rej"
    )
    assert set(column(study, "SELECT reason FROM rejected_rows WHERE reason NOT LIKE '%not a paper'")) <= {
        "no abstract"
    }
    first = f"SELECT published_from::TEXT, published::TEXT FROM stored.paper_versions WHERE record_id = '{record_id}'"
    assert sql(study, first).rows() == [tuple(span)]


def test_an_export_with_no_paper_in_it_is_counted(study, tmp_path):
    (tmp_path / "end.json").write_text('{"meta": {"count": 2, "next_cursor": null}, "results": []}')
    assert qf(study, "ingest", tmp_path / "end.json").startswith("0 added")
    (tmp_path / "a.csv").write_text(table(Title="T", Year=2015, DOI=DOI, Abstract="[No abstract available]", EID="1"))
    assert "1 of the rejected have no abstract" in qf(study, "ingest", tmp_path / "a.csv")
    assert sql(study, "FROM papers").is_empty()


@pytest.mark.slow
def test_a_folder_is_read_past_what_is_no_export(study, tmp_path):
    kaggle = {
        "id": "0704.0010",
        "title": "K",
        "abstract": "A.",
        "versions": [{"created": "Mon, 2 Apr 2007 19:18:42 GMT"}],
    }
    files = {
        "README.txt": b'These are "my\nfiles',
        "notes.csv": b"who,what\nme,this\n",
        "pdfs/paper.pdf": b"%PDF",
        "__MACOSX/._a.ris": b"TY  - JOUR",
        "settings.xml": b"<settings/>",
        "works/manifest": b'{"entries": []}',
        "works/updated_date=2020-01-01/part_000.gz": gzip.compress(json.dumps(WORK).encode()),
        "archive.zip": zipped(
            {"../arxiv-metadata-oai-snapshot.json": "x", "in/arxiv-metadata-oai-snapshot.json": json.dumps(kaggle)}
        ),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    # The folder holds the study too, whose own tables are no input.
    for counts in ("2 added, 0 already there", "0 added, 2 already there"):
        result = attempt(study, "ingest", tmp_path)
        assert result.stdout.startswith(counts), result.output
    assert "notes.csv has no column for title" in result.stderr
    assert not list(study.rglob("unpacked-*"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ris", "TY  - JOUR\nTI  - A\nER  -\nTY  - JOUR\nTI  - B", "a record has no ER line"),
        ("a.xml", PUBMED_XML[:-60], "not well-formed XML"),
        ("a.json", SAMPLES["page.json"][0][:-20], "not valid JSON"),
        ("a.jsonl.gz", gzip.compress(json.dumps(WORK).encode())[:-20], "cut short"),
        ("a.csv", table(Title="T", Year=2015, EID="1"), "no column for abstract.*--column"),
        ("a.zip", b"PK", "cut short or damaged"),
        ("a.zip", zipped({"a.pdf": "x"}), "holds no file of papers"),
        ("a.zip", zipped({"in/a.ris": "TY  - JOUR\nTI  - B"}), "a.zip/in/a.ris is cut short"),
        ("a.zip", zipped({"a.csv": " " * 21_000_000}), "over 100 times its size"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_damaged_export_is_refused_with_its_cause(study, name, content, cause):
    with pytest.raises(QforecastError, match=cause):
        ingest(study, name, content)


@pytest.mark.slow
def test_columns_can_be_named(study, tmp_path):
    cells = {"Name": TITLE, "Abstract": "Not this.", "Summary": ABSTRACT, "When": "2015-03", "Link": "javascript:go()"}
    (tmp_path / "a.csv").write_text(table(**cells))
    named = ["--column", "title=Name", "--column", "date=when", "--column"]
    assert "no column for Sumary" in refusal(study, "ingest", tmp_path / "a.csv", *named, "abstract=Sumary")
    assert "cannot name 'text'" in refusal(study, "ingest", tmp_path / "a.csv", *named, "text=Summary")
    qf(study, "ingest", tmp_path / "a.csv", *named, "abstract=Summary")
    assert sql(study, PAPER).row(0)[1:] == (TITLE, ABSTRACT, *MONTH, None)
    columns = {"title": "Name", "abstract": "Summary", "published": "When"}
    assert Study(study).ingest(pl.DataFrame([cells]), columns=columns)["unchanged"].item() == 1


def test_bibtex_keeps_formulas_and_entries_that_share_a_key(study):
    entry = "@misc{key, title = {%s}, abstract = {%s}, year = {2015}}\n"
    formula = r"{H}$_{2}$ at $z \sim 2$ is ~10\% of {\textless}b{\textgreater}it{\textless}/b{\textgreater}"
    tally = ingest(study, "a.bib", entry % ("A", formula) + entry % ("B", "Two {broken") + entry % ("C", "Three."))
    assert column(study, "SELECT abstract FROM papers ORDER BY title") == [
        r"H$_{2}$ at $z \sim 2$ is ~10% of it",
        "Three.",
    ]
    assert tally.rejected["row"].to_list() == [2]


def test_a_chapter_in_pubmed_has_its_own_date_and_not_its_book_s(study):
    chapter = """<PubmedArticleSet><PubmedBookArticle><BookDocument><PMID>9</PMID><Book><BookTitle>Reviews</BookTitle>
    <PubDate><Year>1993</Year></PubDate></Book><ArticleTitle>Chapter</ArticleTitle>
    <Abstract><AbstractText>Over 10<sup>5</sup> with p &lt; 0.05.</AbstractText></Abstract>
    <ContributionDate><Year>2015</Year><Month>3</Month><Day>14</Day></ContributionDate>
    </BookDocument></PubmedBookArticle></PubmedArticleSet>"""
    ingest(study, "a.xml", chapter)
    assert sql(study, PAPER).rows() == [
        ("pmid:9", "Chapter", "Over 10^{5} with p < 0.05.", *DAY, "https://pubmed.ncbi.nlm.nih.gov/9/")
    ]
