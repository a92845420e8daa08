"""Backtest your own model of attention: own_attention_model.py PAPERS FIELD NEW_STUDY CUTOFF..."""

import shutil
import sys
from collections import Counter

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qforecast_assets import Classifier, create_study


def novelty(questions, papers):
    """How much commoner a question's words are in the newest fifth of the titles than in all of them."""

    def counts(titles):
        return Counter(titles.str.to_lowercase().str.extract_all(r"\w{4,}").explode())

    ever, lately = counts(papers["title"]), counts(papers["title"].tail(len(papers) // 5))
    asked = questions["question"].str.to_lowercase().str.extract_all(r"\w{4,}").to_list()
    return [np.mean([np.log((5 * lately[word] + 5) / (ever[word] + 5)) for word in words] or [0]) for words in asked]


# Our feature beside two of qforecast's own. Uptake has no such columns, so this model forecasts attention alone.
mine = Classifier(make_pipeline(StandardScaler(), LogisticRegression()), ["novelty", "year_trend", "lead"])

if __name__ == "__main__":
    papers, field, folder, *cutoffs = sys.argv[1:]
    plugins = {"models": {"mine": "own_attention_model:mine"}, "features": {"novelty": "own_attention_model:novelty"}}
    choices = {"horizon_years": 2, "embedder": "lsa", "question_sets": [], "plugins": plugins}
    study = create_study(folder, field=field, cutoffs=cutoffs, **choices)
    shutil.copy(__file__, study.path / "own_attention_model.py")  # where later commands look for it
    study.ingest(papers)
    study.run()
    for versus in (None, "persistence", "growth"):
        found = study.evaluate(instrument="attention", versus=versus).filter(model="mine", metric="auc")
        value, low, high, standing = found.filter(question_set="themes")["value", "low", "high", "standing"].row(0)
        print(f"AUC{f' less that of {versus}' if versus else ''}: {value:.3f} [{low:.3f}, {high:.3f}], {standing}")
