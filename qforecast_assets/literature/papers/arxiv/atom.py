"""The text of earlier versions, which only the Atom API serves."""

import json
from collections.abc import Sequence

import httpx
from tqdm import tqdm

from qforecast_assets.common.cache import Cache
from qforecast_assets.common.http import Service
from qforecast_assets.literature.papers.arxiv.oai import parse_xml
from qforecast_assets.study.settings import Services

PAUSE_SECONDS = 3
IDS_PER_REQUEST = 100
REMEDY = "A window needs the abstracts as they stood at its end. What was fetched is kept: run again later."
Text = dict[str, str]


def parse_feed(content: bytes) -> dict[str, Text]:
    """Title, abstract and comments by versioned id."""
    feed = parse_xml(content)
    if not feed.tag.endswith("}feed"):
        raise ValueError("it is not an Atom feed")
    texts = {}
    for entry in feed.iter("{*}entry"):
        _, found, version = entry.findtext("{*}id", "").partition("/abs/")
        if not found:
            raise ValueError(f"arXiv reports: {entry.findtext('{*}summary')}")
        tags = {"title": "{*}title", "abstract": "{*}summary", "comments": "{*}comment"}
        texts[version] = {name: entry.findtext(tag, "") for name, tag in tags.items()}
    return texts


def read_reply(response: httpx.Response) -> dict[str, Text]:
    if texts := parse_feed(response.read()):
        return texts
    raise ValueError("the feed is empty")


def fetch_texts(settings: Services, versions: Sequence[str]) -> dict[str, Text]:
    """Without the versions that arXiv leaves out of a feed. An empty feed is no answer, and is asked for again."""
    cache = Cache(f"arxiv-texts-{settings.atom_url}")
    texts = {version: json.loads(text) for version, text in cache.get_many(versions).items()}
    missing = [version for version in versions if version not in texts]
    starts = range(0, len(missing), IDS_PER_REQUEST)
    with Service("arXiv", settings.atom_url, settings, PAUSE_SECONDS, REMEDY) as arxiv:
        for start in tqdm(starts, "Fetching earlier abstracts", disable=None, leave=False, delay=1):
            batch = missing[start : start + IDS_PER_REQUEST]
            feed = arxiv.request(read_reply, params={"id_list": ",".join(batch), "max_results": IDS_PER_REQUEST})
            fetched = {version: feed.get(version) for version in batch}
            cache.put_many({version: json.dumps(text).encode() for version, text in fetched.items()})
            texts |= fetched
    return {version: text for version, text in texts.items() if text}
