"""Zotero's CSV."""

from qforecast_assets.literature.papers.exports.export import Export, from_table

EXPORT = Export(
    lambda opening: opening.has_columns("Key", "Item Type"),
    from_table(
        {
            "record_id": ["Key"],
            "title": [],
            "abstract": ["Abstract Note"],
            "authors": ["Author"],
            "published": ["Date"],
            "year": ["Publication Year"],
            "doi": [],
            "other_ids": ["Extra"],
            "url": [],
            "venue": ["Publication Title", "Conference Name"],
            "kind": ["Item Type"],
            "exported_on": ["Date Added"],
        }
    ),
    pads_dates=True,
)
