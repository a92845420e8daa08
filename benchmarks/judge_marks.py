"""The candidates that a language model has marked, direct or not, for questions like those of a default cohort.

`judge_marks.csv` names a question by its digest, so the questions are drawn again here from the real data.
"""

from datetime import date
from pathlib import Path

import polars as pl
from attention_rows import open_field

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.forecasting.questions.open_questions.extraction import stated_questions
from qforecast_assets.forecasting.questions.problems.statements import find_statements
from qforecast_assets.literature.corpus.window import Window, paper_text
from qforecast_assets.literature.retrieval import retrieve_by_subject
from qforecast_assets.study.field import built_in_fields, load_field
from qforecast_assets.targets.attention.pipeline import View

MARKS = Path(__file__).with_suffix(".csv")


def read_marks() -> pl.DataFrame:
    """A row for each pair. `use` says whether it tunes the cross-encoder, and in which pass, or fits the judge."""
    marks = pl.read_csv(MARKS, schema_overrides=dict.fromkeys(["question_id", "direct", "not_direct"], pl.String))
    marks = marks.unpivot(["direct", "not_direct"], index=marks.columns[:-2]).drop_nulls()
    marks = marks.with_columns(theirs=pl.col("variable") == "direct", paper_id=pl.col("value").str.split(" "))
    return marks.drop("variable", "value").explode("paper_id")


def candidates_at(folder: Path, field: str, year: int, horizon: int, wanted: pl.Series) -> pl.DataFrame:
    problems, _ = View(open_field(field, folder), date(year, 12, 31)).census()
    papers, published = pl.read_parquet(folder / f"{field}.parquet"), pl.col("published").dt.year()
    recent, any_field = papers.filter(published.is_between(year - 2, year)), load_field(built_in_fields()["auto"])
    sources = problems, stated_questions(recent, any_field), find_statements(recent, any_field)
    questions = pl.concat(source["question"] for source in sources).drop_nulls().unique().sort().to_frame()
    questions = questions.with_columns(question_id=pl.Series(digest_of(text)[:12] for text in questions["question"]))
    later = papers.filter(published.is_between(year + 1, year + horizon)).sort("published", "paper_id")
    window = Window(later, count_terms(later.select(paper_text()).to_series()), date(year + horizon, 12, 31))
    return retrieve_by_subject(questions.filter(pl.col("question_id").is_in(wanted.implode())), window)


def marked_candidates(folder: Path) -> pl.DataFrame:
    """With the mark in `theirs`. The result is kept in the scratch folder."""
    if not (kept := folder / "marked.parquet").exists():
        marks = read_marks()
        found = pl.concat(
            candidates_at(folder, *key, some["question_id"]).join(some, on=["question_id", "paper_id"])
            for key, some in marks.group_by("field", "year", "horizon", maintain_order=True)
        )
        print(f"{len(found):,} of the {len(marks):,} marked pairs were found again")
        found.sort("field", "year", "question_id", "rank").write_parquet(kept)
    return pl.read_parquet(kept)
