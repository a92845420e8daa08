"""The papers that an opened question lists, and their links."""

from datetime import date

import polars as pl
import pytest

from qforecast_assets.literature.corpus.whole_field import WholeField
from qforecast_assets.literature.papers.links import paper_link
from qforecast_assets.reporting.report.trends import measure_trends
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import SECOND, add_papers, new_study, papers, qf
from qforecast_tests.reporting.pages import in_browser, packed_data

CUTOFF, LATER = date(2020, 12, 31), date(2021, 6, 30)


def test_later_papers_are_listed_uncounted_and_an_uncounted_venue_is_left_out():
    rows = pl.DataFrame(
        {
            "paper_id": ["before", "joined", "source", "since", "too_late"],
            "title": "Parsing",
            "abstract": "",
            "venue": ["old", "new", "old", "old", "old"],
            "published": [CUTOFF, CUTOFF, CUTOFF, LATER, date(2022, 1, 1)],
        }
    ).with_columns(published_from="published", version_id="paper_id")
    queries = pl.DataFrame({"question_id": ["q"], "query": "parsing", "left_out": [["source"]]})
    trends = measure_trends(WholeField.of(rows), queries, CUTOFF, [CUTOFF], LATER, pl.col("venue") == "old")
    assert trends.questions["near", "later_papers"].row(0) == ([1], ["since"])
    assert trends.years.rows() == [(CUTOFF, 2)]


def test_an_id_of_the_acl_anthology_is_linked_unless_the_paper_has_its_own_page():
    ids = ["2023.acl-long.665", "P19-1296", "D19-1242", "2023.report.1", "B12-3456"]
    rows = pl.DataFrame({"paper_id": ids, "url": [None, None, "https://example.org/a", None, None]})
    anthology = [f"https://aclanthology.org/{name}/" for name in ids[:2]]
    assert rows.select(paper_link(False))["url"].to_list() == [*anthology, "https://example.org/a", None, None]


@pytest.mark.slow
def test_an_embargoed_question_lists_papers_to_read_and_no_outcome(tmp_path):
    root, through = tmp_path / "study", date(SECOND.year + 1, 6, 30)
    new_study(root, [SECOND], attention=True, question_sets=[])
    add_papers(root, papers(through), through)
    qf(root, "run")
    qf(root, "report")
    assert not StudyFolder(root).ledger.labellings()
    data = packed_data(root / "report.html")
    cohort = data["cohorts"][0]
    question = next(row for row in cohort["questions"] if "later_papers" in row)
    assert cohort["years"][-1]["end"] == str(SECOND) and len(question["near"]) == len(cohort["years"])
    assert {data["papers"][paper][2] for paper in question["later_papers"]} == {through.year}
    with in_browser(root / "report.html") as page:
        page.goto(f"{page.url}#explore?open={question['id']}&of={cohort['name']}")
        since = page.locator("dialog[open]").inner_text().partition("Papers since")[2]
        assert f"up to {through}, for reading" in since and "embargoed" in since and "matching paper" not in since
        assert data["papers"][question["later_papers"][0]][0] in since
