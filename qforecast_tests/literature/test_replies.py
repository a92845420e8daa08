"""Saved replies of services, in the shapes that people keep them, and the tables of further databases."""

import json
from datetime import date

import polars as pl
import pytest

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.papers.exports.reading import file_rows
from qforecast_tests.helpers import attempt, column, new_study, real_data, sql
from qforecast_tests.literature.test_exports import ABSTRACT, DAY, DOI, PUBMED_XML, SAMPLES, TITLE, ingest, table

VENUE, PREPRINT = "Ember Letters", "10.1101/123456"
CROSSREF = {
    "DOI": DOI,
    "type": "journal-article",
    "title": [TITLE],
    "abstract": f"<jats:title>Abstract</jats:title><jats:p>{ABSTRACT.replace('&', '&amp;')}</jats:p>",
    "container-title": [VENUE],
    "issued": {"date-parts": [[2015, 6]]},
    "published-online": {"date-parts": [[2015, 3, 14]]},
    "created": {"date-parts": [[2011, 1, 5]]},
}
EUROPE_PMC = {
    "id": "7",
    "source": "MED",
    "doi": DOI,
    "title": TITLE,
    "abstractText": ABSTRACT,
    "journalInfo": {"dateOfPublication": "2015 Jun", "journal": {"title": VENUE}},
    "firstPublicationDate": "2015-03-14",
}
SCHOLAR = {
    "paperId": "a" * 40,
    "externalIds": {"DOI": DOI},
    "title": TITLE,
    "abstract": ABSTRACT,
    "venue": VENUE,
    "publicationDate": "2015-03-14",
}
BIORXIV = {"doi": DOI, "title": TITLE, "abstract": ABSTRACT, "date": "2015-03-14", "version": "1", "published": "NA"}
BIORXIV |= {"server": "biorxiv"}
SERVICES = {
    "crossref": (CROSSREF, lambda found: {"message-type": "work-list", "message": {"items": found}}),
    "europe_pmc": (EUROPE_PMC, lambda found: {"hitCount": 1, "resultList": {"result": found}}),
    "scholar": (SCHOLAR, lambda found: {"total": 1, "token": None, "data": found}),
    "citations": (SCHOLAR, lambda found: {"offset": 0, "data": [{"citingPaper": one} for one in found]}),
    "biorxiv": (BIORXIV, lambda found: {"messages": [{"status": "ok"}], "collection": found}),
}
TEXT = {"Title": TITLE, "Abstract": ABSTRACT}
XML_TEXT = ABSTRACT.replace("&", "&amp;")
FILES = {
    "endnote.xml": f"""<?xml version="1.0"?><xml><records><record><rec-number>1</rec-number><titles><title>
        <style face="normal">"Ember" </style><style face="italic">stars</style><style>, in Gödel’s view</style></title>
        <secondary-title>{VENUE}</secondary-title></titles><abstract>{XML_TEXT}</abstract>
        <dates><year>2015</year><pub-dates><date>Mar 14</date></pub-dates></dates>
        <electronic-resource-num>{DOI}</electronic-resource-num></record></records></xml>""",
    "europe_pmc.xml": f"""<responseWrapper><resultList><result><id>7</id><source>MED</source><doi>{DOI}</doi>
        <title>{TITLE}</title><abstractText>{XML_TEXT}</abstractText><pubTypeList><pubType>Review</pubType></pubTypeList>
        <journalInfo><journal><title>{VENUE}</title></journal></journalInfo>
        <firstPublicationDate>2015-03-14</firstPublicationDate></result></resultList></responseWrapper>""",
    "other_abstract.xml": PUBMED_XML.replace("</JournalIssue>", f"</JournalIssue><Title>{VENUE}</Title>")
    .replace("<Abstract>", "<Unread>")
    .replace("</Abstract>", "</Unread>")
    .replace(
        "</Article>",
        '</Article><OtherAbstract Language="fre"><AbstractText>Non.</AbstractText></OtherAbstract>'
        f'<OtherAbstract Language="eng"><AbstractText>{XML_TEXT}</AbstractText></OtherAbstract>',
    ),
    "other_abstract.nbib": SAMPLES["pubmed.nbib"][0].replace("AB  -", "OAB - Non.\nOABL- fre\nOAB -")
    + f"OABL- eng\nJT  - {VENUE}\n",
    "y1.ris": f"TY  - JOUR\nT1  - {TITLE}\nAB  - {ABSTRACT}\nPY  - 2015\nY1  - 2015/03/14\nJO  - {VENUE}\n"
    f"DO  - {DOI}\nER  -",
    "ebsco.csv": table(**TEXT, Journal__Title=VENUE, Publication__Date="@", DOI=DOI, PLink="").replace(
        "@", '="3/14/2015"'
    ),
    "ebsco_newer.csv": table(an=1, **TEXT, publicationDate=20150314, source=VENUE, doi=DOI, plink=""),
    "dimensions.csv": '"About the data: Exported on May 02, 2020."\n'
    + table(Publication__ID="pub.1", DOI=DOI, **TEXT, Source__title=VENUE, Publication__date=DAY[0], PubYear=2015),
    "lens.csv": table(Lens__ID="0-1", **TEXT, Date__Published=DAY[0], Source__Title=VENUE, DOI=DOI),
    "embase.csv": table(**TEXT, Source__title=VENUE, Date__of__Publication="14 Mar 2015", DOI=DOI, PUI="L1"),
    "ieee.csv": table(**TEXT, Publication__Title=VENUE, Publication__Year=2015, DOI=DOI, Online__Date="14 Mar 2015"),
    "proquest.csv": table(**TEXT, digitalObjectIdentifier=DOI, pubdate="Mar 14, 2015", pubtitle=VENUE, year=2015),
    "ovid.csv": table(ORN=1, UI=7, TI=TITLE, SO=f"{VENUE}. 12(3):1-9, 2015 Mar 14.", AB=ABSTRACT, DO=DOI, YR=2015),
}
PAPER = "SELECT paper_id, title, abstract, published_from, published, venue FROM papers"


