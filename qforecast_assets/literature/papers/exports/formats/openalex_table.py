"""OpenAlex's CSV, in the wide layout and in the narrow one."""

from qforecast_assets.literature.papers.exports.export import Export, from_table

EXPORT = Export(
    lambda opening: (
        any(map(opening.has_columns, ["id", "Work ID"]))
        and any(map(opening.has_columns, ["display_name", "cited_by_count", "referenced_works", "Work ID"]))
        and opening.has(r"openalex\.org/W\d")
    ),
    from_table(
        {
            "record_id": ["id", "Work ID"],
            "title": ["display_name"],
            "abstract": [],
            "authors": ["authorships.author.display_name", "authorships.raw_author_name", "author_names", "Author"],
            "published": ["publication_date", "Date"],
            "year": ["publication_year"],
            "doi": ["ids.doi"],
            "pmid": ["ids.pmid"],
            "other_ids": ["locations.landing_page_url"],
            "url": ["primary_location.landing_page_url"],
            "referenced_works": [],
            "withdrawn": ["is_retracted"],
            "venue": [
                "primary_location.source.display_name",
                "primary_location_display_name",
                "host_venue_display_name",
                "Source",
            ],
            "kind": ["type"],
        }
    ),
    pads_dates=True,
)
