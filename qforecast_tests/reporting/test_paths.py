"""A forecast in words, and which problems are neglected."""

import polars as pl
import pytest

from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.reporting.attention.neglect import with_neglect
from qforecast_assets.reporting.attention.paths import outlook_words, path_words, percent, with_paths
from qforecast_assets.reporting.attention.subject_papers import count_on_subject


def forecast(now, past, ratio, probability, withheld=None):
    low, high = (ratio and ratio * times for times in (5 / 9, 16 / 9))
    numbers = {"share_now": now, "share_past": past, "probability": probability}
    numbers |= {"ratio": ratio, "ratio_low": low, "ratio_high": high}
    rows = pl.DataFrame([numbers]).cast(pl.Float64).with_columns(matches_now=24, withheld=pl.lit(withheld, pl.String))
    return with_paths(rows).row(0, named=True)


def test_a_forecast_reads_as_a_path():
    row = forecast(0.004, 0.002, 2.25, 0.9)
    assert path_words(row) == "0.40% of papers now, 12 a year; expect 0.90% (80%: 0.50 to 1.6)"
    assert outlook_words(row) == "Rising; 90% likely to rise; long-run share 0.20%"
    assert [percent(share) for share in (0, 0.0000012, 0.256, 1.4)] == ["0", "0.00012", "26", "100"]


@pytest.mark.parametrize(
    ("now", "past", "ratio", "probability", "outlook"),
    [
        (0.02, 0.01, 1.3, 0.7, "rising"),
        (0.02, 0.01, 1.02, 0.52, "unclear"),
        # A boom that cools stays above its long-run share, and a slump that eases ends above today's.
        (0.02, 0.01, 0.7, 0.1, "unclear"),
        (0.01, 0.02, 0.7, 0.1, "unclear"),
        (0.01, 0.02, 0.49, 0.05, "unclear"),
        (0.01, 0.02, 0.3, 0.01, "fading"),
        (0, 0.02, 0.1, 0.01, "unclear"),
    ],
)
def test_rising_ends_above_both_shares_and_fading_below_both(now, past, ratio, probability, outlook):
    assert forecast(now, past, ratio, probability)["outlook"] == outlook


def test_a_path_whose_interval_holds_todays_share_only_leans():
    assert outlook_words(forecast(0.02, 0.01, 1.3, 0.7)).startswith("Leans towards rising; 70% likely to rise")


def test_a_withheld_item_gives_its_share_and_the_reason():
    row = forecast(0.004, 0.002, None, None, "A journal joined.")
    assert (row["outlook"], path_words(row)) == (None, "0.40% of papers now, 12 a year")
    assert outlook_words(row) == "No forecast. A journal joined."


@pytest.mark.parametrize("size", [1, 100])
def test_neglect_is_relative_to_the_fields_other_problems(size):
    problems = [("usual", 6, 100 * size, "steady")] * 20 + [
        ("overlooked", 12, 20 * size, "steady"),
        ("much studied", 40, 2000 * size, "growing"),
        ("lone", 1, 1, "new"),
        ("too narrow a query", 12, 2, "steady"),
        ("solved", 12, 20 * size, "no longer raised"),
    ]
    rows = pl.DataFrame(problems, ["query", "groups", "subject_papers", "raised"], orient="row")
    rows = rows.with_columns(papers="groups", matches_past="subject_papers")
    rows = with_neglect(rows)
    assert rows.filter("neglected")["query"].to_list() == ["overlooked"]
    assert rows["neglect"][0] == 1 and not with_neglect(rows.filter(query="lone"))["neglected"].any()


def test_a_busy_subject_is_not_neglected_because_its_query_is_narrow():
    problems = [("narrow", 15, 19, 345), ("overlooked", 9, 12, 14), *[("usual", 3, 40, 80)] * 10]
    rows = pl.DataFrame(problems, ["query", "groups", "matches_past", "subject_papers"], orient="row")
    rows = with_neglect(rows.with_columns(papers="groups", raised=pl.lit("steady")))
    assert rows.filter("neglected")["query"].to_list() == ["overlooked"]


def test_a_problem_with_hundreds_of_papers_is_not_neglected():
    problems = [("everywhere", 300, 600), ("overlooked", 9, 12), *[("usual", 3, 40)] * 10]
    rows = pl.DataFrame(problems, ["query", "groups", "subject_papers"], orient="row")
    rows = with_neglect(rows.with_columns(papers="groups", matches_past="subject_papers", raised=pl.lit("steady")))
    assert rows.filter("neglected")["query"].to_list() == ["overlooked"]


def test_the_work_on_a_subject_is_counted_in_any_order_and_form_of_its_words():
    titles = [
        "Faithful explanations of parsers",
        "On the faithfulness of an explanation",
        "Explanations that users like",
        "The origin of glacier surges",
        "A surging glacier",
        "The coincidence problem",
        "A coincidence of detectors",
    ]
    past = Searchable.of(pl.DataFrame({"title": titles, "abstract": "Nothing else."}))
    queries = ['"faithful explanations"', '"origin of glacier surges"', '"coincidence problem"', "glacier AND parser"]
    assert count_on_subject(queries, past) == [2, 2, 1, 0]
