"""One theme for all the ways of writing a name, and none that only repeats another."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from Stemmer import Stemmer

from qforecast_assets.common.text.terms import STOP_WORDS
from qforecast_assets.forecasting.questions.abbreviations import Synonyms, searched_words
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable

MOST_FORMS = 12
# An abbreviation this long, such as CRISPR, is better known than what it stands for.
READ_AS_A_WORD = 5
# Two themes are one if each has this share of its papers in the other.
SAME = 0.5
# A name is a fragment of a longer one that has this share of its papers.
FRAGMENT = 0.7
# "ALMA observations" only repeats "ALMA" if it has this share of its papers.
REPEATS = 0.2
# "Prompting" is a form of "prompts" if this share of its papers hold both. "Clustering" is none of "clusters".
RELATED = 0.2


@dataclass(frozen=True)
class Theme:
    name: str
    # Its words in full and in their usual spelling.
    key: str
    forms: tuple[str, ...]
    prominence: float

    @property
    def query(self) -> Query:
        return Query.of(self.forms)

    def joined_by(self, other: Theme) -> Theme:
        forms = {searched_words(form): form for form in reversed((*self.forms, *other.forms))}
        in_order = [form for form in dict.fromkeys((*self.forms, *other.forms)) if form in forms.values()]
        return replace(self, forms=tuple(in_order[:MOST_FORMS]), prominence=self.prominence + other.prominence)


def by_prominence(themes: list[Theme]) -> list[Theme]:
    return sorted(themes, key=lambda theme: (-theme.prominence, theme.key, theme.name))


def under_one_name(written: list[str], prominences: list[float], synonyms: Synonyms) -> list[Theme]:
    """Abbreviations and spellings. The theme takes a name that needs no spelling out, if it has one."""
    themes = [
        Theme(name, synonyms.key(name), synonyms.forms(name), prominence)
        for name, prominence in zip(written, prominences, strict=True)
    ]
    found: dict[str, Theme] = {}
    for theme in sorted(by_prominence(themes), key=lambda theme: synonyms.in_full(theme.name) != theme.name):
        letters = "".join(word for word in theme.key.split() if word not in STOP_WORDS)
        found[letters] = found[letters].joined_by(theme) if letters in found else theme
    long_forms = {short: long for short, long in synonyms.long_forms.items() if len(short) < READ_AS_A_WORD}
    return [replace(theme, name=long_forms.get(theme.name, theme.name)) for theme in found.values()]


def in_any_grammar(themes: list[Theme]) -> list[Theme]:
    """So "detecting communities" joins "community detection", and "epidemic spread" joins "epidemic spreading".

    Equal stems are not enough: galaxy clustering is not galaxy clusters.
    """
    stemmer, found = Stemmer("english"), dict[tuple[str, ...], Theme]()
    for theme in by_prominence(themes):
        *first, last = words = theme.name.lower().split()
        if first and first[0].endswith("ing"):
            *first, last = *words[1:], words[0]
        is_an_action = first and (last.endswith(("ing", "ion")) or stemmer.stemWord(last) == last)
        key = (
            ("action", *searched_words(" ".join(first)), stemmer.stemWord(last))
            if is_an_action
            else ("thing", theme.key)
        )
        found[key] = found[key].joined_by(theme) if key in found else theme
    return list(found.values())


def without_repeats(themes: list[Theme], past: Searchable) -> list[Theme]:
    themes = by_prominence(in_any_grammar(themes))
    matches = past.matching([theme.query for theme in themes])
    sizes, shared = np.diff(matches.indptr), sparse.triu(matches @ matches.T, 1).tocoo()
    are_close = shared.data >= RELATED * np.minimum(sizes[shared.row], sizes[shared.col])
    stemmer = Stemmer("english")
    stems = [stemmer.stemWords(theme.key.split()) for theme in themes]
    kept = dict(enumerate(themes))
    for one, other, both in sorted(
        zip(*(part[are_close].tolist() for part in (*shared.coords, shared.data)), strict=True)
    ):
        if one not in kept or other not in kept:
            continue
        short, long = sorted((one, other), key=lambda number: len(themes[number].key))
        overlap = both / max(sizes[one], sizes[other])
        if stems[one] == stems[other]:
            kept[one] = kept[one].joined_by(kept.pop(other))
        elif f" {themes[short].key} " in f" {themes[long].key} ":
            is_first = themes[long].key.startswith(themes[short].key)
            if overlap >= (SAME if is_first else FRAGMENT):
                kept[long] = replace(kept[long], prominence=max(kept[long].prominence, kept.pop(short).prominence))
            elif is_first and overlap >= REPEATS and len(stems[long]) == len(stems[short]) + 1:
                del kept[long]
        elif overlap >= SAME:
            del kept[other]
    return by_prominence(list(kept.values()))
