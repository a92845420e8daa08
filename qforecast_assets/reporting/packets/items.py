"""What a rater reads: a question, and each of the judge's candidates as its title and one sentence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from qforecast_assets.common.text.sentences import split_sentences
from qforecast_assets.common.text.subject import spellings

# Assumed, for the estimate of time. Nobody has been timed.
WORDS_A_MINUTE, ABSTRACTS_OPENED = 200, 1
OWN_WORK = re.compile(r"(?i)\b(we|our|this (paper|letter|work|study))\b")


@dataclass(frozen=True)
class Paper:
    title: str
    excerpt: str
    abstract: str


@dataclass(frozen=True)
class Item:
    question: str
    papers: list[Paper]

    @property
    def minutes(self) -> float:
        in_view = count_words(self.question, *(f"{paper.title} {paper.excerpt}" for paper in self.papers))
        abstract = count_words(*(paper.abstract for paper in self.papers)) / len(self.papers)
        return (in_view + ABSTRACTS_OPENED * abstract) / WORDS_A_MINUTE


def count_words(*texts: str) -> int:
    return sum(len(text.split()) for text in texts)


def excerpt(question: str, sentences: Sequence[str]) -> str:
    """The sentence with most of the question's words. It is chosen from the texts alone, so it betrays no verdict."""
    asked, *found = spellings([question, *sentences])
    # What the authors did says more than their opening remark on the topic.
    worth = {
        sentence: len(asked.keys() & stems.keys()) + 1.5 * bool(OWN_WORK.search(sentence))
        for sentence, stems in zip(sentences, found, strict=True)
    }
    return max(worth, key=worth.__getitem__, default="")


def as_items(candidates: pl.DataFrame) -> list[Item]:
    """From rows of `question_id`, `shown`, `version_id`, `title` and `abstract`, in their order."""
    texts = candidates.select("version_id", pl.col("title", "abstract").fill_null("")).unique()
    sentences = dict(split_sentences(texts).group_by("version_id").agg("sentence").rows())
    items = []
    for case in candidates.partition_by("question_id"):
        question = case["shown"][0]
        papers = [
            Paper(title or "Untitled", excerpt(question, sentences.get(version, [])), abstract or "")
            for version, title, abstract in case["version_id", "title", "abstract"].rows()
        ]
        items.append(Item(question, papers))
    return items


def duration(items: Sequence[Item]) -> str:
    minutes = sum(item.minutes for item in items)
    return (
        f"about {max(5, 5 * round(minutes / 5))} minutes"
        if minutes < 80
        else f"about {round(minutes / 30) / 2:g} hours"
    )
