"""Web of Science's tab-delimited file, and its workbook, which spells the tags out."""

from collections.abc import Sequence

from qforecast_assets.literature.papers.exports.export import Export, from_table

COLUMNS: dict[str, Sequence[str]] = {
    "record_id": ["UT", "UT (Unique WOS ID)", "UT (Unique ID)"],
    "title": ["TI", "Article Title"],
    "abstract": ["AB"],
    "authors": ["AU"],
    "published": ["PD", "Publication Date"],
    "year": ["PY", "Publication Year"],
    "online": ["EA", "Early Access Date"],
    "doi": ["DI"],
    "pmid": ["PM", "Pubmed Id"],
    "referenced_works": ["CR", "Cited References"],
}

EXPORT = Export(
    lambda opening: opening.has_columns("TI", "PY") or opening.has_columns("Article Title", "Source Title"),
    from_table(COLUMNS, bare_tabs=True),
)
