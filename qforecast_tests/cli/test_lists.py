"""`questions`, `themes`, `map`, `watch` and `score`, as a reader meets them."""

import re
import shutil
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

from qforecast_assets import Study
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.reporting.attention.items import as_themes
from qforecast_assets.reporting.attention.paths import direction_words, outlook_words, path_words
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.attention.counting import matching_papers
from qforecast_tests.helpers import LAST, add_papers, attempt, new_study, papers, qf, qf_rows, refusal, sql
from qforecast_tests.reporting.pages import packed_data

pytestmark = pytest.mark.slow


@pytest.fixture
def listed(template):
    def build(root):
        add_papers(new_study(root, [LAST], attention=True, question_sets=[]), papers(), LAST)
        (root / "printed.txt").write_text(qf(root, "run"))

    return template("listed", build)


def flat(text):
    return " ".join(text.split())


def test_questions_lead_with_what_most_groups_raise(listed):
    rows = Study(listed).questions()
    assert rows["groups"].is_sorted(descending=True) and rows["groups"][0] > 1
    first = rows.drop_nulls("probability").row(0, named=True)
    text = flat(qf(listed, "questions"))
    parts = first["question"], path_words(first), outlook_words(first), first["query"], first["area"]
    assert all(part in text for part in parts) and "How far to trust" in text
    assert f"{rows['question'][0]} ({rows['groups'][0]} groups" in flat((listed / "printed.txt").read_text())
    assert rows["question"][-1] in flat(qf(listed, "questions", rows["question"][-1], "--limit", len(rows)))
    assert Study(listed).questions(area=first["area"].upper()).equals(rows.filter(area=first["area"]))
    assert first["area"] in flat(refusal(listed, "questions", "--area", "cooking"))
    assert "list of their own" in refusal(listed, "questions", "--set", "themes")


def test_recent_problems_are_raised_lately_more_than_the_rest(listed):
    study, lately = Study(listed), pl.col("raised_by_year").list.tail(2).list.sum()
    rows, recent = study.questions(), study.questions(outlook="recent")
    usual = rows.select(lately.sum() / pl.col("papers").sum()).item()
    assert len(recent) and recent.select((lately > usual * pl.col("papers")) & (pl.col("groups") > 1)).to_series().all()
    assert f"--only recent ({len(recent)})" in flat(qf(listed, "questions"))
    assert recent["question"][0] in flat(qf(listed, "questions", "--only", "recent"))


def test_themes_have_a_path_an_area_and_their_problems(listed):
    study = Study(listed)
    themes, problems = study.themes(), study.questions()
    stored = dict(sql(listed, "SELECT question_id, problems FROM themes").rows())
    assert {row["question_id"]: [one["question_id"] for one in row["problems"]] for row in themes.to_dicts()} == stored
    emerging, fading = study.themes(outlook="emerging"), study.themes(outlook="fading")
    assert len(emerging) and len(fading) and not set(emerging["question_id"]) & set(fading["question_id"])
    assert fading.select(pl.col("share_expected") < pl.max_horizontal("share_now", "share_before")).to_series().all()
    theme = themes.filter(pl.col("problems").list.len() > 0).row(0, named=True)
    text = flat(qf(listed, "themes", theme["question"]))
    parts = path_words(theme), theme["area"], theme["problems"][0]["question"], theme["authors"][0]["author"]
    assert all(part in text for part in parts) and "How far to trust" in text
    assert qf(listed, "themes", "--format", "csv").count("\n") == len(themes) + 1

    areas = study.map()
    for name, rows in (("problems", problems), ("themes", themes)):
        placed = areas.select("area", name).explode(name).unnest(name).drop_nulls("question_id")
        assert dict(placed["question_id", "area"].rows()) == dict(rows["question_id", "area"].rows())
    assert areas["area"][0] in flat(qf(listed, "map")) and len(qf_rows(listed, "map")) == len(areas)
    assert qf(listed, "map", "--format", "csv").count("\n") == len(areas) + 1


