"""How often `score` refuses junk, answers real questions, and treats two wordings of one question alike.

Usage: scoring.py STUDY astro_ph|acl design|held_out

STUDY holds that corpus, and has been run. A model wrote the texts, before `score` was designed on one half of them.
"""

import sys
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from qforecast_assets import Study

TEXTS = Path(__file__).parent / "model_written_questions.tsv"
DAYS = {"astro_ph": date(2016, 12, 31), "acl": date(2022, 12, 31)}
FORECASTS = {"attention": "rising_probability", "uptake": "probability"}
CLOSE = 0.1


def print_share(what: str, holds: pl.Series) -> None:
    print(f"{what}: {holds.sum()} of {len(holds)}")


def is_answered(scores: pl.DataFrame) -> pl.Series:
    return scores.select(pl.any_horizontal(pl.col(*FORECASTS.values()).is_not_null())).to_series()


def print_agreement(first: pl.DataFrame, second: pl.DataFrame) -> None:
    """Unrelated questions show how much of it comes from scoring all alike."""
    is_placed = first["problem_id"].is_not_null() | second["problem_id"].is_not_null()
    print_share("Pairs of which one has a problem", is_placed)
    print_share("  both on the same one", first["problem_id"].eq_missing(second["problem_id"]).filter(is_placed))
    for outcome, column in FORECASTS.items():
        gaps = np.abs(first[column].to_numpy()[:, None] - second[column].to_numpy())
        own, unrelated = gaps.diagonal(), gaps[~np.eye(len(gaps), dtype=bool)]
        own, unrelated = own[~np.isnan(own)], unrelated[~np.isnan(unrelated)]
        if len(own):
            print_share(f"Pairs with two forecasts of {outcome} that are within {CLOSE}", pl.Series(own <= CLOSE))
            print(f"  median gap {np.median(own):.2f}; of unrelated questions {np.median(unrelated):.2f}")


def main(study: Study, corpus: str, part: str) -> None:
    rows = pl.read_csv(TEXTS, separator="\t", quote_char=None).filter(corpus=corpus, part=part)
    reworded = rows.drop_nulls("paraphrase").with_columns(kind=pl.lit("reworded"), text="paraphrase")
    rows = pl.concat([rows, reworded])
    scores = study.score(rows["text"].to_list(), as_of=DAYS[corpus]).with_columns(rows["kind"])
    junk, new, first, second = (scores.filter(kind=kind) for kind in ("junk", "new", "paraphrase", "reworded"))
    print_share("Junk refused", ~is_answered(junk))
    print_share("New questions answered", is_answered(new))
    print_share("  with a forecast of attention", new["rising_probability"].is_not_null())
    print_share("Paraphrases answered", is_answered(pl.concat([first, second])))
    print_agreement(first, second)
    for row in scores.filter((scores["kind"] == "junk") == is_answered(scores)).to_dicts():
        print("Wrong:", row["question"], row["doubt"] or "", file=sys.stderr)


if __name__ == "__main__":
    main(Study(sys.argv[1]), *sys.argv[2:])
