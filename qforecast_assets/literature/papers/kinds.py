"""Records that are no papers: errata, notices, peer reviews, data sets, supplements and front matter."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from qforecast_assets.common.text.cleaning import with_ascii_boundaries


@dataclass(frozen=True)
class Kind:
    name: str
    # What sources call it, in the column `kind`.
    types: str
    # Many sources give no type, or call everything an article. These must fit no paper, so they miss some.
    titles: Sequence[str]
    abstracts: Sequence[str] = ()


# What may stand before the first word, and what parts a label from the title that it is put before.
START, THEN = r"^[ \[(*\"'“]*", r"(?: ?[:.\])]| ?--| [-–—]|—|$)"
QUOTE = r" ?[\"“”'‘`«]"
ERRATUM = r"(?:errat(?:um|a)|corrigend(?:um|a))"
WRITING = r"(?:article|paper|manuscript|publication)"
MEETING = r"(?:workshop|conference|symposium|meeting|congress|colloquium|summit|school)"

ERRATA = Kind(
    "an erratum",
    r"(?:published )?erratum|errata|corrigendum|corrections?|correction erratum",
    [
        rf"{START}(?:(?:an?|publisher'?s?|authors?'?) )?{ERRATUM}(?:{THEN}|{QUOTE}| \(| (?:to|for|on|of|and)\b)",
        rf"{START}addend(?:um|a)(?: and |[-/]){ERRATUM}\b",
        rf"{START}(?:(?:author|publisher)(?:'s)? )?correction(?: notice)?(?: ?[:\]]|\.?$)",
        rf"{START}corrections? (?:to|for)(?: the {WRITING})?(?: ?:|{QUOTE})",
        rf"{START}correction (?:to|for) .{{1,40}}(?: et al\b|'s {WRITING})",
        rf"(?:\. |[:–—-] ?){ERRATUM}\.?$|[\[(]{ERRATUM}(?: to [^()]*)?[\])]\.?$|: correction\.?$",
        # Web of Science ends the title with the place of what is corrected.
        r"\(vol\.? \d+, [^()]*\d{4}\)$",
    ],
    [
        rf"{START}this corrects the article\b",
        rf"{START}(?:an?|this) (?:correction|amendment|erratum) to this {WRITING} has been published",
        rf"{START}this (?:is an|note is an) {ERRATUM}\b",
    ],
)
RETRACTIONS = Kind(
    "a retraction notice",
    r"retractions?|retraction (?:of publication|notice|note)|(?:partial retraction|withdrawal|removal)(?: notice)?",
    [
        # "Retracted: ..." is the article itself, and so is IEEE's "Notice of Retraction ...".
        rf"{START}(?:(?:editorial|partial|statement of) )?retraction(?: note| notice| statement)?(?: ?[:\]]|\.?$)",
        rf"{START}retraction(?: note| notice| statement)? (?:to|of|for)(?: ?:|{QUOTE})",
        rf"{START}(?:retraction (?:note|notice)|withdrawal notice) (?:to|for)\b",
        r": retraction\.?$|\(retraction of vol\.? \d+, [^()]*\)$",
    ],
    [rf"{START}this retracts the article\b"],
)
CONCERNS = Kind(
    "an expression of concern",
    r"expression of concern",
    [rf"{START}(?:editorial )?expression of concern(?:{THEN}|{QUOTE}| (?:to|for|on|regarding)(?: ?:|{QUOTE}))"],
)
REVIEWS = Kind(
    "a peer review",
    r"peer review|referee report|reviewer report|decision letter|author (?:response|comment)",
    [
        rf"{START}(?:decision letter|author response|editor's evaluation|elife assessment)(?: ?:| for{QUOTE})",
        rf"{START}(?:peer review|referee|reviewer) report(?: ?:|\.? for ?:| (?:for|on){QUOTE})",
        rf"{START}(?:peer review #\d+ of|review for){QUOTE}|^reviewer #\d+ \(public review\)",
        rf"{START}(?:faculty opinions|f1000prime) recommendation of\b",
        # The open reviews of Copernicus's journals.
        r"^reply on [race]c\d+$|^comment on [a-z]+-20\d\d-\d+$",
    ],
)
DATA = Kind("a data set", r"data ?set|data study|data file", [rf"{START}(?:replication )?data(?:set)? (?:from|for):"])
SUPPLEMENTS = Kind(
    "supplementary material",
    r"supplementary (?:materials?|information)|supplemental materials?|component",
    [
        rf"{START}(?:supplement(?:ary|al)|supporting) (?:online )?(?:materials?|information|data|appendix|text)"
        rf"(?:{THEN}| (?:to|for)(?: the {WRITING})?(?: ?:|{QUOTE}))",
        rf"{START}supplement(?:ary|al) (?:materials?|information) (?:to|for)\b",
        rf"{START}supplement to(?: the {WRITING})?(?: ?:|{QUOTE})",
        rf"{START}(?:additional file|(?:supplementary )?(?:figure|table)) s?\d+ (?:of|from)\b",
    ],
)
FRONT_MATTER = Kind(
    "front matter",
    r"paratext|(?:front|back) ?matter|conference review|journal (?:issue|volume)|table of contents",
    [
        rf"{START}(?:(?:front|back) ?matter|table of contents(?: of)?|issue information)(?:{THEN}|,)",
        rf"{START}(?:(?:author|subject) index|index|contents|editorial board|masthead|(?:front|back) cover|cover"
        r"|title page(?: i+)?|copyright (?:page|notice)|(?:program|organizing) committee|list of reviewers"
        r"|preface|foreword)[\].]*$",
        rf"^proceedings (?:of |to |from )?(?:the )?[^:]{{0,120}}\b{MEETING}\b",
    ],
    [
        rf"{START}the proceedings contains? \d+ papers",
        rf"{START}this volume (?:contains|constitutes|is|comprises) the (?:[a-z-]+ ){{0,2}}proceedings of\b",
    ],
)
KINDS = [RETRACTIONS, CONCERNS, ERRATA, REVIEWS, DATA, SUPPLEMENTS, FRONT_MATTER]


def has_type(pattern: str) -> pl.Expr:
    """A record may have several types, as in `Article; Retracted Publication`."""
    words = pattern.replace(" ", "[ _/-]")
    return pl.col("kind").str.contains(rf"""(?i)(?:^|[;,|\[])[ "']*(?:{words})[ "']*(?:$|[;,|\]])""").fill_null(False)


def fits(column: str, patterns: Sequence[str]) -> pl.Expr:
    return (
        pl.col(column).str.contains(with_ascii_boundaries(f"(?i){'|'.join(patterns)}")) if patterns else pl.lit(False)
    )


def is_of_kind(kind: Kind) -> pl.Expr:
    typed, worded = has_type(kind.types), fits("title", kind.titles) | fits("abstract", kind.abstracts)
    if kind is DATA:
        # PubMed gives both types to a paper that presents a data set.
        typed &= ~has_type("(?:journal|research) ?article|article|data paper|conference")
    if kind in (RETRACTIONS, ERRATA):
        # Some services type a record by its title, and take the retracted article for its notice.
        typed &= ~pl.col("title").str.contains("^(?:RETRACTED|WITHDRAWN)(?: ARTICLE| CHAPTER)?:").fill_null(False)
    if kind is RETRACTIONS:
        # A later version under the paper's own id is how that paper is withdrawn.
        worded &= ~((pl.col("version") > 1) | (pl.col("revised") > pl.col("published"))).fill_null(False)
    return typed | worded


def why_no_paper() -> pl.Expr:
    """Null for a paper."""
    return pl.coalesce(pl.when(is_of_kind(kind)).then(pl.lit(f"it is {kind.name}, not a paper")) for kind in KINDS)


def withdrawn_by_type() -> pl.Expr:
    """A retracted article is still a paper."""
    is_retracted = has_type("(?:retracted|withdrawn)(?: publication| article)?|tombstone")
    return pl.when(is_retracted).then(pl.lit("true")).otherwise("withdrawn").alias("withdrawn")
