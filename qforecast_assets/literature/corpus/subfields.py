"""Assigning papers to subfields by weighted phrases."""

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.text.cleaning import fast
from qforecast_assets.literature.papers.versions import refresh_history
from qforecast_assets.study.field import Field, Subfield, phrase_pattern
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.store import part_name
from qforecast_assets.study.storage.tables import PAPER_VERSIONS, VERSION_SUBFIELDS

MAX_HITS = 3


def any_of(phrases: list[str]) -> str:
    """One pattern over lower-case text."""
    return fast("|".join(f"(?:{phrase_pattern(phrase)})" for phrase in phrases) or r"[^\s\S]")


def phrase_score(subfield: Subfield) -> pl.Expr:
    return pl.sum_horizontal(
        weight * pl.col("text").str.count_matches(any_of([phrase])).clip(upper_bound=MAX_HITS)
        for weight, phrases in subfield.phrases.items()
        for phrase in phrases
    )


def subfield_scores(texts: pl.DataFrame, field: Field) -> pl.DataFrame:
    """For rows of `text` and `categories`: row `index`, subfield and score, wherever a phrase occurs."""
    lowered = texts.lazy().with_columns(pl.all().str.to_lowercase()).with_row_index().collect().lazy()
    plans = []
    for name, subfield in field.subfields.items():
        # One pass finds the few papers that are worth counting phrase by phrase.
        mentioning = lowered.filter(pl.col("text").str.contains(any_of(subfield.all_phrases)))
        home = [category.lower() for category in subfield.categories]
        listed = pl.col("categories").str.split(" ").list.eval(pl.element().is_in(home)).list.any()
        score = phrase_score(subfield) + listed.fill_null(False)
        plans.append(mentioning.select("index", subfield=pl.lit(name), score=score))
    try:
        return pl.concat(pl.collect_all(plans))
    except pl.exceptions.ComputeError as error:
        raise QforecastError(f"A phrase of the field file cannot be used: {' '.join(str(error).split())}") from None


def assign_subfields(papers: pl.DataFrame, field: Field) -> pl.DataFrame:
    """Rows of the papers' `index` and subfield."""
    texts = papers.select("categories", text=paper_text())
    return subfield_scores(texts, field).filter(pl.col("score") >= field.threshold).drop("score")


def paper_text() -> pl.Expr:
    return pl.concat_str("title", "abstract", separator=". ").alias("text")


def refresh_subfields(study: StudyFolder) -> list[str]:
    """Assign each stored part once per field file. Returns the names of the assignments."""
    store, current = study.store, []
    with study.lock("papers"):
        refresh_history(study)
        for part in store.parts(PAPER_VERSIONS):
            key = *part.partition("/")[2].split(","), study.field.digest[:12]
            current.append(part_name(VERSION_SUBFIELDS, key))
            if not store.has(VERSION_SUBFIELDS, key):
                papers = store.read_parts(PAPER_VERSIONS, [part])
                members = assign_subfields(papers, study.field)
                store.write(VERSION_SUBFIELDS, key, members.with_columns(papers["version_id"][members["index"]]))
        for outdated in set(store.parts(VERSION_SUBFIELDS)) - set(current):
            store.path(outdated).unlink()
    return current
