"""Rows with more or fewer cells than their header."""

import csv
import io

import pytest

from qforecast_tests.helpers import real_data
from qforecast_tests.literature.test_replies import rows_of

SCOPUS = "Title,Year,Affiliations,Abstract,Funding Text 1,Funding Text 2,PubMed ID,Document Type,Source,EID"
PLAIN, LONG = "id,date,title,abstract,notes", "They glow. " * 30 + "Why?"
READ = {
    "a further funding text": (SCOPUS, "Embers,2015,X.,They glow.,A.,B.,C.,7,Article,Scopus,2-s2.0-1"),
    "a funding text fewer": (SCOPUS, "Embers,2015,X.,They glow.,A.,7,Article,Scopus,2-s2.0-1"),
    "a comma in a note": (PLAIN, "a,2015,Embers,They glow.,read, twice"),
    "no last cell": (PLAIN, "a,2015,Embers,They glow."),
    "an empty last cell": (PLAIN, "a,2015,Embers,They glow.,,"),
    "no note in the middle": ("title,notes,abstract,year", "Embers,They glow.,2015"),
    "a comma among authors": ("authors,year,title,abstract", "Ng, A,2015,Embers,They glow."),
}
REFUSED = {
    "a comma in the abstract": (SCOPUS, "Embers,2015,X,They glow, we find.,A,B,7,Article,Scopus,2-s2.0-1"),
    "a comma in the title": (PLAIN, "a,2015,Embers, at last,They glow.,note"),
    "a comma in the title, and an empty last cell": (PLAIN, "a,2015,Embers, at last,They glow.,"),
    "no title": (PLAIN, f"a,2015,{LONG},note"),
}


@pytest.mark.parametrize("case", READ)
def test_a_row_is_lined_up_where_its_cells_show_how(tmp_path, case):
    row = rows_of(tmp_path, "\n".join(READ[case]), "a.csv").row(0, named=True)
    found = row["_problem"], row["title"], row["abstract"], row["published"] or row["year"]
    assert found == (None, "Embers", "They glow.", "2015")
    if READ[case][0] == SCOPUS:
        assert (row["pmid"], row["kind"], row["record_id"]) == ("7", "Article", "2-s2.0-1")


@pytest.mark.parametrize("case", REFUSED)
def test_a_row_is_refused_rather_than_misread(tmp_path, case):
    assert "cells than the header" in rows_of(tmp_path, "\n".join(REFUSED[case]), "a.csv")["_problem"].item()


def test_cells_written_as_formulas_are_their_text(tmp_path):
    rows = rows_of(tmp_path, 'id,date,title,abstract\n="0704.0010",="2007-04-02","=""Embers""",They glow.', "a.csv")
    assert rows["paper_id", "published", "title"].row(0) == ("0704.0010", "2007-04-02", "Embers")


@pytest.mark.parametrize("name", ["scopus_1.csv", "scopus_2.csv"])
@pytest.mark.parametrize(("column", "cells"), [("Funding Texts", 0), ("Funding Texts", 3), ("References", 2)])
def test_real_scopus_rows_survive_cells_added_or_removed(tmp_path, name, column, cells):
    text = real_data(f"exports/{name}").read_text("utf-8-sig")
    csv.field_size_limit(len(text))
    header, *rows = csv.reader(io.StringIO(text))
    place, changed = header.index(column), io.StringIO()
    uneven = ([*row[:place], *["By a grant."] * cells, *row[place + 1 :]] for row in rows)
    csv.writer(changed).writerows([header, *uneven])
    assert rows_of(tmp_path, changed.getvalue(), "a.csv").to_dicts() == rows_of(tmp_path, text, "b.csv").to_dicts()
