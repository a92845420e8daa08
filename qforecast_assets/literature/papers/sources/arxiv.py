"""Papers from arXiv: its snapshot, its harvest, and the earlier versions of its abstracts."""

from qforecast_assets.literature.papers.arxiv.earlier_versions import fetch_versions_at, fetching_ahead
from qforecast_assets.literature.papers.arxiv.harvest import harvest
from qforecast_assets.literature.papers.source import PaperSource

PAPER_SOURCE = PaperSource(
    lambda study, _: harvest(study),
    keeps_current=True,
    fetch_earlier_versions=fetch_versions_at,
    fetching_ahead=fetching_ahead,
)
