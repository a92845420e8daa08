"""The phrases of a field's titles that stand as whole names."""

import polars as pl

from qforecast_assets.common.text.terms import STOP_WORDS
from qforecast_assets.literature.queries.words import MARKS, words_of

LONGEST = 4
FEWEST_TITLES = 3
# A word with all that is joined to it, so that "in-context", "N=4", "f(R)" and "C. elegans" are never cut in two.
PIECE = r"[^\W_]+(?:\([^\W_]{1,3}\))?"
TOKEN = rf"(?:in (?:situ|vivo|vitro|silico)\b|(?:\pL\. )?{PIECE})(?:(?:[-‐‑–/.'’+^_]+| ?= ?){PIECE})*|\S"
# Words of research in general. No name holds one.
GENERAL = """
a new novel recent improved better best simple towards possible important comprehensive case study studies
approach approaches framework frameworks scenario scenarios technique techniques methodology result results review
overview introduction preliminary report comment reply erratum paper papers evidence role roles rejoinder
impact implications insights perspective perspectives application applications revisited versus vs i"""
# A name with a year in it is an event's, and a Roman number alone is none.
NO_NAME = r"\b(?:19|20)\d\d\b|^[ivx]+$"
# These say how a study was made. They may be part of a name, but are none alone.
DESIGNS = "association cohort comparative cross-sectional longitudinal prospective retrospective survey trend"
# A word is a verb if "the" follows it this often.
VERB_SHARE = 0.04
# How often a name begins a run of words, ends one, and is one. A fragment mostly has the rest of its name beside it.
OPENS, CLOSES, ALONE = 0.2, 0.22, 0.07


def plain_text(text: pl.Expr) -> pl.Expr:
    """Without accents, and without the marks that TeX sets round a symbol."""
    return text.str.normalize("NFKD").str.replace_all(rf"{MARKS}|[$\\]", "")


def title_tokens(titles: pl.Series) -> pl.DataFrame:
    """Title after title: each token's `words` as a query reads them, which are null where no name can go on."""
    text = plain_text(pl.col("title")).str.to_lowercase()
    # "Prompt-based" names prompts.
    parted = text.str.replace_all("-based", " based", literal=True) + " ."
    tokens = titles.to_frame("title").select(token=parted.str.extract_all(TOKEN)).with_row_index("title")
    tokens, token, following = tokens.explode("token"), pl.col("token"), pl.col("following")
    goes_on = ~token.is_in([*STOP_WORDS, *GENERAL.split()]) & (pl.col("words") != "")
    kinds = (
        tokens.with_columns(following=token.shift(-1))
        .group_by("token")
        .agg(
            verb=((following == "the").mean() >= VERB_SHARE) & ((following == "the").sum() > 1),
            varied=following.filter(token.str.contains("-")).unique_counts().max() <= pl.len() / 2,
        )
        # "Few-shot" stands before many words, and "anti-de" only before "Sitter".
        .with_columns(could_modify=pl.col("varied").fill_null(False))
        .with_columns(words=words_of(token).list.join(" "))
        .with_columns(words=pl.when(goes_on).then("words"))
    )
    tokens = tokens.join(kinds, on="token", how="left", maintain_order="left")
    # With no word after it, this is no article but part of a name: "Centaurus A", "hepatitis A".
    is_letter = (token == "a") & pl.col("words").shift(1).is_not_null() & pl.col("words").shift(-1).is_null()
    is_letter &= ~token.shift(-1).is_in(GENERAL.split())
    return tokens.with_columns(words=pl.when(is_letter).then(token).otherwise("words"))


def title_phrases(titles: pl.Series) -> pl.DataFrame:
    """Each name's `words`, and the positions of the `titles` that hold it.

    A `modifier`, such as "retrieval-augmented", stands before many nouns and seldom alone."""
    tokens, words = title_tokens(titles), pl.col("words")
    runs = [
        tokens.select(
            "title",
            "verb",
            words=pl.concat_str([words.shift(-step) for step in range(length)], separator=" "),
            opens=words.shift(1).is_null() | pl.col("verb").shift(1, fill_value=False),
            # "Joint entity and relation extraction" goes on.
            closes=words.shift(-length).is_null() & (pl.col("token").shift(-length) != "and"),
            could_modify=pl.col("could_modify") & (length == 1),
        )
        .drop_nulls("words")
        .filter(pl.len().over("words") >= FEWEST_TITLES)
        for length in range(1, LONGEST + 1)
    ]
    return (
        pl.concat(runs)
        .group_by("words")
        .agg(
            pl.col("opens", "closes", "verb", "could_modify").mean(),
            alone=(pl.col("opens") & pl.col("closes")).mean(),
            titles=pl.col("title").unique().sort(),
        )
        .with_columns(modifier=(pl.col("closes") < CLOSES) | (pl.col("alone") < ALONE))
        .filter(pl.col("titles").list.len() >= FEWEST_TITLES, pl.col("opens") >= OPENS)
        .filter(~pl.col("modifier") | (pl.col("could_modify") > 0.5))
        .filter(words.str.contains(r"\p{L}.*\w|\w.*\p{L}"), ~words.str.contains(NO_NAME))
        .filter(~words.str.replace(" ", "-").is_in(DESIGNS.split()))
        .select("words", "titles", "modifier", verb=pl.col("verb") > 0.5)
        .sort("words")
    )
