"""Records that are no papers."""

import json

import polars as pl
import pytest

from qforecast_assets.common.errors import QforecastError
from qforecast_tests.helpers import column, new_study, sql
from qforecast_tests.literature.test_exports import ingest, table
from qforecast_tests.standins.openalex import as_work

TITLES = {
    "an erratum": [
        "Erratum: Ember stars",
        "Corrigendum to “Ember stars”",
        "Author Correction: Ember stars",
        'Correction to "Ember stars"',
        "Ember stars (Corrigendum)",
        "Ember stars (vol 12, pg 3, 2012)",
    ],
    "a retraction notice": ["Retraction Note: Ember stars", "Ember stars (Retraction of Vol 1, Pg 2, 2012)"],
    "an expression of concern": ["Editorial Expression of Concern: Ember stars"],
    "a peer review": ["Decision letter: Ember stars", "Reply on RC2"],
    "a data set": ["Data from: Ember stars"],
    "supplementary material": ["Supplementary Information for 'Ember stars'", "Additional file 2 of Ember stars"],
    "front matter": ["Front Matter", "Proceedings of the Third Workshop on Embers"],
    None: [
        "Correction of atmospheric seeing",
        "Corrections to scaling",
        "Correction for blending in microlensing",
        "Erratic embers",
        "Errata in medical journals: a survey",
        "Retraction of pili",
        "RETRACTED: Ember stars",
        "Ember stars (with Corrigendum)",
        "Dataset for ember detection",
        "Peer review in context",
        "Supplementary information improves recall",
        "Index theory",
        'Comment on "Ember stars"',
    ],
}
TYPES = {
    "Published Erratum; Journal Article": "an erratum",
    "Correction, Addition": "an erratum",
    "Correction Erratum": "an erratum",
    "Retraction": "a retraction notice",
    "peer-review": "a peer review",
    "Data set": "a data set",
    "supplementary-materials": "supplementary material",
    "Conference review": "front matter",
    "Journal Article; Dataset": None,
    "Article; Data Paper": None,
    "Review": None,
    "Proceedings": None,
    "Article; Retracted Publication": None,
}


@pytest.fixture
def study(template):
    return template("empty", new_study)


def kinds_found(study, name, content, rows):
    reasons = dict(ingest(study, name, content).rejected["row", "reason"].rows())
    return [reasons.get(row, "").removeprefix("it is ").removesuffix(", not a paper") or None for row in rows]


def papers(**cells):
    rows = pl.DataFrame(cells).with_row_index("id", 1)
    return rows.with_columns(abstract=pl.format("Embers of kind {} glow.", "id"), published=pl.lit("2015-03-02"))


def test_a_table_without_types_loses_only_unmistakable_titles(study):
    expected = {title: kind for kind, titles in TITLES.items() for title in titles}
    found = kinds_found(study, "a.jsonl", papers(title=list(expected)).write_ndjson(), range(1, len(expected) + 1))
    assert dict(zip(expected, found, strict=True)) == expected


def test_a_type_decides_and_a_retracted_article_is_a_paper(study):
    rows = papers(document_type=list(TYPES)).with_columns(title=pl.format("Embers {}", "id"))
    found = kinds_found(study, "a.jsonl", rows.write_ndjson(), range(1, len(TYPES) + 1))
    assert dict(zip(TYPES, found, strict=True)) == TYPES
    assert column(study, "SELECT paper_id FROM papers WHERE withdrawn") == [str(len(TYPES))]


def test_a_notice_without_an_abstract_lends_its_date_to_no_paper(study):
    doi = "https://doi.org/10.5555/a"
    review = as_work(2, "Embers", "", "2014-02-03", doi=doi, type="peer-review")
    ingest(study, "a.json", json.dumps([as_work(1, "Embers", "They glow.", "2015-03-14", doi=doi), review]))
    assert sql(study, "SELECT published::TEXT FROM papers").rows() == [("2015-03-14",)]


def test_a_retracted_article_that_is_typed_as_its_notice_is_kept(study):
    work = as_work(1, "RETRACTED ARTICLE: Embers", "They glow.", "2015-03-14", type="retraction")
    assert ingest(study, "a.json", json.dumps([work])).added == 1


def test_a_file_of_errata_alone_is_refused(study):
    erratum = table(Title="Embers", Year=2015, Abstract="A sign was wrong.", Document__Type="Erratum", EID="2-s2.0-1")
    with pytest.raises(QforecastError, match=r"No paper could be used.*an erratum"):
        ingest(study, "a.csv", erratum)
