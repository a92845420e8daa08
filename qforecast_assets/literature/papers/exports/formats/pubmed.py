"""PubMed's XML, from efetch or its baseline files. Biopython's parser would fetch DTDs, so lxml reads it."""

import html
from typing import Any

from lxml import etree

from qforecast_assets.common.reading.xml_records import xml_records
from qforecast_assets.literature.papers.exports.export import Export, Fields, from_records, joined
from qforecast_assets.literature.papers.exports.linked_records import from_links

# What stands in for an abstract in another language.
NOT_HELD = "Abstract available from the publisher."


def markup(element: Any) -> str:
    """With its inner tags, so that 10<sup>5</sup> does not become 105."""
    return html.escape(element.text or "") + "".join(etree.tostring(child, encoding="unicode") for child in element)


def section(element: Any) -> str:
    label = element.get("Label", "UNLABELLED")
    return markup(element) if label in ("", "UNLABELLED") else f"{label}: {markup(element)}"


def date_of(element: Any) -> str | None:
    if element is None:
        return None
    parts = [element.findtext(name, "").strip() for name in ("Year", "Season", "Month", "Day", "MedlineDate")]
    return joined(parts, "-" if parts[2].isdigit() else " ")


def name_of(author: Any) -> str | None:
    return author.findtext("CollectiveName") or joined([author.findtext("LastName"), author.findtext("ForeName")], ", ")


def fields(record: Any) -> Fields:
    (paper,) = record.xpath("MedlineCitation/Article | BookDocument")

    def find(*paths: str) -> Any:
        return next((found for path in paths for found in paper.xpath(f"{path}[normalize-space()]")), None)

    title = find("ArticleTitle", "VernacularTitle", "Book/BookTitle")
    other = f"../OtherAbstract[AbstractText != '{NOT_HELD}']"
    abstract = find(
        "Abstract[AbstractText[normalize-space()]]",
        # A plain-language summary, or a translation, serves only if there is nothing else.
        f"{other}[not(@Language!='eng' or @Type='plain-language-summary')]",
        f"{other}[not(@Language!='eng')]",
        other,
    )
    types = paper.xpath(".//PublicationType/text()")
    links = [(link.get("RefType", ""), link.findtext("RefSource", "")) for link in record.iter("CommentsCorrections")]
    return from_links(links, "Preprint" in types) | {
        "record_id": record.findtext("*/PMID"),
        "title": None if title is None else markup(title),
        "abstract": None if abstract is None else [section(part) for part in abstract.findall("AbstractText")],
        "authors": joined([name_of(author) for author in paper.findall("AuthorList/Author")], "; "),
        # A book's date is that of its first chapter, which may be decades before this one.
        "published": date_of(find("Journal/JournalIssue/PubDate", "ContributionDate", "Book/PubDate")),
        "online": date_of(find("ArticleDate")),
        "doi": record.findtext("*/ArticleIdList/ArticleId[@IdType='doi']")
        or paper.findtext("ELocationID[@EIdType='doi']"),
        "pmid": record.findtext("*/PMID"),
        "referenced_works": [
            f"pmid:{cited.text}" for cited in record.iterfind(".//Reference//ArticleId[@IdType='pubmed']")
        ],
        "venue": paper.findtext("Journal/Title") or paper.findtext("Book/BookTitle"),
        "kind": joined(types, "; "),
    }


EXPORT = Export(
    lambda opening: opening.has(r"\A\s*<[\s\S]*<Pubmed(Book)?Article"),
    from_records(lambda path: xml_records(path, "PubmedArticle", "PubmedBookArticle"), fields),
)