def themes_with(paths, direction):
    """From each one's papers in a thousand: before, now and expected."""
    rows = pl.DataFrame(
        {
            "question_id": name,
            "matches_by_year": [before] * 6 + [now] * 2,
            "papers_by_year": [1000] * 8,
            "matches_now": 2 * now,
            "share_now": now / 1000,
            **dict.fromkeys(["share_expected", "share_low", "share_high"], expected / 1000),
            "outlook": "unclear",
        }
        for name, (before, now, expected) in paths.items()
    )
    details = rows.select("question_id", area=None, trend=0.3, direction=pl.lit(direction), problems=None)
    return as_themes(rows, details.with_row_index("rank"))


def test_a_theme_that_has_shrunk_and_stays_down_is_fading_though_it_may_fall_no_further():
    themes = themes_with({"stays down": (12, 5, 5), "recovers": (12, 5, 13), "dips": (12, 11, 11)}, "fading")
    (row,) = themes.filter("fading").to_dicts()
    assert (row["question_id"], direction_words(row)) == ("stays down", "Has shrunk, and may level off")
    assert "down from 1.2%" in path_words(row)


def test_an_emerging_theme_says_what_its_numbers_say():
    paths = {"slips": (2, 10, 7), "holds": (2, 10, 9.5), "loses it all": (6, 10, 5), "grows": (2, 10, 11)}
    themes = themes_with(paths, "emerging")
    assert [(row["question_id"], direction_words(row)) for row in themes.filter("emerging").to_dicts()] == [
        ("holds", "Has grown, and may level off"),
        ("grows", "Has grown, and may grow further"),
        ("slips", "Has grown, but may fall back part of the way"),
    ]
    assert path_words(themes.row(0, named=True)).startswith(
        "1.0% of papers now, 10 a year, up from 0.20%; expect 0.95%"
    )


def test_fading_themes_are_named_at_the_top_beside_the_emerging_ones(listed):
    text, fading = flat(qf(listed, "themes")), Study(listed).themes(outlook="fading")
    assert (
        f"Fading themes ({len(fading)}): " in text.partition("Query:")[0] and f"--only fading ({len(fading)})" in text
    )
    assert "Fading themes" in (listed / "printed.txt").read_text()


def test_an_empty_list_says_why(listed):
    def said(*command):
        return flat(qf(listed, *command))

    count = len(Study(listed).questions())
    nothing = f"No open problem on 'sourdough' was found among the {count} open problems."
    assert said("questions", "sourdough") == said("questions", "sourdough", "--only", "rising") == nothing
    assert said("watch", "--topic", "sourdough") == nothing
    assert nothing in attempt(listed, "questions", "sourdough", "--format", "csv").stderr
    assert f"holds no paper from after {LAST}" in said("watch")

    qf(listed, "withdraw", "forecast", "growth", "--reason", "a slip")
    for command in (["questions"], ["questions", "--only", "rising"], ["themes", "--only", "fading"]):
        assert re.search(r"It was withdrawn on \S+ \(a slip\)", said(*command)), command
    assert "a forecast needs" not in said("questions", "--limit", count)
    assert said("run").count("Withdrawn on") == 1


def test_who_works_on_it_agrees_with_a_plain_count(listed):
    theme = Study(listed).themes().head(1)
    past = whole_field(StudyFolder(listed)).between(LAST.replace(year=LAST.year - 8), LAST)
    matched = past.papers.join(matching_papers(theme, past), on="paper_id")
    row = theme.row(0, named=True)
    assert row["latest_papers"][0]["published"] == matched["published"].max()
    assert row["authors"][0]["papers"] == max(Counter(matched["authors"]).values())


def test_a_card_gives_the_path_and_no_other_trend(listed):
    theme = Study(listed).themes().drop_nulls("probability").row(0, named=True)
    card = flat(qf(listed, "score", f"What explains {theme['question']}?", "--query", theme["query"]))
    assert path_words(theme).partition(" a year")[0] in card and theme["query"] in card
    assert "likely to rise" in card and "Topic trend" not in card and "How far to trust" in card


def test_a_forecast_under_the_old_count_is_shown_as_superseded(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "format_1_attention.zip", tmp_path)
    rows = Study(tmp_path).questions()
    assert rows["sealed"].all() and rows["superseded"].all() and rows["probability"].count()
    assert not rows["outlook"].count()
    assert "Superseded: " in qf(tmp_path, "questions") and "superseded" in refusal(tmp_path, "watch")
    page = Study(tmp_path).report()
    assert "is superseded" in page.read_text() and packed_data(page)["cohorts"]
