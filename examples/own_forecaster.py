"""Backtest your own model, feature and questions: own_forecaster.py PAPERS FIELD NEW_STUDY CUTOFF..."""

import shutil
import sys

import polars as pl
from sklearn.ensemble import RandomForestClassifier

from qforecast_assets import create_study

forest = RandomForestClassifier(n_estimators=200, min_samples_leaf=3)


def echoes(questions, papers):
    """How many of the subfield's 50 latest titles hold the question's rarest word."""
    counts = dict(papers["title"].str.split(" ").explode().value_counts().rows())
    rarest = [min(text.rstrip("?").split(), key=lambda word: counts.get(word, 1e9)) for text in questions["question"]]
    return [papers["title"].tail(50).str.contains(word, literal=True).sum() for word in rarest]


def titles(papers):
    """Ask after every fifth of the latest 150 titles."""
    return papers.tail(150).gather_every(5).select("paper_id", question=pl.format("What explains {}?", "title"))


if __name__ == "__main__":
    papers, field, folder, *cutoffs = sys.argv[1:]
    plugins = {
        "models": {"forest": "own_forecaster:forest"},
        "features": {"echoes": "own_forecaster:echoes"},
        "questions": {"titles": "own_forecaster:titles"},
    }
    study = create_study(folder, field=field, cutoffs=cutoffs, horizon_years=3, embedder="lsa", plugins=plugins)
    shutil.copy(__file__, study.path / "own_forecaster.py")  # where later commands look for it
    study.ingest(papers)
    study.run()
    gains = study.evaluate(instrument="retrieval", versus="persistence_field").filter(metric="auc_no_controls")
    print(gains.filter(model="forest").select("question_set", "value", "low", "high", "standing"))
