"""Scopus's CSV. Its references are prose, nearly all without an id, so they are not taken."""

from qforecast_assets.literature.papers.columns import LAYOUT
from qforecast_assets.literature.papers.exports.export import Export, from_table

EXPORT = Export(
    lambda opening: opening.has_columns("EID", "Year"),
    from_table(
        {
            "record_id": ["EID"],
            "title": ["Document Title", "Titles"],
            "abstract": [],
            "authors": [],
            "year": [],
            "doi": [],
            "pmid": ["PubMed ID"],
            "url": ["Link"],
            "venue": ["Source title"],
            "kind": ["Document Type"],
        },
        shapes={**LAYOUT.shapes, "record_id": r"2-s2\.0-\d+"},
        # A paper gets a cell for each of its funding texts, however many the header has.
        uneven="fundingtext",
    ),
)
