"""The papers that an opened question lists, and their links."""

from datetime import date

import polars as pl
import pytest
from qforecast_assets.literature.nearness import count_stems

from qforecast_assets.literature.corpus.whole_field import WholeField
from qforecast_assets.literature.papers.links import paper_link
from qforecast_assets.reporting.report.trends import measure_trends
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import SECOND, add_papers, new_study, papers, qf
from qforecast_tests.reporting.pages import in_browser, packed_data

CUTOFF, LATER = date(2020, 12, 31), date(2021, 6, 30)


def test_papers_after_the_counted_years_are_listed_uncounted_and_other_scripts_come_last():
    rows = pl.DataFrame(
        {
            "paper_id": ["before", "chinese", "english", "too_late"],
            "title": ["Parsing", "句法分析 (Parsing)", "Parsing Gödel's αβ trees", "Parsing"],
            "abstract": "",
            "published": [CUTOFF, LATER, LATER, date(2022, 1, 1)],
        }
    ).with_columns(published_from="published", valid_from="published", valid_until=date.max, withdrawn=False)
    rows = rows.with_columns(withdrawn_on=pl.lit(None, pl.Date))
    field = WholeField(rows.with_row_index("row"), lambda: count_stems(rows))
    radii = pl.DataFrame({"question_id": ["q"], "terms": "pars", "radius": 0.1})
    weights = pl.DataFrame({"stem": ["pars", "tree"], "weight": 1.0})
    sources = pl.DataFrame(schema={"question_id": pl.String, "paper_id": pl.String})
    trends = measure_trends(field, radii, weights, sources, CUTOFF, [CUTOFF], LATER)
    assert trends.questions["near", "later_papers"].row(0) == ([1], ["english", "chinese"])
    assert trends.years.rows() == [(CUTOFF, 1)]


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
    (cohort,) = data["cohorts"]
    question = next(row for row in cohort["questions"] if "later_papers" in row)
    assert cohort["years"][-1]["end"] == str(SECOND) and len(question["near"]) == len(cohort["years"])
    assert {data["papers"][paper][2] for paper in question["later_papers"]} == {through.year}
    with in_browser(root / "report.html") as page:
        page.goto(f"{page.url}#explore?open={question['id']}&of={cohort['name']}")
        since = page.locator("dialog[open]").inner_text().partition("Papers since")[2]
        assert f"up to {through}, for reading" in since and "embargoed" in since and "near paper" not in since
        assert data["papers"][question["later_papers"][0]][0] in since
