"""What a question is about, apart from how it is asked. Seals rest on these rules, so they never change."""

import re
from collections.abc import Iterable

import polars as pl
from Stemmer import Stemmer

from qforecast_assets.common.text.terms import STOP_WORDS, TOKEN

# These say that something is a question, not what it is about. A paper that answers it need not use them.
FRAME_STEMS = Stemmer("english").stemWords("""
    explain settle unclear unknown uncertain elusive open question poorly understood known remain debated hotly
    unanswered await tension inconsistent conflict odds contradict contradiction discrepancy discrepant disagree
    disagreement puzzle unexpected fail challenge contrast previous recent currently important significant
    implication cause underlying resolve reconcile
""".split())  # noqa: SIM905  # fmt: skip
ASKING_STEMS = FRAME_STEMS + Stemmer("english").stemWords("""
    address affect analysis answer artefact artifact ask claim consider correct effect explanation finding
    following future happen help impact influence investigate issue know lead literature make mean need
    paper please possible potential problem puzzling quote raise real really reason reflect regard relate report
    research result role say sentence solve statement study suggest systematic tell think true understand want
    wonder work wrong
""".split())  # noqa: SIM905  # fmt: skip
# The census frames its questions with these too. They are left out where the whole field is searched.
NOT_NAMING_STEMS = ASKING_STEMS + Stemmer("english").stemWords(["govern", "overcome", "cope", "improve", "achieve"])
BREAK = re.compile(r"""((?<=[?:.])["”']?\s+["“']?|,\s+(?=(?:and|or) ))""")
ASKS = r"(?i)^(\w+ )?(what|which|why|how|where|who)\b|^(is|are|was|were|do|does|did|can|could|will|would|has|have)\b"
NOT_TELLING, NOT_CONTENT = frozenset(ASKING_STEMS), frozenset(STOP_WORDS)


def spellings(texts: Iterable[str]) -> list[dict[str, str]]:
    """For each text, the stems that tell what it is about, each with a word that spells it."""
    stemmer, found = Stemmer("english"), []
    for text in texts:
        words = [word for word in re.findall(TOKEN, text) if word.lower() not in NOT_CONTENT]
        stems = stemmer.stemWords([word.lower() for word in words])
        found.append({stem: word for stem, word in zip(stems, words, strict=True) if stem not in NOT_TELLING})
    return found


def subject_of(question: str) -> str:
    pieces = BREAK.split(question)
    clauses = zip(pieces[::2], [*pieces[1::2], ""], spellings(pieces[::2]), strict=True)
    kept = "".join(clause + gap for clause, gap, telling in clauses if telling)
    return (kept or question).strip("""?.,: "“”'""")


def subjects(questions: pl.Series) -> pl.Series:
    """Each question without the clauses that only frame it, such as "How can this be explained:"."""
    return pl.Series("subject", [subject_of(question) for question in questions], pl.String)


def is_asked(questions: pl.Series, about: pl.Series) -> pl.Series:
    """Whether the subject is itself a question, and not a statement that a frame asks about."""
    return about.str.contains(ASKS) | (questions == about + "?")
