"""Texts whose words alone show that they cannot be scored."""

import re
from collections.abc import Mapping

import numpy as np
import polars as pl

from qforecast_assets.common.text.search import idf_of
from qforecast_assets.common.text.subject import spellings, subjects
from qforecast_assets.forecasting.questions.abbreviations import searched_words
from qforecast_assets.literature.corpus.period import Past
from qforecast_assets.literature.queries.search import Searchable

# A list of keywords has these too.
JOINING = {"and", "or", "of", "in", "with", "for"}
JUMBLE = re.compile(r"\b[Tt]he (?:(?:of|is|are|and|or|why|what|how|does|to|with) |[?.]?$)")
LONGEST_RUN, MOST_OF_IT = 8, 0.7
# A term is a key one if it has this share of the question's weight.
KEY_SHARE = 0.2


def is_keyword_list(text: str) -> bool:
    """It has none of the words that make a sentence, or is mostly one run of words without any."""
    words = re.findall(r"[^\W\d_]+(?:-\w+)*", re.sub(r"\$[^$]*\$", "", text.lower()))
    is_telling = [bool(stems) for stems in spellings(words)]
    runs = "".join("x" if telling else " " for telling in is_telling).split()
    others = {word for word, telling in zip(words, is_telling, strict=True) if not telling and len(word) > 1}
    longest, is_statement = max(map(len, runs), default=0), text.endswith(".") and len(runs) > 1
    return not (others - JOINING or is_statement) or longest > max(LONGEST_RUN, MOST_OF_IT * len(words))


def doubt_of(question: str, words: Mapping[str, str], in_field: Mapping[str, int], papers: int) -> str | None:
    """`words` spells each of its telling stems, and `in_field` counts the papers that hold a stem."""
    if not words:
        return "it names no subject"
    if sum(stem not in in_field for stem in words) > len(words) / 2:
        return "no past paper of the field uses most of its words"
    if JUMBLE.search(question):
        return "its words do not make a sentence"
    if is_keyword_list(question):
        return "it reads as a list of keywords, not as a question"
    weights = dict(zip(words, idf_of(np.array([in_field.get(stem, 0) for stem in words]), papers), strict=True))
    for stem in sorted(words, key=lambda stem: -weights[stem]):
        share = weights[stem] / sum(weights.values())
        if stem not in in_field and share >= KEY_SHARE:
            return f"no past paper of the field uses its key term '{words[stem]}'"
    return None


def doubts(questions: pl.DataFrame, past: Past, field: Searchable) -> pl.Series:
    """For each question, why it gets no score, or null."""
    found = []
    for question, words in zip(questions["question"], spellings(subjects(questions["question"])), strict=True):
        counts, papers = {stem: len(field.holding(searched_words(word))) for stem, word in words.items()}, len(field)
        if not all(counts.values()):
            # Whole abstracts may have the word. They are slow to load, and `past` lacks those in no subfield.
            used = past.rarity.frequencies.filter(pl.col("stem").is_in(list(words)))
            counts, papers = counts | dict(used["stem", "papers"].rows()), past.rarity.papers
        found.append(doubt_of(question, words, {stem: count for stem, count in counts.items() if count}, papers))
    return pl.Series("doubt", found, pl.String)
