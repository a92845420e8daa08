"""One id for a paper, however it was copied, and what an arXiv id says about its date."""

import polars as pl

ARCHIVES = """
    acc-phys adap-org alg-geom ao-sci astro-ph atom-ph bayes-an chao-dyn chem-ph cmp-lg comp-gas cond-mat cs dg-ga
    funct-an gr-qc hep-ex hep-lat hep-ph hep-th math math-ph mtrl-th nlin nucl-ex nucl-th patt-sol physics plasm-ph
    q-alg q-bio quant-ph solv-int supr-con
""".split()  # noqa: SIM905
DOI_PREFIX = r"(?:doi:? ?|(?:https?://)?(?:dx\.|www\.)?doi\.org/)"
ARXIV_PREFIX = (
    rf"{DOI_PREFIX}?10\.48550/|oai:arxiv\.org:|arxiv(?: preprint| e-?prints?)?[:.,]? ?|(?:corr,? )?abs/"
    r"|(?:https?://)?(?:[\w-]+\.)*(?:arxiv\.org|alphaxiv\.org|lanl\.gov)/\w+/"
)
ARXIV = (
    rf"^\[?(?:{ARXIV_PREFIX})*(?:(?:(?:{'|'.join(ARCHIVES)})/)?(?<modern>\d{{4}}\.\d{{4,5}})|(?<archive>[a-z-]+)(?:\.[a-z-]+)?/(?<number>\d{{7}}))"
    r"(?: ?v(?<version>\d{1,3}))?(?:\.pdf)?/?(?:[?#]\S*)?(?: ?\[[\w.-]+\])?\]?[.,;]?$"
)
ADS_LINK = r"^(?:https?://)?(?:[\w-]+\.)*adsabs\.harvard\.edu/#?abs/([^/?#]+)(?:[/?#]\S*)?$"
DOTTED_ARCHIVES = "|".join(ARCHIVES).replace("-", r"\.")
OLD_BIBCODE = rf"^(?:19|20)(?<year>\d\d)(?<archive>{DOTTED_ARCHIVES})\.+(?<number>\d{{4,5}})[a-z.]$"
MONTH = r"(?:0[1-9]|1[0-2])"


def arxiv_parts(cell: pl.Expr) -> pl.Expr:
    text = cell.str.normalize("NFKC").str.to_lowercase().str.replace_all("%2f", "/").str.replace_all(r"\p{Pd}", "-")
    return from_bibcode(text).str.extract_groups(ARXIV)


def from_bibcode(text: pl.Expr) -> pl.Expr:
    """NASA ADS spells 1503.00001 as 2015arXiv150300001X, and astro-ph/0102003 as 2001astro.ph..2003X."""
    text = text.str.replace(ADS_LINK, "${1}").str.replace(r"^\d{4}arxiv(\d{4})\.?(\d{4,5})[a-z.]$", "${1}.${2}")
    old = text.str.extract_groups(OLD_BIBCODE).struct
    archive = old.field("archive").str.replace(".", "-", literal=True)
    return pl.coalesce(archive + "/" + old.field("year") + old.field("number").str.zfill(5), text)


def paper_ids(cells: pl.Series) -> pl.Series:
    """The bare arXiv id or the lower-case DOI. Any other id stays as it is."""
    cell, part = pl.col("cell"), pl.col("parts").struct
    doi = cell.str.to_lowercase().str.replace_all("%2f", "/").str.extract(rf"^{DOI_PREFIX}?(10\.\d{{4,9}}/\S+)$")
    old_style = part.field("archive") + "/" + part.field("number")
    parsed = cells.to_frame("cell").with_columns(parts=arxiv_parts(cell))
    spelt = pl.coalesce(part.field("modern"), old_style, doi, cell.str.normalize("NFKC"))
    return parsed.select(spelt.alias(cells.name)).to_series()


def version_number(cell: pl.Expr) -> pl.Expr:
    """The 2 of 1503.00001v2."""
    return arxiv_parts(cell).struct.field("version").cast(pl.Int64)


def announced_month(paper_id: pl.Expr) -> pl.Expr:
    """The first day of the month in which arXiv announced a paper. Null for any other id."""
    modern = paper_id.str.extract(rf"^((?:0[7-9]|[1-8]\d){MONTH})\.\d{{4,5}}$")
    old = paper_id.str.extract(rf"^(?:{'|'.join(ARCHIVES)})/((?:9\d|0[0-7]){MONTH})\d{{3}}$")
    century = pl.when(old.str.starts_with("9")).then(pl.lit("19")).otherwise(pl.lit("20"))
    return (century + pl.coalesce(modern, old) + "01").str.to_date("%Y%m%d")


def earliest_public_day(paper_id: pl.Expr) -> pl.Expr:
    """A paper counts from its submission, unless arXiv held it back for more than a quarter."""
    return announced_month(paper_id).dt.offset_by("-3mo")


def lost_zeros(identifier: pl.Expr) -> pl.Expr:
    """An arXiv id that has been through a number: 0704.0010 became 704.001."""
    return identifier.str.contains(r"^([789]\d\d[.,]\d{1,4}|\d{4}[.,]\d{1,3}|(1[5-9]|[23]\d)\d\d\.\d{4})$")
