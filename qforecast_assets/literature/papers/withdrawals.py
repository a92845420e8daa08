"""Whether a paper is withdrawn or retracted, and since when."""

import polars as pl

from qforecast_assets.common.dates import today
from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.common.text.cleaning import with_ascii_boundaries
from qforecast_assets.literature.papers.dates import read_spans

YES = ["true", "t", "yes", "y", "1", "1.0", "withdrawn", "retracted"]
GONE = r"(withdrawn|retracted)"
PAPER = r"(paper|article|submission|manuscript|preprint|e-?print|abstract|draft)"
# These mean the paper itself only after "this": work can be withdrawn from an engine.
WRITING = (
    rf"({PAPER}|work|letter|version|entry|note|study|report|review|comment|chapter|thesis|publication|contribution)"
)
THIS_PAPER = rf"\b(this|the present|the current) ((arxiv|short|research|review|conference) )?{WRITING}"
SENTENCE = r"(^\W*|[.;:!?] ?|\b(therefore|thus|hence|so|consequently|accordingly),? )"
ADVERBS = r"((\w+ly|now|hereby|therefore|thus|also|since),? )*"
DETAILS = r"( ?\([^()]*\)|,? (arxiv:)?[a-z/-]*\d[\d.v]+,?|,? (titled|entitled) [^.]{1,200}| in its \w+ form| _)*"
IS_GONE = rf"{DETAILS} {ADVERBS}(is|has|have|must|will|should) {ADVERBS}((be\w*|to be) )?{ADVERBS}{GONE}\b"
WAS_GONE = rf"{DETAILS} {ADVERBS}was {ADVERBS}{GONE}\b"
REASON = (
    r"(due|because|owing|pending|since|until|as|for (\w+ )?(revisions?|corrections?|now)|(at|on|upon) (the )?request"
    r"|by (the )?(\w+ )?(author|editor|publisher|submitter|arxiv|admin)\w*|from (the )?(arxiv|publication))\b"
)
WE_WITHDRAW = (
    r"\b(we|i|authors?|authors?\(s\)|editors?|publisher|administrators)('ve)? "
    rf"({ADVERBS}(have|has|had|am|are|must|will|would|like|wish|wishes|want|need|decided|chosen|agreed|to) )*{ADVERBS}"
    r"(withdr[ae]w|retract)(s|n|ed|ing)? "
)
NOTICE = "|".join(
    [
        rf"{THIS_PAPER}({IS_GONE}|{WAS_GONE}|{DETAILS} {GONE}( ?[.,;]|$| {REASON}))",
        rf"{SENTENCE}((the|our|my) )?{PAPER}{IS_GONE}",
        rf"\bthe {PAPER}{DETAILS} (has been|is) {ADVERBS}{GONE} {REASON}",
        # Further in, "the paper was withdrawn" and "it" tell of a paper that was just cited.
        rf"^\W*(((the|our|my) )?{PAPER}|the {WRITING}|it|this)({IS_GONE}|{WAS_GONE})( ?[.,;]|$| {REASON})",
        rf"{SENTENCE}{PAPER} {ADVERBS}{GONE}( ?[.,;:!(]|$| {REASON})",
        rf"{SENTENCE}{ADVERBS}{GONE}( ?[.;:!]|$| {REASON})",
        rf"{WE_WITHDRAW}({THIS_PAPER}([^\w'’-]|$)|(the|our|my) {PAPER}( ?[.,;]|$| {REASON}| for further))",
        rf"{THIS_PAPER}{DETAILS} (has been|was) removed by (the )?arxiv admin",
        rf"({SENTENCE}|, )((the )?{PAPER} (has been |was )?)?removed by (the )?arxiv admin",
    ]
)
LABEL = (
    rf"^\W*({GONE}( {PAPER})?|{PAPER} {GONE}|retraction( note| notice)?( to| of| for)?|withdrawal notice)"
    r"( ?[:.\])*]| [-–—]|$)"
    r"|^\W*notice of (retraction|withdrawal)\b"
    rf"|[\[(]{GONE}( {PAPER}\b[^()]*)?[\])]\W*$|( [-–—]|:) {GONE}$"
)
# What a publisher puts before or after a title. Under it is the title that readers saw.
STAMP = (
    rf"(?i)^[\[(*]?({GONE}( {PAPER})?|{PAPER} {GONE})( ?[:\])*]+| [-–—]) ?"
    rf"| ?([\[(]{GONE}( {PAPER}\b[^()]*)?[\])]|( [-–—]|:) {GONE})$"
)
# Comments are a list of remarks, not prose.
REMARK = rf"(^|[,;(] ?)({PAPER} )?{ADVERBS}{GONE}( ?[.,;:()]|$| [-–—]| {REASON}| (for|after|following|in favou?r)\b)"
# In "an earlier version of this paper was withdrawn" the paper is not the subject.
NOT_THE_SUBJECT = rf"\b(of|in|to|from|with|for|by) (this|the|the present|the current) {WRITING}\b"


def says(column: str, *patterns: str) -> pl.Expr:
    # Only the few rows with a mention are left for the costly patterns.
    mention = (
        pl.when(pl.col(column).str.contains("(?i)withdr|retract|removed by")).then(pl.col(column)).otherwise(pl.lit(""))
    )
    text = mention.str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_chars()
    return text.str.replace_all(with_ascii_boundaries(NOT_THE_SUBJECT), "_").str.contains(
        with_ascii_boundaries("|".join(patterns))
    )


def reads_as_notice() -> pl.Expr:
    return says("title", LABEL, THIS_PAPER + IS_GONE) | says("abstract", LABEL, NOTICE)


def says_so() -> pl.Expr:
    return (reads_as_notice() | says("comments", LABEL, NOTICE, REMARK)).fill_null(False)


def is_flagged() -> pl.Expr:
    return pl.col("withdrawn").str.strip_chars().str.to_lowercase().is_in(YES).fill_null(False)


def is_withdrawn() -> pl.Expr:
    """Over the columns title, abstract, comments and withdrawn. Never null."""
    return says_so() | is_flagged()


def with_withdrawals(rows: pl.DataFrame, dates: DateReader) -> pl.DataFrame:
    """`withdrawn` marks a text that no window can use, and `withdrawn_on` the day on which a paper leaves them.

    A withdrawal that comes as a version, as on arXiv, has that version's date. One that has no date counts from
    today, so that a backtest sees what the field saw.
    """
    rows = rows.with_columns(is_gone=is_withdrawn(), withdrawn_on=read_spans(rows["withdrawn_on"], dates)[1])
    positions = (rows["is_gone"] | rows["withdrawn_on"].is_not_null()).arg_true()
    is_revised = (pl.col("revised") > pl.col("published")) | (pl.col("version") > 1)
    is_version = ((is_revised & says_so()) | (pl.col("version_dates").is_not_null() & is_flagged())).fill_null(False)
    unstamped = (
        pl.col("title").str.replace_all(with_ascii_boundaries(STAMP), "").replace("", None).fill_null(pl.col("title"))
    )
    gone = rows[positions].with_columns(is_version=is_version)
    gone = gone.with_columns(title=pl.when("is_version").then("title").otherwise(unstamped)).select(
        "title",
        withdrawn=pl.col("is_version") | reads_as_notice().fill_null(False),
        withdrawn_on=pl.when(~pl.col("is_version")).then(pl.col("withdrawn_on").fill_null(today())),
    )
    rows = rows.with_columns(withdrawn=False)
    return rows.with_columns(rows[column.name].clone().scatter(positions, column) for column in gone)