@pytest.fixture
def study(template):
    return template("empty", new_study)


def rows_of(folder, content, name="a.json"):
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return pl.concat(file_rows(folder / name, {}, "file", lambda rows: rows), how="diagonal")


@pytest.mark.parametrize("service", SERVICES)
def test_a_reply_gives_its_paper_in_every_shape(study, tmp_path, service):
    record, reply = SERVICES[service]
    ingest(study, "a.json", json.dumps(reply([record])))
    assert sql(study, PAPER).rows() == [(DOI, TITLE, ABSTRACT, *DAY, "bioRxiv" if service == "biorxiv" else VENUE)]
    one = rows_of(tmp_path, reply([record])).drop("_row")
    shapes = [
        (1, json.dumps(record, indent=1)),
        (1, json.dumps({"status": "ok", "message": record})),
        (2, json.dumps([None, record, record])),
        (2, json.dumps([[record], [record]])),
        (3, json.dumps([reply([]), reply([record, record]), reply([record])], indent=1)),
        (3, "\n".join(map(json.dumps, [reply([record]), record, reply([record]), reply([])]))),
    ]
    for count, text in shapes:
        assert rows_of(tmp_path, text).drop("_row").rows() == one.rows() * count
    assert ingest(study, "end.json", json.dumps(reply([]))).used == 0


@pytest.mark.parametrize("name", FILES)
def test_further_exports_give_the_same_paper(study, name):
    ingest(study, name, FILES[name])
    assert sql(study, PAPER).rows() == [(DOI, TITLE, ABSTRACT, *DAY, VENUE)]


@pytest.mark.parametrize("name", ["other_abstract.xml", "other_abstract.nbib"])
def test_pubmed_s_pointer_to_the_publisher_is_no_abstract(tmp_path, name):
    text = FILES[name].replace(XML_TEXT, "Non.").replace("AIMS: Some 5% glow & fade. \n      We ask why.", "Non.")
    assert (
        rows_of(tmp_path, text.replace("Non.", "Abstract available from the publisher."), name)["abstract"][0] is None
    )


def test_ebsco_puts_the_month_first(tmp_path):
    text = FILES["ebsco.csv"].replace("3/14/", "4/3/")
    assert rows_of(tmp_path, text, "a.csv")["published"].to_list() == ["2015-04-03"]


def test_embase_s_pmid_is_read(tmp_path):
    text = "TY  - JOUR\nT1  - A\nU2  - L600\nC5  - 77\nDB  - Medline\nER  -"
    assert rows_of(tmp_path, text, "a.ris")["pmid", "record_id"].row(0) == ("77", "L600")


