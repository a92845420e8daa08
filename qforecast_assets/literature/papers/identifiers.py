"""The ids in a row, by which other records of its paper are known, and the ids that it cites."""

import polars as pl

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.reading.paper_ids import paper_ids

DOI = r"""10\.\d{4,9}/[^\s|"]*[^\s|"'.,;\]]"""
ARXIV = r"\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7}"
BIBCODE = r"[12]\d{3}[a-z][\w.&]{13}[a-z.:]"
OPENALEX = "https://openalex.org/"
# A service's ids mean the same in every file. A BibTeX key or a row number does not.
SERVICE_ID = rf"(?i)^(?:{OPENALEX}w\d+|wos:\w+|2-s2\.0-\d+|{BIBCODE})$"
# Ends the id of a paper that came under the id of another.
NAMESAKE_MARK = r"~[0-9a-f]{8}$"
# The kinds of id that lists of references use.
CITED = [r"w\d{1,12}", DOI, r"pmid:\d+", BIBCODE, ARXIV]
# If fewer papers than this have such a list, that nobody is seen to cite a paper says too little.
LISTED_SHARE = 0.5


def with_ids(rows: pl.DataFrame) -> pl.DataFrame:
    """A row without an id of the user's own gets its DOI, or else the next best."""
    given, record = pl.col("paper_id"), pl.col("record_id")
    anywhere = pl.concat_str("doi", "url", "other_ids", separator=" ", ignore_nulls=True).str.to_lowercase()
    # arXiv's own DOIs are read as its ids.
    dois = pl.col("doi").str.to_lowercase().str.replace_all("%2f", "/").str.replace_all(r"10\.48550/\S+", "")
    linked = anywhere.str.extract(rf"(?:^|\s)(?:doi: ?|https?://(?:dx\.)?doi\.org/)({DOI})")
    rows = rows.with_columns(
        doi=pl.coalesce(dois.str.extract(DOI, 0), pl.when(~linked.str.starts_with("10.48550/")).then(linked)),
        arxiv_id=pl.coalesce(
            given.str.extract(rf"^({ARXIV})$"),
            pl.when(record.str.contains(r"^\d{4}arXiv\d")).then(record),
            anywhere.str.extract(rf"arxiv(?:\.org/(?:abs|pdf)/|[:.] ?|,? abs/)({ARXIV})"),
        ),
        pmid=pl.coalesce(
            pl.col("pmid").str.extract(r"(?:^|[/: ])([1-9]\d{0,8})(?:\.0|/)?$"),
            record.str.extract(r"^MEDLINE:(\d+)$"),
            anywhere.str.extract(r"(?:pmid: ?|pubmed\.ncbi\.nlm\.nih\.gov/|ncbi\.nlm\.nih\.gov/pubmed/)(\d+)"),
        ),
        other_dois=pl.col("other_dois").str.to_lowercase().str.extract_all(DOI).list.join(" ").replace("", None),
        referenced_works=as_cited(pl.col("referenced_works")).str.extract_all("|".join(CITED)).list.join(" "),
    )
    rows = rows.with_columns(paper_ids(rows["arxiv_id"]), pl.col("referenced_works").replace("", None))
    rows = rows.with_columns(pl.coalesce(given, "doi", "arxiv_id", "pmid:" + pl.col("pmid"), service_id()))
    unnamed = (rows["paper_id"].is_null() & rows["origin"].is_not_null()).arg_true()
    return rows.with_columns(rows["paper_id"].clone().scatter(unnamed, made_up_ids(rows[unnamed])))


def made_up_ids(rows: pl.DataFrame) -> pl.Series:
    """From the words, so that the record has the same id in whatever file it comes."""
    words = pl.concat_str("title", "abstract").str.to_lowercase().str.replace_all(r"[\W_]+", "")
    texts = rows.select(words).to_series()
    return pl.Series([text and f"text:{sha256(text.encode())[:16]}" for text in texts], dtype=pl.String)


def service_id() -> pl.Expr:
    return pl.when(pl.col("record_id").str.contains(SERVICE_ID)).then("record_id")


def every_id() -> dict[str, pl.Expr]:
    """Over stored rows. Two records that have one of these in common are of one paper."""
    named = {name: pl.col(name) for name in ("paper_id", "arxiv_id", "doi")}
    return named | {"pmid": "pmid:" + pl.col("pmid"), "service_id": service_id()}


def as_cited(ids: pl.Expr) -> pl.Expr:
    """As `referenced_works` spells them."""
    return ids.str.replace_all(OPENALEX, "", literal=True).str.to_lowercase()
