"""The text of earlier versions, which only the Atom API serves.

It may leave out of a feed a version that it has, and says nothing else of one that it lacks. So a version counts as
lacking only after several feeds that answer for other versions, and that claim to be whole, have all left it out.
"""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from threading import Event

import httpx
from tqdm import tqdm

from qforecast_assets.common.cache import Cache
from qforecast_assets.common.dates import today
from qforecast_assets.literature.papers.arxiv.service import Arxiv, parse_xml

log = logging.getLogger("qforecast")
# With two witnesses, a hundred.
IDS_PER_REQUEST = 98
# The second holds once a feed has left out a version that a later one brought.
OMISSIONS_TO_BELIEVE, OMISSIONS_IF_ERRATIC = 6, 20
BELIEVED_FOR = timedelta(days=30)
# The cache's key for the name of a version that arXiv has served.
SERVED = "served"
Text = dict[str, str]


@dataclass(frozen=True)
class Feed:
    # Title, abstract and comments by versioned id.
    texts: dict[str, Text]
    # Whether it has fewer entries than it says that it found.
    is_partial: bool = False
    # An id for whose form it refuses the whole request.
    malformed: str | None = None


def parse_feed(content: bytes) -> Feed:
    feed = parse_xml(content)
    if not feed.tag.endswith("}feed"):
        raise ValueError("it is not an Atom feed")
    texts, entries = {}, feed.findall("{*}entry")
    for entry in entries:
        address = entry.findtext("{*}id", "")
        if malformed := address.partition("#incorrect_id_format_for_")[2]:
            return Feed({}, malformed=malformed)
        tags = {"title": "{*}title", "abstract": "{*}summary", "comments": "{*}comment"}
        text = {name: entry.findtext(tag, "") for name, tag in tags.items()}
        if "/api/errors" in address:
            raise ValueError(f"arXiv reports: {text['abstract']}")
        if "/abs/" in address and text["abstract"].strip():
            texts[address.partition("/abs/")[2].strip()] = text
    return Feed(texts, is_partial=len(entries) < int(feed.findtext("{*}totalResults") or 0))


def ask(arxiv: Arxiv, versions: Sequence[str], witnesses: Sequence[str] = (), turn: int = 0) -> Feed:
    """Witnesses are versions that arXiv has. A feed that shows nothing even with them is asked for again."""

    def read(response: httpx.Response) -> Feed:
        feed = parse_feed(response.read())
        if feed.malformed and feed.malformed not in versions:
            raise ValueError(f"it refuses the id {feed.malformed}")
        if feed.malformed or not witnesses or feed.texts.keys() & versions:
            return feed
        if feed.is_partial or feed.texts.keys().isdisjoint(witnesses):
            raise ValueError("the feed is incomplete" if feed.texts else "the feed is empty")
        return feed

    # In both orders, in case it is one end of the feed that goes missing.
    names = list(dict.fromkeys([*versions, *witnesses]))[:: -1 if turn % 2 else 1]
    return arxiv.request(read, allow=400, params={"id_list": ",".join(names), "max_results": len(names)})


class EarlierTexts:
    """Each text is cached as it arrives, so an UnavailableError loses nothing."""

    def __init__(self, arxiv: Arxiv, latest: Mapping[str, str], stop: Event | None = None) -> None:
        """`latest` has, for each version that may be wanted, the version of its paper that arXiv has listed.

        With `stop` it works in the background: it shows nothing, and ends when that is set.
        """
        self.arxiv, self.latest, self.cache = arxiv, latest, Cache(f"arxiv-texts-{arxiv.url}")
        self.texts, self.lacking, self.omitted = dict[str, Text](), set[str](), set[str]()
        self.stop = stop
        self.read_cache(list(latest))

    def read_cache(self, versions: Sequence[str]) -> None:
        # Earlier releases cached a null for whatever one feed left out.
        known = {name: json.loads(entry) or {} for name, entry in self.cache.get_many(versions).items()}
        self.texts |= {name: entry for name, entry in known.items() if "abstract" in entry}
        self.lacking |= {name for name, entry in known.items() if entry.get("lacking_until", "") > str(today())}

    def outstanding(self, versions: Sequence[str]) -> list[str]:
        return [name for name in versions if name not in self.texts and name not in self.lacking]

    def batches(self, versions: Sequence[str]) -> Iterator[list[str]]:
        names = self.outstanding(versions)
        starts = range(0, len(names), IDS_PER_REQUEST)
        for start in tqdm(starts, "Fetching earlier abstracts", disable=bool(self.stop) or None, leave=False, delay=1):
            if self.stop and self.stop.is_set():
                return
            yield names[start : start + IDS_PER_REQUEST]

    def fetch(self, versions: Sequence[str]) -> None:
        for batch in self.batches(versions):
            if not self.keep(ask(self.arxiv, batch), batch):
                self.settle(batch)
        # What the feeds have left out is asked for together.
        for batch in self.batches(versions):
            self.settle(batch)

    def settle(self, batch: Sequence[str]) -> None:
        served = [name.decode() for name in self.cache.get_many([SERVED]).values()]
        omissions = 0
        while (left := self.outstanding(batch)) and omissions < self.omissions_to_believe:
            feed = ask(self.arxiv, left, [self.latest[left[0]], *served], omissions)
            omissions += not self.keep(feed, left)
        self.note_lacking(left)

    @property
    def omissions_to_believe(self) -> int:
        return OMISSIONS_TO_BELIEVE if self.omitted.isdisjoint(self.texts) else OMISSIONS_IF_ERRATIC

    def keep(self, feed: Feed, asked: Sequence[str]) -> bool:
        """Whether it said anything of them."""
        if feed.malformed in asked:
            self.note_lacking([str(feed.malformed)])
            return True
        if found := {name: feed.texts[name] for name in asked if name in feed.texts}:
            entries = {name: json.dumps(text).encode() for name, text in found.items()}
            self.cache.put_many(entries | {SERVED: min(found).encode()})
            self.texts |= found
        self.omitted.update(asked - found.keys())
        return bool(found)

    def note_lacking(self, versions: Sequence[str]) -> None:
        if versions:
            entry = json.dumps({"lacking_until": str(today() + BELIEVED_FOR)}).encode()
            self.cache.put_many(dict.fromkeys(versions, entry))
            self.lacking.update(versions)
            log.warning(
                "arXiv does not have %s earlier version(s), such as %s. Their windows leave those papers out.",
                *(len(versions), versions[0]),
            )
