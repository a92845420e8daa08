"""Web of Science's plain text."""

import rispy

from qforecast_assets.literature.papers.exports.export import Export, Fields, first, from_records, joined
from qforecast_assets.literature.papers.exports.formats.wos_table import COLUMNS
from qforecast_assets.literature.papers.exports.tagged import Tags, tagged_records


def fields(record: Tags) -> Fields:
    found = {ours: first(record, *names) for ours, names in COLUMNS.items()}
    return found | {name: joined(found[name], "; ") for name in ("authors", "referenced_works")}


EXPORT = Export(
    lambda opening: opening.has(r"^PT [A-Z] *\n+[A-Z][A-Z\d] "),
    from_records(lambda path: tagged_records(path, rispy.WokParser), fields),
)
