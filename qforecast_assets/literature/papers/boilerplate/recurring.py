"""The opening and closing sentences that many papers have in common, whatever their wording.

A sentence is cut from the day on which enough papers had it, so later papers change no earlier window (rule 1).
The shorter text is stored beside the whole one.
"""

from collections.abc import Callable

import polars as pl

from qforecast_assets.common.text.sentences import CONFLICT, OPEN_PROBLEM
from qforecast_assets.common.text.terms import STOP_WORDS

RECURRING_PAPERS = 10
# A shorter piece, such as "Rev." or "(2017).", is cut only along with a longer one.
SENTENCE_WORDS = 4
ENDS = [". ", "? ", "! ", "] ", ".) ", '." ', ".” "]
CUT = ["cut_head", "cut_tail"]


def one_to_a_line(text: pl.Expr) -> pl.Expr:
    """Its sentences."""
    return text.str.replace_many(ENDS, [end.replace(" ", "\n") for end in ENDS]).str.replace_all("\n([a-z])", " ${1}")


def sentences_of(text: pl.Expr) -> pl.Expr:
    return one_to_a_line(text).str.split("\n")


def sentence_keys(rows: pl.DataFrame) -> pl.DataFrame:
    """Equal for sentences that differ only in their figures and links, or in a last full stop."""
    abstract = pl.col("abstract")
    masked = one_to_a_line(abstract).str.replace_all(r"https?://\S*[^\s.]|[0-9]+", "0").str.strip_suffix(".") + "."
    return rows.select(sentences=masked.str.split("\n").list.eval(pl.element().hash()), words=abstract.hash())


def first_holders(texts: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """Of each sentence that enough papers have. Copies and versions of one paper count once."""
    common = sentences.group_by("key").len().filter(pl.col("len") >= RECURRING_PAPERS)
    holders = sentences.join(common, on="key", how="semi").join(texts.drop("sentences"), on="number").sort("number")
    for same in ("words", "paper_id"):
        holders = holders.unique(["key", same], keep="first", maintain_order=True)
    return holders.group_by("key").head(RECURRING_PAPERS).filter(pl.len().over("key") == RECURRING_PAPERS)


def boilerplate(holders: pl.DataFrame) -> pl.DataFrame:
    """Those that are about neither their papers' subject nor an open problem, and `since` when they recur."""

    def content(text: str) -> pl.Expr:
        return pl.col(text).str.to_lowercase().str.extract_all(r"\p{L}{3,}").list.set_difference(STOP_WORDS)

    sentence = pl.col("sentence")
    rows = holders.with_columns(sentence=sentences_of(pl.col("abstract")).list.get("position", null_on_oob=True))
    rows = rows.with_columns(
        says_something=(content("sentence").list.set_intersection(content("title")).list.len() >= 2)
        | sentence.str.contains(f"(?i){CONFLICT}|{OPEN_PROBLEM}"),
        is_whole=sentence.str.count_matches(r"\p{L}{2,}") >= SENTENCE_WORDS,
    )
    found = rows.group_by("key").agg(pl.col("says_something", "is_whole").mean() >= 0.5, since=pl.col("day").max())
    return found.remove("says_something").drop("says_something")


def steps_from(marked: pl.DataFrame, depth: pl.Expr, name: str) -> pl.DataFrame:
    """How many sentences go from one end of a text, and since when. One goes only with all those outside it."""
    inwards = marked.with_columns(depth.alias(name)).sort("number", name)
    unbroken = inwards.filter(pl.col(name) == pl.int_range(1, pl.len() + 1).over("number"))
    steps = unbroken.with_columns(pl.col("since").cum_max().over("number")).filter("is_whole")
    return steps.select("number", "since", name)


def find_cuts(texts: pl.DataFrame, fetch: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
    """From each version's `sentence_keys`, `paper_id` and `day`: the sentences that it loses from `cut_on`."""
    texts = texts.sort("day", "version_id").with_row_index("number")
    count = pl.col("sentences").list.len().cast(pl.Int64)
    sentences = texts.select("number", key="sentences", position=pl.int_ranges(count, dtype=pl.Int16)).filter(
        pl.col("key").list.len() > 1
    )
    sentences = sentences.explode("key", "position")
    holders = first_holders(texts, sentences)
    recurring = boilerplate(holders.join(fetch(holders["version_id"].unique()), on="version_id"))
    about = texts.select("number", "version_id", "day", count=count)
    marked = sentences.join(recurring, on="key").join(about, on="number")
    marked = marked.with_columns(pl.col("position").cast(pl.Int64), since=pl.max_horizontal("since", "day"))
    depths = pl.col("position") + 1, pl.col("count") - pl.col("position")
    steps = pl.concat([steps_from(marked, *end) for end in zip(depths, CUT, strict=True)], how="diagonal")
    days = steps.group_by("number", cut_on="since").agg(pl.col(CUT).max().fill_null(0)).sort("number", "cut_on")
    cuts = days.with_columns(pl.col(CUT).cum_max().over("number")).join(about, on="number")
    return cuts.filter(pl.sum_horizontal(CUT) < pl.col("count")).select("cut_on", *CUT, cut_from="version_id")


def cut_abstract() -> pl.Expr:
    sentences = sentences_of(pl.col("abstract")).list
    return sentences.slice(pl.col("cut_head"), sentences.len() - pl.sum_horizontal(CUT)).list.join(" ")


def with_cuts(history: pl.DataFrame, cuts: pl.DataFrame) -> pl.DataFrame:
    """Each shorter text takes over from its whole one, and from those that have lost less."""
    if cuts.is_empty():
        return history
    cuts = cuts.sort("batch").unique(["cut_from", *CUT], keep="last").sort(pl.sum_horizontal(CUT), descending=True)
    cuts = cuts.select("cut_from", "version_id", "cut_on", ends=pl.col("cut_on").cum_min().shift().over("cut_from"))
    shorter = cuts.join(history, left_on="cut_from", right_on="version_id")
    firsts = cuts.group_by(version_id="cut_from").agg(ends=pl.col("cut_on").min())
    both = pl.concat([history.join(firsts, on="version_id", how="left"), shorter], how="diagonal")
    start, end = pl.max_horizontal("valid_from", "cut_on"), pl.min_horizontal("valid_until", "ends")
    is_cut = pl.col("cut_on").is_not_null() | pl.col("ends").is_not_null()
    is_used = pl.col("valid_from").is_not_null() & (~is_cut | (pl.max_horizontal(start, "text_known") < end))
    both = both.with_columns(valid_from=pl.when(is_used).then(start), valid_until=pl.when(is_used).then(end))
    # A user may bring the shorter text too.
    return both.sort("valid_from", nulls_last=True).unique("version_id", keep="first").select(history.columns)
