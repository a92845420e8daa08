"""The columns of a row of papers, whatever file or service it comes from."""

from qforecast_assets.common.reading.layout import Layout

LAYOUT = Layout(
    {
        "paper_id": ["arxiv_id", "id", "identifier"],
        "title": ["article_title", "document_title"],
        "abstract": ["summary", "abstract_note"],
        # arXiv's own layouts date a paper by the first of its `versions`.
        "published": [
            "versions",
            "v1_date",
            "publication_date",
            "submitted",
            "date",
            "date_published",
            "date_of_publication",
            "pub_date",
        ],
        "revised": ["version_date", "updated"],
        "version": ["version_number"],
        "categories": ["category"],
        "authors": ["author", "author_names"],
        "comments": [],
        "withdrawn": [],
        "withdrawn_on": ["retraction_date", "retracted_on"],
        "venue": [
            "journal",
            "source_title",
            "journal_title",
            "publication_title",
            "booktitle",
            "conference",
            "journal_name",
            "pub_title",
        ],
        # The source's own word for what the record is. Several are parted by semicolons.
        "kind": ["document_type", "doctype", "publication_type", "item_type", "type"],
        "last_edit": ["update_date"],
        "year": ["publication_year", "pub_year", "published_year"],
        # The day of its release online, which may be before that of its issue.
        "online": ["publication_date_online", "online_date"],
        "doi": ["digital_object_identifier"],
        # Of the paper's other forms: a preprint's article, or an article's preprint. Parted by spaces.
        "other_dois": [],
        "pmid": ["pubmed_id", "medline_pmid"],
        "url": ["link", "document_url", "dimensions_url", "external_url", "pdf_link"],
        "referenced_works": [],
        # What an export calls the record, and any text in which its arXiv id or PMID may be.
        "record_id": ["publication_id", "lens_id", "pui", "embase_accession_id", "store_id", "accession_number"],
        "other_ids": [],
        # A day after which nothing was added to the file.
        "exported_on": ["date_of_export", "export_date"],
    },
    required=["title", "abstract", "published or year"],
    shapes={
        "abstract": r"""|.*[.?!]["”')\]]?|.*©.*|\[No abstract available\]""",
        # With a figure in it, or Web of Science's JAN-FEB, or arXiv's list of versions.
        "published": r"|(?=.*\d).{1,40}|[A-Z]{3}(-[A-Z]{3})?|\[.*",
        "year": r"|[12][,.]?\d{3}(\.0)?",
        "doi": r"|N/?A|\S*10\.\d{4,9}/\S+",
        "pmid": r"|N/?A|\S*\d/?",
        "url": r"|N/?A|\w+://\S+",
    },
    short=["title", "venue", "kind"],
    advice=" `--column abstract=NAME` and the like say which is which.",
    max_bytes=50_000_000_000,
    max_rows=20_000_000,
    restores_latex=False,
)
