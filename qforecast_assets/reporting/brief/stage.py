"""Writing a study's brief to a file."""

import os
from pathlib import Path

from qforecast_assets.common.canonical import digest_of, sha256
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import write_atomically
from qforecast_assets.common.scratch import read_stamp, write_stamp
from qforecast_assets.reporting.attention.listing import choose_cohort
from qforecast_assets.reporting.brief.contents import compose
from qforecast_assets.reporting.brief.markdown import as_markdown
from qforecast_assets.reporting.brief.word import as_word
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.ownership import require_outside_storage

WRITERS = {".md": as_markdown, ".docx": as_word}


def write_brief(study: StudyFolder, out: Path, topic: str | None, cutoff: str | None) -> None:
    """A brief is there to be edited, so it replaces only a file that is still just as this study wrote it."""
    if not (write := WRITERS.get(out.suffix.lower())):
        raise QforecastError(f"A brief is Markdown or Word, and {out} does not end in {' or '.join(WRITERS)}.")
    require_outside_storage(study.root, out)
    stamp = f"brief-{digest_of(str(out.resolve()))[:16]}"

    def require_untouched() -> None:
        if os.path.lexists(out) and not (out.is_file() and sha256(out.read_bytes()) == read_stamp(study.root, stamp)):
            raise QforecastError(
                f"{out} has been edited, or is not this study's brief, and would be overwritten. "
                "Move it, or give another name."
            )

    require_untouched()
    content = write(compose(study, choose_cohort(study, cutoff, CENSUS).cutoff, topic))
    # It may have been saved in the meantime.
    require_untouched()
    write_atomically(out.resolve(), content)
    write_stamp(study.root, stamp, sha256(content))
