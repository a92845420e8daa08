"""Whether two texts are of one paper, allowing for the edits of publication."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import polars as pl

from qforecast_assets.common.text.terms import STOP_WORDS

# Likeness is the share of two texts' words that stand in both, from 0 to 1.
ALIKE_TITLES = 0.6
REWRITTEN, EDITED, RETOUCHED, SAME = 0.65, 0.8, 0.9, 0.95
# Abstracts with fewer words than these may agree by chance, or by following a pattern. Stop words do not count.
FEW_WORDS, ENOUGH_WORDS = 8, 25
# A collaboration's long list says no more than its start does.
AUTHOR_CHARACTERS = 200
TEXTS_AT_ONCE = 1_000
ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
CARDINALS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
FIGURES = {word: str(number) for words in (ROMAN, ORDINALS, CARDINALS) for number, word in enumerate(words, 1)}
NUMBER = rf"^(\d+|l?[ivx]+|xl[ivx]*|part[a-f]|{'|'.join(FIGURES)})$"
YEAR = r"^(19|20)\d\d$"
WORD = r"\d+|\p{Han}|\p{Greek}{2,}|[\p{L}&&\P{Han}&&\P{Greek}]+"
# A title with one of these is about another paper, whose title it may repeat.
ANSWERS = ["comment", "comments", "commentary", "reply", "rejoinder", "discussion", "addendum"]


def words_of(text: pl.Expr) -> pl.Expr:
    """Sources differ in case, accents, punctuation and how they spell symbols. Figures stand apart from letters."""
    plain = text.str.replace_all(r"""\\[A-Za-z]+|\\['"`^~]|[{}]""", "").str.normalize("NFKD").str.to_lowercase()
    return plain.str.replace_all(r"\p{M}", "").str.replace(r"part ([a-f])(?-u:\b)", "part${1}").str.extract_all(WORD)


def surnames_of(authors: pl.Expr) -> pl.Expr:
    """The last word of each name that is no initial. "Doe, Ann" gives two, which does no harm."""
    listed = authors.str.head(AUTHOR_CHARACTERS).str.replace_all(r"\([^)]*\)?| et al", "").str.normalize("NFKD")
    unmarked = listed.str.replace_all(r"""\\[A-Za-z] |\\[A-Za-z]\{|[\\'’"`^~{}\p{M}]""", "")
    names = unmarked.str.replace_all(r"(?-u:\b)[A-Z]\.| [A-Z]{1,2}(?-u:\b)", " ").str.to_lowercase() + ";"
    last_words = names.str.replace_all(r" and | & |[,|]", ";").str.extract_all(r"\w[\w-]*[^\w;]*;")
    return last_words.list.eval(pl.element().str.extract(r"[\w-]+", 0))


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def each_has_more(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one - other and other - one)


@dataclass(frozen=True)
class Text:
    # The title's numbers, in their order.
    numbering: str
    title: frozenset[str]
    abstract: frozenset[str]
    surnames: frozenset[str]
    answers: frozenset[str]
    # Of the abstract.
    years: frozenset[str]
    figures: frozenset[str]

    @classmethod
    def each_of(cls, rows: pl.DataFrame) -> Iterator[Self]:
        """From `title`, `abstract` and `authors`."""
        word, title, abstract = pl.element(), pl.col("title").list, pl.col("abstract").list
        numbers = word.filter(word.str.contains(NUMBER)).replace(FIGURES)
        # Five letters make one word of a singular and its plural, and of most British and American spellings.
        stems = word.filter(~word.is_in(STOP_WORDS), ~word.str.contains(NUMBER)).str.strip_suffix("s").str.head(5)
        parts = [
            title.eval(numbers).list.join(" ").alias("numbering"),
            title.eval(stems),
            abstract.eval(stems),
            pl.col("authors"),
            title.eval(word.filter(word.is_in(ANSWERS))).alias("answers"),
            abstract.eval(word.filter(word.str.contains(YEAR))).alias("years"),
            abstract.eval(numbers).alias("figures"),
        ]
        for some in rows.iter_slices(TEXTS_AT_ONCE):
            words = some.select(words_of(pl.col("title", "abstract")), surnames_of(pl.col("authors")))
            for numbering, *sets in words.select(parts).iter_rows():
                yield cls(numbering or "", *(frozenset(part or ()) for part in sets))

    def subject_beside(self, other: Self) -> frozenset[str]:
        """What both its title and its abstract name, and the other text never does."""
        return (self.title & self.abstract) - other.title - other.abstract


def have_like_titles(one: Text, other: Text) -> bool:
    return likeness(one.title, other.title) >= ALIKE_TITLES and len(one.title & other.title) > 1


def are_siblings(one: Text, other: Text) -> bool:
    """Parts of a series, reports of two years, one method on two subjects, or a paper and a comment on it."""
    is_short = min(len(one.abstract), len(other.abstract)) < ENOUGH_WORDS
    # A paper may become part I only when it is published.
    return (
        (one.numbering != other.numbering and {one.numbering, other.numbering} != {"", "1"})
        or each_has_more(one.years, other.years)
        or (is_short and each_has_more(one.figures, other.figures))
        or bool(one.subject_beside(other) and other.subject_beside(one))
        or one.answers != other.answers
    )


def are_copies(one: Text, other: Text, side_by_side: bool = False) -> bool:
    """With no id to go by. Two texts that were published side by side must agree more."""
    words, named = min(len(one.abstract), len(other.abstract)), min(len(one.surnames), len(other.surnames))
    if words < FEW_WORDS or are_siblings(one, other):
        return False
    abstracts, is_long = likeness(one.abstract, other.abstract), words >= ENOUGH_WORDS
    same_authors = named > 0 and 2 * len(one.surnames & other.surnames) >= named
    if named and not same_authors:
        return one.title == other.title and is_long and abstracts >= SAME and not one.answers
    if one.title == other.title:
        # One may have been cut short, or have a notice at its end.
        is_part = len(one.abstract & other.abstract) >= SAME * words
        return is_part or abstracts >= (REWRITTEN if same_authors and is_long and not side_by_side else EDITED)
    if have_like_titles(one, other):
        if same_authors and not side_by_side:
            return abstracts >= EDITED
        return abstracts >= (SAME if is_long else 1)
    return same_authors and is_long and not side_by_side and abstracts >= RETOUCHED
