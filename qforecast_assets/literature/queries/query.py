"""A query: phrases that a paper must hold, each with its alternatives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from qforecast_assets.common.errors import QforecastError

MAX_PHRASES = 50
EXAMPLE = '("fast radio burst" OR FRB) AND origin'
TOKEN = re.compile(r'"[^"]*"|[()]|[^\s()"]+|"')
# Over the kinds of token: p is a phrase, and & and | are AND and OR.
ALTERNATIVES = r"p(?:\|p)*"
GRAMMAR = re.compile(rf"{ALTERNATIVES}|(?:p|\({ALTERNATIVES}\))(?:&?(?:p|\({ALTERNATIVES}\)))*")
KINDS = {"AND": "&", "OR": "|", "(": "(", ")": ")", '"': "?", "NOT": "?"}


@dataclass(frozen=True)
class Query:
    """A paper matches if it holds one phrase of every group."""

    groups: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, *groups: str | Sequence[str]) -> Self:
        return cls(tuple((group,) if isinstance(group, str) else tuple(group) for group in groups))

    @classmethod
    def parse(cls, text: str) -> Self:
        """As in a search engine, words side by side must all be there, and quotation marks make them a phrase."""
        tokens = TOKEN.findall(re.sub("[“”„]", '"', text))
        kinds = "".join(KINDS.get(token, "p" if re.search(r"[^\W_]", token) else "?") for token in tokens)
        if kinds.count("p") > MAX_PHRASES:
            raise QforecastError(f"A query may have at most {MAX_PHRASES} words and phrases.")
        if not GRAMMAR.fullmatch(kinds):
            raise QforecastError(f"{text[:80]!r} is not a query. Join phrases by AND and OR, as in {EXAMPLE}.")
        groups: list[list[str]] = []
        for position, token in enumerate(tokens):
            if kinds[position] == "p":
                if not kinds[:position].endswith("|"):
                    groups.append([])
                groups[-1].append(token.strip('"').strip())
        return cls.of(*groups)

    def __str__(self) -> str:
        groups = [" OR ".join(map(quoted, group)) for group in self.groups]
        if len(groups) == 1:
            return groups[0]
        return " AND ".join(
            f"({text})" if len(group) > 1 else text for text, group in zip(groups, self.groups, strict=True)
        )


def quoted(phrase: str) -> str:
    return phrase if phrase.isalnum() and phrase not in KINDS else '"' + re.sub('["“”„]', "", phrase) + '"'
