"""The columns of a row of papers, whatever file or service it comes from."""

from qforecast_assets.common.reading.layout import Layout

LAYOUT = Layout(
    {
        "paper_id": ["arxiv_id", "id", "identifier"],
        "title": ["article_title", "document_title"],
        "abstract": ["summary", "abstract_note"],
        # arXiv's own layouts date a paper by the first of its `versions`.
        "published": ["versions", "v1_date", "publication_date", "submitted", "date"],
        "revised": ["version_date", "updated"],
        "version": ["version_number"],
        "categories": ["category"],
        "authors": ["author"],
        "comments": [],
        "withdrawn": [],
        "withdrawn_on": ["retraction_date", "retracted_on"],
        "venue": ["journal", "source_title", "journal_title", "publication_title", "booktitle", "conference"],
        # The source's own word for what the record is. Several are parted by semicolons.
        "kind": ["document_type", "doctype", "publication_type", "item_type", "type"],
        "last_edit": ["update_date"],
        "year": ["publication_year", "pub_year"],
        # The day of its release online, which may be before that of its issue.
        "online": ["publication_date_online", "online_date"],
        "doi": [],
        # Of the paper's other forms: a preprint's article, or an article's preprint. Parted by spaces.
        "other_dois": [],
        "pmid": ["pubmed_id"],
        "url": ["link"],
        "referenced_works": [],
        # What an export calls the record, and any text in which its arXiv id or PMID may be.
        "record_id": [],
        "other_ids": [],
    },
    required=["title", "abstract", "published or year"],
    advice=" `--column abstract=NAME` and the like say which is which.",
    max_bytes=50_000_000_000,
    max_rows=20_000_000,
    restores_latex=False,
)
