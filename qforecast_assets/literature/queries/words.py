"""The words by which a paper matches a query. A seal's instrument names these rules, so they never change under it."""

import polars as pl

OPENING_WORDS = 100
WORD = r"[^\W_]+"
# Accents, also as TeX writes them, and TeX's braces.
MARKS = r"""\\['"`^~]|[{}\u0300-\u036f]"""
# The first that fits is applied, so that a plural is its singular. Short words stay, since "gas" is no plural.
PLURALS = [(r"^(..+)ies$", "y"), (r"^(.+(?:ss|x|ch|sh))es$", ""), (r"^(..+[^su])s$", "")]
# All that a recount needs to turn a text into words.
WORD_RULES = {"marks": MARKS, "word": WORD, "plurals": list(map(list, PLURALS)), "opening_words": OPENING_WORDS}


def written_words(text: pl.Expr) -> pl.Expr:
    """In lower case, with plurals as they stand. A hyphen parts two words, as a space does."""
    return text.str.normalize("NFKD").str.replace_all(MARKS, "").str.to_lowercase().str.extract_all(WORD)


def singular(word: pl.Expr) -> pl.Expr:
    return pl.coalesce(*(word.str.extract(plural) + ending for plural, ending in PLURALS), word)


def words_of(text: pl.Expr) -> pl.Expr:
    return written_words(text).list.eval(singular(pl.element()))
