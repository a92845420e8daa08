"""Reading a file of questions, in the published study's format or as a bare list."""

import json
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.layout import Layout
from qforecast_assets.common.reading.paper_ids import lost_zeros, paper_ids
from qforecast_assets.common.reading.reader import read_table, refuse_rows
from qforecast_assets.common.reading.values import DateReader, slug
from qforecast_assets.common.text.cleaning import tidy
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.study.field import Field
from qforecast_assets.study.rules import MAX_QUESTION_CHARACTERS

ID_KEYS = ["arxiv_id", "paper_id", "doi", "url"]
LAYOUT = Layout(
    {
        "question_id": ["id", "qid"],
        "question": ["question_text", "research_question", "questions"],
        "query": [],
        "cutoff": ["cutoff_date", "cutoff_year"],
        "subfield": [],
        "source": [],
        "control_subtype": [],
        "source_material": ["source_papers", "source_paper", "source_ids"],
        "addressed": ["label", "outcome"],
        "window_end": [],
        "answer_status": [],
        "rationale": [],
        "supporting_ids": [],
        "judge_model": [],
    },
    required=["question or question_id"],
    keep_others=True,
)


def read_question_rows(path: Path) -> pl.DataFrame:
    return read_table(path, LAYOUT)


def validated_questions(table: pl.DataFrame, field: Field, origin: Path | str) -> pl.DataFrame:
    """With ids, and with subfields and sources in our spelling. A subfield that is not given stays null."""
    if not field.subfields:
        raise QforecastError("The field has no subfields yet. They are found once enough papers are ingested.")
    if table["question"].count() == 0:
        raise QforecastError(f"{origin} has no questions. In a file, their column is called `question`.")
    text = pl.col("question")
    refuse_rows(table, origin, ~text.str.contains(r"\w\w").fill_null(False), "question", "Every row needs a question.")
    too_long = text.str.len_chars() > MAX_QUESTION_CHARACTERS
    refuse_rows(table, origin, too_long, "question", f"The limit is {MAX_QUESTION_CHARACTERS:,} characters.")
    if table["question_id"].count() == 0:
        table = table.with_columns(question_id=pl.format("q{}", pl.int_range(pl.len()) + 1))
    refuse_rows(table, origin, pl.col("question_id").is_null(), "question_id", "Give every row one, or none.")

    spellings = pl.DataFrame(
        [(spelling, name) for name, subfield in field.subfields.items() for spelling in (subfield.topic, name)],
        schema=["spelling", "name"],
        orient="row",
    )
    names = dict(spellings.select(slug(pl.col("spelling")), "name").rows())
    subfield = slug(pl.col("subfield")).replace_strict(names, default=None, return_dtype=pl.String)
    remedy = f"Leave it blank to have it inferred, or use one of {', '.join(field.subfields)}."
    refuse_rows(table, origin, pl.col("subfield").is_not_null() & subfield.is_null(), "subfield", remedy)
    return table.with_columns(subfield, slug(pl.col("source")), checked_queries(table, origin))


def checked_queries(table: pl.DataFrame, origin: Path | str) -> pl.Series:
    """Each as it is sealed. A row may have none."""
    queries = []
    for row, text in table["_row", "query"].rows():
        try:
            queries.append(text and str(Query.parse(text)))
        except QforecastError as error:
            raise QforecastError(f"{origin}, row {row}: {error}") from None
    return pl.Series("query", queries, pl.String)


def refuse_repeated_ids(table: pl.DataFrame, origin: Path | str, *within: str) -> None:
    repeated = ~pl.struct("question_id", *within).is_first_distinct()
    refuse_rows(table, origin, repeated, "question_id", "An earlier row has the same id.")


def with_days(table: pl.DataFrame, column: str, origin: Path | str, default: date | None = None) -> pl.DataFrame:
    """The column as dates. A bare year is its last day."""
    spelt = table[column].str.normalize("NFKC").str.replace(r"^((?:19|20)\d\d)(?:[.,]0)?$", "${1}-12-31")
    table = table.with_columns(_day=DateReader(origin)(spelt))
    unreadable = pl.col(column).is_not_null() & ~pl.col("_day").dt.year().is_between(1900, 2999).fill_null(False)
    refuse_rows(table, origin, unreadable, column, "Write it as YYYY-MM-DD.")
    return table.with_columns(pl.col("_day").fill_null(pl.lit(default, pl.Date)).alias(column)).drop("_day")


def quotations(material: object) -> Iterator[tuple[str, str | None]]:
    """Every paper in the nested `source_material`, with its sentence."""
    if isinstance(material, dict):
        if paper := next((material[key] for key in ID_KEYS if material.get(key)), None):
            yield str(paper), str(material.get("sentence") or "") or None
        material = list(material.values())
    for item in material if isinstance(material, list) else []:
        yield from quotations(item)


def listed_ids(cell: pl.Expr) -> pl.Expr:
    """Without the words and category tags that ids are cited with."""
    cited_with = r"(?i)\[[a-z-]+(\.[a-z-]+)?\]|\b(arxiv( preprint| e-?prints?)?|doi):? "
    ids = cell.str.replace_all(cited_with, " ").str.extract_all(r"""[^\s,;|\[\]"']+""")
    return ids.list.eval(pl.element().str.strip_chars("()<>").map_batches(paper_ids, pl.String, is_elementwise=True))


def evidence_of(table: pl.DataFrame, origin: Path | str) -> pl.DataFrame:
    """From `source_material`: the published study's JSON, or a plain list of paper ids."""
    rows = []
    lost = listed_ids(pl.col("source_material")).list.eval(lost_zeros(pl.element())).list.any()
    plain = ~pl.col("source_material").str.contains("{", literal=True)
    refuse_rows(table, origin, plain & lost, "source_material", "An id has lost zeros; save the column as text.")
    listed = table.with_columns(ids=listed_ids(pl.col("source_material"))).drop_nulls("source_material")
    for row, cutoff, question, material, ids in listed[
        "_row", "cutoff", "question_id", "source_material", "ids"
    ].rows():
        try:
            found = (
                quotations(json.loads(material, parse_float=str, strict=False))
                if "{" in material
                else [(i, None) for i in ids]
            )
            rows += [(cutoff, question, position, *quoted) for position, quoted in enumerate(found)]
        except ValueError, RecursionError:
            raise QforecastError(f"{origin}, row {row}: source_material is not valid JSON.") from None
    schema = {
        "cutoff": pl.Date,
        "question_id": pl.String,
        "position": pl.Int64,
        "paper_id": pl.String,
        "sentence": pl.String,
    }
    return pl.DataFrame(rows, schema, orient="row").with_columns(tidy(pl.col("sentence")))
