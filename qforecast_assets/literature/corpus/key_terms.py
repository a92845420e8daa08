"""The words and short phrases that tell what papers are about."""

import polars as pl

from qforecast_assets.common.text.terms import STOP_WORDS

LONGEST_TERM = 3
# A term is used by at least this many papers, and by at most this share of them.
FEWEST_PAPERS, COMMONEST_SHARE = 5, 0.4
# What titles seldom say is not what papers are about.
TITLE_SHARE = 0.12
# Words with which any field reports its work. They tell how authors write, and not what about.
REPORTING = """
paper papers article study studies studied work result results show shows shown showed present presents presented
propose proposes proposed describe describes described discuss discussed investigate investigated find found obtain
obtained use uses new novel approach approaches method methods demonstrate demonstrated report reported consider
considered provide provides introduce achieve achieves achieved outperform outperforms existing recent recently
different various first second performance significant significantly good compared et al
background objective objectives conclusion conclusions aim aims purpose elsevier rights reserved copyright
""".split()  # noqa: SIM905
NO_WORDS = r"\$[^$]*\$|\\[a-z]+|state.of.the.art|https?://\S+| -|-[ -]"
PLURALS = {"ies$": "y", "(s|x|ch|sh)es$": "$1", "s$": ""}


def words_of(texts: pl.Series) -> pl.DataFrame:
    """In order. `word` is null at whatever a term cannot reach across: punctuation, a formula, a stop word."""
    tokens = (texts + ".").str.to_lowercase().str.replace_all(NO_WORDS, ".").str.extract_all(r"\w+|[^\w -]")
    word = pl.col("word")
    # A field file's word boundaries are ASCII.
    is_word = word.str.contains(r"^[a-z]\w*[a-z0-9]$") & ~word.is_in([*STOP_WORDS, *REPORTING])
    return tokens.to_frame("word").with_row_index("paper").explode("word").with_columns(pl.when(is_word).then(word))


def singulars(words: pl.Series) -> dict[str, str]:
    """Of the plurals whose singular is in use too, so that "gas" and "physics" stay."""
    known, word = words.drop_nulls().unique(), pl.col("word")
    guesses = [word.str.replace(ending, stem) for ending, stem in PLURALS.items()]
    fits = (
        pl.when(guess != word, guess.is_in(known.implode()), guess.str.len_chars() > 2).then(guess) for guess in guesses
    )
    return dict(known.to_frame("word").with_columns(singular=pl.coalesce(fits)).drop_nulls().rows())


def uses_of_terms(papers: pl.DataFrame) -> pl.DataFrame:
    """A row for each use: the `paper`'s position, the `term`, its `spelling` there, and whether it is `in_title`."""
    words = pl.concat(words_of(papers[part]).with_columns(in_title=part == "title") for part in ("title", "abstract"))
    words = words.with_columns(singular=pl.col("word").replace(singulars(words["word"])))
    found = []
    for length in range(LONGEST_TERM):
        before = [pl.col("word").shift(back) for back in range(length, 0, -1)]
        term, spelling = (pl.concat_str(*before, last, separator=" ") for last in ("singular", "word"))
        found.append(words.select("paper", "in_title", term=term, spelling=spelling).drop_nulls())
    users = pl.col("paper").n_unique().over("term")
    return pl.concat(found).filter(users.is_between(FEWEST_PAPERS, COMMONEST_SHARE * len(papers)))


def describe_terms(uses: pl.DataFrame) -> pl.DataFrame:
    """The terms that titles use: `users`, usual `spelling`, and the share of its titles `within` one longer term.

    That share is high for "monte" and for "named entity".
    """
    terms = uses.group_by("term").agg(
        pl.col("spelling").filter("in_title").mode().min(), users=pl.col("paper").n_unique(), titled=pl.sum("in_title")
    )
    parts = pl.concat(terms.select(pl.col("term").str.extract(end), "titled") for end in (r"^(.+) ", r" (.+)$"))
    longer = parts.group_by("term").agg(within=pl.max("titled"))
    return (
        terms.filter(pl.col("titled") >= TITLE_SHARE * pl.col("users"))
        .join(longer, on="term", how="left")
        .with_columns(within=pl.col("within").fill_null(0) / pl.col("titled"))
    )


def as_phrase(term: str) -> str:
    """For a field file: whole words, with a space or a hyphen between, in the singular or the plural."""
    words = term.replace(" ", "-")
    if words.endswith("y") and words[-2] not in "aeou":
        return rf"\b{words[:-1]}(y|ies)\b"
    plural = "(es)?" if words.endswith(("ss", "gas", "x", "ch", "sh")) else "" if words.endswith("s") else "s?"
    return rf"\b{words}{plural}\b"