def test_a_preprint_is_one_paper_of_its_first_version_s_day(study):
    second = BIORXIV | {"version": "2", "date": "2016-05-06", "abstract": "Rewritten."}
    ingest(study, "a.json", json.dumps({"collection": [second, BIORXIV]}))
    assert column(study, "SELECT published FROM papers") == [DAY[0]]
    texts = "SELECT abstract, revised FROM stored.paper_versions ORDER BY revised"
    assert sql(study, texts).rows() == [(ABSTRACT, DAY[0]), ("Rewritten.", date(2016, 5, 6))]


RETRACTED_IN, UPDATE_OF = "Ember Lett (Paris 1976). 2018 Feb 3;9(1):2.", f"bioRxiv. 2014 Jan 2;:1. doi: {PREPRINT}."
LINKED = {
    "crossref.json": CROSSREF
    | {
        "updated-by": [
            {"type": "correction", "updated": {"date-parts": [[2016, 1, 2]]}},
            {"type": "retraction", "updated": {"date-parts": [[2018, 2, 3]]}},
        ],
        "relation": {"has-preprint": [{"id-type": "doi", "id": PREPRINT}]},
    },
    "europe_pmc.json": EUROPE_PMC
    | {
        "commentCorrectionList": {
            "commentCorrection": [
                {"type": "Retraction in", "reference": RETRACTED_IN},
                {"type": "Update of", "reference": UPDATE_OF},
            ]
        }
    },
    "biorxiv.json": BIORXIV | {"version": "2", "date": "2018-02-03", "type": "WITHDRAWN", "published": PREPRINT},
    "pubmed.nbib": SAMPLES["pubmed.nbib"][0]
    + f"RIN - {RETRACTED_IN}\n      PMID: 9\nUOF - {UPDATE_OF}\nUOF - Reviews. 2010;1:2. doi: 10.5555/older.\n",
    "pubmed.xml": PUBMED_XML.replace(
        "</Article>",
        f"""</Article><CommentsCorrectionsList>
        <CommentsCorrections RefType="RetractionIn"><RefSource>{RETRACTED_IN}</RefSource></CommentsCorrections>
        <CommentsCorrections RefType="UpdateOf"><RefSource>{UPDATE_OF}</RefSource></CommentsCorrections>
        </CommentsCorrectionsList>""",
    ),
}


@pytest.mark.parametrize("name", LINKED)
def test_a_retraction_s_day_and_the_paper_s_other_form_are_read(tmp_path, name):
    withdrawn, day, other = rows_of(tmp_path, LINKED[name], name)["withdrawn", "withdrawn_on", "other_dois"].row(0)
    assert (withdrawn.lower(), day.replace("2018 Feb 3", "2018-02-03"), other) == ("true", "2018-02-03", PREPRINT)


def test_crossref_s_notices_are_known_by_what_they_update(study):
    notice = CROSSREF | {"DOI": "10.5555/notice", "update-to": [{"DOI": DOI, "type": "erratum"}]}
    tally = ingest(study, "a.json", json.dumps([CROSSREF, notice]))
    assert (tally.added, tally.rejected["reason"].to_list()) == (1, ["it is an erratum, not a paper"])


def test_records_that_give_no_paper_never_pass_unremarked(study, tmp_path):
    with pytest.raises(QforecastError, match="holds records, but not where"):
        ingest(study, "a.json", json.dumps({"hitCount": 1, "hits": [{"Title": "A", "Abstract": "B."}]}))
    (tmp_path / "good.json").write_text(json.dumps(CROSSREF))
    (tmp_path / "bare.json").write_text(json.dumps({"offset": 0, "data": [{"paperId": "b", "title": "A"}]}))
    result = attempt(study, "ingest", tmp_path / "good.json", tmp_path / "bare.json")
    assert "bare.json gave no paper" in result.stderr and "good.json" not in result.stderr


def test_openalex_s_works_are_found_in_a_wrapper_of_the_user_s_own(study):
    assert ingest(study, "a.json", f'{{"works": {SAMPLES["works.json"][0]}}}').added == 1


@pytest.mark.parametrize(
    ("name", "count"), [("crossref.json", 2), ("europepmc.json", 2), ("ebsco_cinahl.csv", 10), ("endnote.xml", 1)]
)
def test_recorded_files(study, name, count):
    assert ingest(study, name, real_data(f"awkward/{name}").read_bytes()).added == count
    assert column(study, "SELECT count(venue) FROM papers") == [count]
