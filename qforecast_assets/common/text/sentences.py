"""Abstracts as sentences, and the wording that marks a conflict or an open problem."""

import polars as pl

SHORTEST, LONGEST = 60, 420
ABBREVIATION = r"(?-u:\b)(e\.g|i\.e|et al|cf|vs|Fig|Eq|Ref|approx|ca|Phys|Rev|Lett|Astron|Astrophys|Nucl|[A-Z])\. "
CONFLICT = (
    r"in tension with|tension between|inconsistent with|in conflict with|at odds with|contradict|discrepan"
    r"|disagree|puzzl|anomalous|unexpected|cannot be explained|cannot account for|fails? to reproduce"
    r"|differs? significantly from|challenges? (the|our|current|standard)|in contrast to previous"
)
OPEN_PROBLEM = (
    r"remains? (unclear|unknown|uncertain|elusive)|open question|poorly (understood|constrained|known)"
    r"|not yet understood|further (observations|work) (is |are )?(needed|required)|future surveys will"
    r"|awaits? confirmation|unanswered|debated"
)


def split_sentences(papers: pl.DataFrame) -> pl.DataFrame:
    """One row for each sentence that is long enough, and short enough, to serve as evidence."""
    shielded = pl.col("abstract").str.replace_all(ABBREVIATION, "${1}.\x01")
    sentences = shielded.str.replace_all(r"""([.?!]["')]?) ([A-Z0-9$\\(])""", "${1}\n${2}")
    rows = papers.with_columns(sentence=sentences.str.replace_all("\x01", " ").str.split("\n"))
    fitting = pl.col("sentence").str.len_chars().is_between(SHORTEST, LONGEST)
    return rows.drop("abstract").explode("sentence").filter(fitting)
