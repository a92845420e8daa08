"""The text of earlier versions, which only the Atom API serves."""

from collections.abc import Sequence

from qforecast_assets.papers.arxiv.oai import parse_xml
from qforecast_assets.services.http import Service
from qforecast_assets.storage.cache import Cache
from qforecast_assets.study.settings import Services

PAUSE_SECONDS = 3
IDS_PER_REQUEST = 100


def parse_feed(content: bytes) -> dict[str, str]:
    """Title and abstract by versioned id."""
    feed = parse_xml(content)
    if not feed.tag.endswith("}feed"):
        raise ValueError("it is not an Atom feed")
    texts = {}
    for entry in feed.iter("{*}entry"):
        _, found, version = entry.findtext("{*}id", "").partition("/abs/")
        if not found:
            raise ValueError(f"arXiv reports: {entry.findtext('{*}summary')}")
        texts[version] = f"{entry.findtext('{*}title')} {entry.findtext('{*}summary')}"
    return texts


def fetch_texts(settings: Services, versions: Sequence[str]) -> dict[str, str]:
    """A version that arXiv does not return has no text, so nothing quoted from it can pass the check."""
    cache = Cache(f"arxiv-versions-{settings.atom_url}")
    texts = {version: text.decode() for version, text in cache.get_many(versions).items()}
    if missing := [version for version in versions if version not in texts]:
        remedy = "Evidence cannot be checked against its version at the cutoff without it. Run again later."
        with Service("arXiv", settings.atom_url, settings, PAUSE_SECONDS, remedy) as arxiv:
            for start in range(0, len(missing), IDS_PER_REQUEST):
                query = {"id_list": ",".join(missing[start : start + IDS_PER_REQUEST]), "max_results": IDS_PER_REQUEST}
                fetched = arxiv.request(lambda response: parse_feed(response.read()), params=query)
                cache.put_many({version: text.encode() for version, text in fetched.items()})
                texts |= fetched
    return {version: texts.get(version, "") for version in versions}
