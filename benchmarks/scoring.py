"""How often `score` refuses junk, answers real questions, and treats two wordings of one question alike.

Usage: scoring.py STUDY astro_ph|acl|atomic_physics design|held_out

STUDY holds that corpus, and has been run. A model wrote the texts. No rule was chosen on those held out.
"""

import sys
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from qforecast_assets import Study
from qforecast_assets.common.estimates import interval, weighted_auc
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.outcomes.kinds.retrieval import find_by_retrieval
from qforecast_assets.outcomes.labelling import judge_candidates
from qforecast_assets.outcomes.outcome import open_judge
from qforecast_assets.study.folder import StudyFolder

TEXTS = Path(__file__).parent / "model_written_questions.tsv"
DAYS = {"astro_ph": date(2016, 12, 31), "acl": date(2022, 12, 31), "atomic_physics": date(2015, 12, 31)}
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


def print_skill(study: StudyFolder, scores: pl.DataFrame, day: date) -> None:
    """Whether uptake ranks questions that are not in the papers' own words, by the study's judge."""
    if not study.covers(end := study.window_end(day)):
        return
    asked = scores.drop_nulls("probability")["question_id", "subfield", "question", "probability"]
    found = find_by_retrieval(asked, Literature(study).period(day, end), study.settings)
    rows = asked.join(judge_candidates(asked, found, open_judge(study, study.settings.judge)).labels, on="question_id")
    print_share("Real questions that were taken up", rows["addressed"])
    outcomes, forecasts = rows["addressed"].to_numpy(), rows["probability"].to_numpy()
    print("  AUC of uptake:", interval(partial(weighted_auc, outcomes, forecasts), outcomes))
    print("  its tenth, median and ninth tenth:", np.quantile(forecasts, [0.1, 0.5, 0.9]).round(2))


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
    print_skill(StudyFolder(study.path), pl.concat([new, first]), DAYS[corpus])
    for row in scores.filter((scores["kind"] == "junk") == is_answered(scores)).to_dicts():
        print("Wrong:", row["question"], row["doubt"] or "", file=sys.stderr)


if __name__ == "__main__":
    main(Study(sys.argv[1]), *sys.argv[2:])
