"""Which years a chart may draw."""

from collections.abc import Sequence

# A few misdated papers do not make a year part of the corpus.
LEAST_OF_FULLEST = 0.02


def covered(papers_by_year: Sequence[int]) -> list[bool]:
    """Whether each year has enough papers for a share. One that has not is unknown, which is not zero."""
    return [papers > LEAST_OF_FULLEST * max(papers_by_year) for papers in papers_by_year]
