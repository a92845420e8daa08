"""Papers from OpenAlex, with their references."""

from qforecast_assets.literature.papers.openalex.harvest import harvest
from qforecast_assets.literature.papers.source import PaperSource

PAPER_SOURCE = PaperSource(lambda study, _: harvest(study), keeps_current=True)
