"""Whether a question's last two words will stand in many titles."""

from dataclasses import dataclass
from functools import partial

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.registry import Registry
from qforecast_assets.forecasting.features.featurise import features_for, featurise
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.outcomes.labelling import Labelled
from qforecast_assets.outcomes.outcome import Outcome
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.predictions import record_inputs
from qforecast_assets.targets.target import Basis, Inputs, Target


@dataclass
class Titles:
    questions: pl.DataFrame
    papers: pl.DataFrame

    def mentions(self):
        endings = self.questions["question"].str.to_lowercase().str.extract(r"(\w+\W+\w+)\W*$")
        titles = self.papers["title"].str.to_lowercase()
        return pl.Series([titles.str.contains(ending, literal=True).sum() for ending in endings])

    def with_papers(self, measure):
        return measure(self.questions, self.papers)


def titles(study, questions, after, through):
    return Titles(questions, whole_field(study).between(after, through).with_abstracts())


def count_titles(study, cohort, through, many=3):
    questions = read_cohort(study, cohort)[0]
    mentioned = titles(study, questions, cohort.cutoff, through).mentions() >= many
    labels = questions.select("question_id", addressed=mentioned, status=None, rationale=None, supporting_ids=None)
    return Labelled(labels, {}, {})


count = partial(Outcome, "mention_counts", "count_mentions", "Titles that hold a question's last words.")


class Mentions(Target):
    name, main_set = "mentions", "generated"
    event, past_event, label = "be mentioned", "was mentioned", "mentioned"
    models, features = Registry(f"{__package__}.models", "MODEL"), Registry(f"{__package__}.features", "FEATURE")
    baselines = ("coin",)
    outcomes = {"mentions": count(label=count_titles, measure="three-v1")}

    def inputs(self, study, cohorts, wanted):
        """It trains on the same questions, one horizon earlier."""
        features, years = features_for(self.all_features(study), wanted), study.settings.horizon_years
        for cohort in cohorts:
            questions, day = read_cohort(study, cohort)[0], cohort.cutoff
            earlier = add_years(day, -years)
            lately = titles(study, questions, earlier, day)
            training = featurise(titles(study, questions, add_years(earlier, -years), earlier), features.values())
            training = training.with_columns(
                questions["question"],
                mentioned=lately.mentions() >= 3,
                train_cutoff=earlier,
                train_set=pl.lit(cohort.question_set),
                window_end=day,
            )
            inputs = Inputs(featurise(lately, features.values()).with_columns(questions["question"]), training)
            for name, feature in features.items():
                record_inputs(study, self, cohort, name, inputs, feature.columns)
            yield inputs

    def can_forecast(self, study, cohort):
        return True

    def basis(self, study, cohort):
        return Basis([(tables.CORPUS, [cohort.cutoff])])


TARGET = Mentions()
