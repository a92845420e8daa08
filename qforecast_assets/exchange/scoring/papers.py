"""The past papers that are on a question, those that are only related, and whether any is on its subject at all."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from qforecast_assets.exchange.scoring.kinship import Kinship
from qforecast_assets.exchange.scoring.phrases import MOST_PHRASES, Phrase, PhraseFinder, key_phrases
from qforecast_assets.exchange.scoring.surroundings import PAPER
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.literature.papers.links import paper_link

SHOWN = 3
# A paper on a question holds all its key phrases, and more than this share of their weight in its title.
IN_TITLE = 0.5
# What any other word of the question adds to a paper's rank, where all the key phrases add 1.
FOR_A_DETAIL = 0.1
# A question has a subject if all the things that it names are joined, or as many as are ever key ones.
# Of a long question's phrases, so many are looked at for that.
MOST_JOINED = 10
RELATED = pl.Struct({**PAPER.to_schema(), "lacks": pl.List(pl.String)})
SCHEMA: dict[str, Any] = {
    "key_phrases": pl.List(pl.String),
    "on_it": pl.Int64,
    "papers_on_it": pl.List(PAPER),
    "related_papers": pl.List(RELATED),
    "no_subject": pl.String,
}


def papers_on(questions: Iterable[str], names: Synonyms, simulated: bool) -> pl.DataFrame:
    """A row for each question. `no_subject` says why no paper is on its subject, if none is."""
    finder, kinship = PhraseFinder(names), Kinship(names.past)
    papers = names.past.papers.select("paper_id", "title", "published", "url")
    rows = []
    for question in questions:
        every = finder.phrases(question)
        phrases = key_phrases(every)
        why_none = why_no_subject(key_phrases(every, MOST_JOINED), kinship)
        on_it, related = ranked(phrases, every, len(papers))
        if why_none:
            # A paper that holds them all does so by chance.
            on_it = on_it[:0]
        shown = papers[[*on_it[:SHOWN], *related]].with_columns(paper_link(simulated)).to_dicts()
        first = len(shown) - len(related)
        lacks = [[phrase.text for phrase in phrases if position not in phrase.papers] for position in related]
        others = [paper | {"lacks": lacking} for paper, lacking in zip(shown[first:], lacks, strict=True)]
        rows.append(([phrase.text for phrase in phrases], len(on_it), shown[:first], others, why_none))
    return pl.DataFrame(rows, SCHEMA, orient="row")


def ranked(phrases: list[Phrase], every: list[Phrase], papers: int) -> tuple[list[int], list[int]]:
    """All that are on it, and the best of the others. Of two that are as good, the later comes first."""
    held, in_text, in_title = np.zeros(papers, int), np.zeros(papers), np.zeros(papers)
    total = sum(phrase.weight for phrase in phrases)
    for phrase in phrases:
        held[phrase.papers] += 1
        in_text[phrase.papers] += phrase.weight / total
        in_title[phrase.titles] += phrase.weight / total
    for detail in (phrase for phrase in every if phrase not in phrases):
        in_text[detail.papers] += FOR_A_DETAIL
    is_on_it = (held == len(phrases)) & (in_title > IN_TITLE)
    found = np.flatnonzero(held)[::-1]
    found = found[np.argsort(-(in_text + in_title)[found], kind="stable")]
    return found[is_on_it[found]].tolist(), found[~is_on_it[found]][:SHOWN].tolist()


def why_no_subject(phrases: list[Phrase], kinship: Kinship) -> str | None:
    """A new question joins things that the field studies side by side. Nonsense joins things that it keeps apart."""
    if not phrases:
        return "it names no subject"
    things = [phrase for phrase in phrases if phrase.names_a_thing] or phrases
    known = [phrase for phrase in things if len(phrase.papers)]
    if not known:
        return f"no past paper is on {quoted(things)}"
    main, *others = sorted(kinship.groups(known), key=weight_of, reverse=True)
    if not others or len(main) >= MOST_PHRASES:
        return None
    return f"no past paper is on its subject: the work on {quoted(main)} lies apart from that on {quoted(others[0])}"


def weight_of(phrases: list[Phrase]) -> float:
    return sum(phrase.weight for phrase in phrases)


def quoted(phrases: list[Phrase]) -> str:
    return " and ".join(f"'{phrase.text}'" for phrase in phrases)
