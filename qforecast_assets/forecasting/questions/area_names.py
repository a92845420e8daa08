"""Names for areas, from the phrases that their papers' titles hold, or from a language model."""

from datetime import date
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import AfterValidator
from scipy import sparse

from qforecast_assets.common.llm.prompts import Asker, Prompt, Reply
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.themes.names import as_written
from qforecast_assets.forecasting.questions.themes.occasions import are_usual, without_occasions
from qforecast_assets.forecasting.questions.themes.phrases import title_phrases
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable

CANDIDATES = 1_500
# Of the papers that hold a subject's name, the share that have it in the title.
IN_TITLES = 0.25
# A phrase that more of the papers hold names the whole field.
WHOLE = 0.3
MOST_PARTS = 3
# Of the titles that hold a name, the share in which it is no part of a hyphenated word.
STANDS_FREE = 0.5
# A further phrase joins a name if it describes this share of what the first one does.
WORTH_NAMING = 0.25
# Each further word makes a phrase this much better, since "dark matter" says more than "matter".
LONGER = 1.5
NAMING = """\
Today is {cutoff}, and you know of nothing published after today. The titles are from one area of a research field.
Name that area in at most six words, as a researcher in the field would head a section of a survey. The name must
cover most of the titles, and set the area apart from the other areas. Use only what the material shows."""


def is_a_name(text: str) -> str:
    text = " ".join(text.split())
    if not 2 <= len(text) <= 80:
        raise ValueError("it must be a name of 2 to 80 characters")
    return text


class AreaName(Reply):
    name: Annotated[str, AfterValidator(is_a_name)]


def area_names(members: np.ndarray, past: Searchable, synonyms: Synonyms) -> list[str]:
    """For each column of papers, the few phrases that most of its titles hold, and few of any other's."""
    members, past = members[are_usual(past)], without_occasions(past)
    phrases = title_phrases(past.papers["title"]).filter(~pl.col("verb"), ~pl.col("modifier"))
    phrases = phrases.sort(-pl.col("titles").list.len().cast(pl.Int64), "words").head(CANDIDATES)
    common = phrases["words"]
    queries = [Query.of(words) for words in common]
    in_titles, anywhere = past.matching(queries, in_title=True), past.matching(queries)
    sizes = np.maximum(anywhere.sum(axis=1), 1)
    lengths = common.str.count_matches(" ").to_numpy().clip(max=1)
    worth = (in_titles.sum(axis=1) >= IN_TITLES * sizes) * (sizes < WHOLE * len(past)) * LONGER**lengths
    # "Shot" is mostly a piece of "few-shot".
    worth *= phrases["titles"].list.len().to_numpy() >= STANDS_FREE * in_titles.sum(axis=1)
    precision = (anywhere @ members) / sizes[:, None]
    # Each phrase may name only the area where it is most at home.
    worth = worth[:, None] * precision**1.5 * np.eye(members.shape[1])[np.argmax(precision, axis=1)]
    parts = [best_phrases(common.to_list(), in_titles, *columns) for columns in zip(worth.T, members.T, strict=True)]
    chosen = [phrase for some in parts for phrase in some]
    written = dict(zip(chosen, as_written(chosen, past), strict=True))
    names = [listed(without_repeats([written[phrase] for phrase in some], synonyms)) for some in parts]
    return [name if name and names.count(name) == 1 else f"Area {number}" for number, name in enumerate(names, 1)]


def without_repeats(parts: list[str], synonyms: Synonyms) -> list[str]:
    """Without an abbreviation whose long form is there too."""
    in_full = {synonyms.key(part): part for part in sorted(parts, key=len)}
    return list(dict.fromkeys(in_full[synonyms.key(part)] for part in parts))


def best_phrases(phrases: list[str], holders: sparse.csr_array, worth: np.ndarray, is_member: np.ndarray) -> list[str]:
    unnamed, chosen, needed = is_member.copy(), list[str](), 0.0
    while len(chosen) < MOST_PARTS:
        gains = (holders @ unnamed) * worth
        if gains.max(initial=0) <= needed:
            break
        best = int(np.argmax(gains))
        needed = needed or WORTH_NAMING * gains[best]
        chosen.append(phrases[best])
        unnamed[holders[[best]].indices] = 0
        # "Atom interferometry" adds nothing to "atom interferometers".
        begins = phrases[best].split()[0]
        worth = worth * [not phrase.startswith(f"{begins} ") for phrase in phrases]
    return chosen


def names_by_model(names: list[str], titles: list[list[str]], chat: Asker, cutoff: date) -> list[str]:
    """An area keeps its name if the model gives it none, or one that another area has or is given."""
    prompts = [
        Prompt(
            NAMING.format(cutoff=cutoff),
            {"phrases": name, "titles": some, "other_areas": [other for other in names if other != name]},
            AreaName,
        )
        for name, some in zip(names, titles, strict=True)
    ]
    given = [reply.name if reply else name for reply, name in zip(chat.ask_nearly_all(prompts), names, strict=True)]
    taken = [name.lower() for name in (*names, *given)]
    return [new if taken.count(new.lower()) == 1 else old for old, new in zip(names, given, strict=True)]


def listed(parts: list[str]) -> str:
    name = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
    # "mRNA" keeps its case.
    return name[0].upper() + name[1:] if name[:2].islower() else name
