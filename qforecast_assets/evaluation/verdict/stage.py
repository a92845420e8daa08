"""The verdict on a forecast, from the study's backtests of the model that made it."""

from dataclasses import dataclass, field

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.stage import results_of
from qforecast_assets.evaluation.standing import Standing, is_superseded
from qforecast_assets.evaluation.verdict import wording
from qforecast_assets.evaluation.verdict.figures import Figures, figures_of
from qforecast_assets.evaluation.verdict.grades import GUIDES, Grade, decide
from qforecast_assets.evaluation.verdict.placebos import Placebos, placebos_of
from qforecast_assets.study.cohort import CENSUS, GENERATED, THEMES, TWINS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.targets.target import TARGETS, Target, all_targets, target_named


@dataclass(frozen=True)
class Verdict:
    """How far to trust one model's forecasts of one outcome. `str` gives all of it in words."""

    outcome: str
    model: str
    grade: Grade
    reason: str
    evidence: str = ""
    cautions: tuple[str, ...] = ()
    figures: Figures = field(default_factory=Figures)
    # Of the backtest, if there is one.
    baseline: str | None = None
    question_set: str | None = None
    instrument: str | None = None
    standing: Standing | None = None
    placebos: Placebos | None = None

    @property
    def earned(self) -> bool:
        """Whether it has clearly beaten both chance and the simple rule, and nothing puts that in doubt."""
        return self.grade in GUIDES

    @property
    def subject(self) -> str:
        target = TARGETS[self.outcome]
        among = "" if self.question_set in (None, target.main_set) else f" of the set {self.question_set}"
        items = {THEMES: "themes", CENSUS: "problems"}.get(str(self.question_set), f"questions{among}")
        return f"the model “{self.model}” on which {items} will {target.event}"

    @property
    def summary(self) -> str:
        """For where there is no room for its figures."""
        return f"{self.heading} {self.reason}"

    @property
    def heading(self) -> str:
        return f"How far to trust {self.subject}: {self.grade}."

    @property
    def basis(self) -> str:
        rule = f"The rule is {self.baseline}. " if self.baseline else ""
        tested = f"Tested on the set {self.question_set}. Instrument {self.instrument}; standing {self.standing}."
        return rule + tested if self.instrument else ""

    def __str__(self) -> str:
        lines = [f"{self.reason} {self.evidence}".strip(), *(f"- {caution}" for caution in self.cautions), self.basis]
        return "\n  ".join([self.heading, *filter(None, lines)])


def verdict_on(study: StudyFolder, target: Target, model: str, question_set: str | None = None) -> Verdict:
    """By the model's backtest on that set of questions or, where it has none, on the study's main one."""
    for results in sorted(results_of(study, target), key=lambda results: results.question_set != question_set):
        seal = next((seal for seal in results.seals if seal.model == model), None)
        # An outside forecast of another set may share nothing with this one but its column's name.
        if seal is None or (seal.trained_on.is_outside and question_set not in (None, results.question_set)):
            continue
        if not is_superseded(results.instrument) and (figures := figures_of(results, model)).questions:
            return weigh(results, model, figures)
    return without_backtest(study, target, model)


def without_backtest(study: StudyFolder, target: Target, model: str) -> Verdict:
    seals = [seal for seal in forecasts_of(study, target) if seal.model == model]
    if seals and all(is_superseded(seal.trained_on) for seal in seals):
        return Verdict(target.name, model, Grade.SUPERSEDED, wording.SUPERSEDED)
    evidence = wording.BORROWED if target.is_pretrained and model in target.models.names else ""
    return Verdict(target.name, model, *decide(Figures(), ""), evidence, tuple(target.cautions(study)))


def weigh(results: Results, model: str, figures: Figures) -> Verdict:
    target, standing = results.target, results.standing(model)
    results = results.only([str(seal.cutoff) for seal in results.seals if seal.model == model])
    baseline = results.baseline if figures.gain else None
    placebos = placebos_of(results, model) if target.has_placebos else None
    grade, reason = decide(figures, wording.rule_in_words(baseline), placebos)
    cautions = ["The papers are simulated, and so is this result."] if results.study.field.simulated else []
    cautions += target.cautions(results.study)
    # Where outcomes gave no score, there is no skill to doubt.
    if target.has_placebos and not (figures.auc and figures.auc.value is None):
        cautions += wording.cautions_on_placebos(results, model, figures, placebos)
    cautions += [*wording.cautions_on_figures(results, model, figures), *wording.cautions_on_standing(standing)]
    said = [*wording.evidence(results, figures), *wording.placebo_evidence(results, placebos)]
    # A figure from a handful of items would be quoted as if it meant something.
    evidence = " ".join(said) if figures.auc and figures.auc.low is not None else ""
    tested_on = baseline, results.question_set, results.instrument, standing
    return Verdict(target.name, model, grade, reason, evidence, tuple(cautions), figures, *tested_on, placebos)


def forecasts_of(study: StudyFolder, target: Target) -> list[Seal]:
    """The seals in force: those of the study's own questions first, and the latest first among them."""
    cohorts = sorted(
        {seal.cohort for seal in study.ledger.all_seals() if seal.question_set != TWINS},
        key=lambda cohort: (cohort.question_set == target.main_set, cohort.question_set == GENERATED, cohort),
        reverse=True,
    )
    return [seal for cohort in cohorts for seal in target.forecasts(study, cohort, None)]


def leading_verdict(study: StudyFolder, target: Target, question_set: str | None = None) -> Verdict | None:
    """On the model that the latest forecast is shown by."""
    seals = [seal for seal in forecasts_of(study, target) if question_set in (None, seal.question_set)]
    if not seals:
        return None
    model = target.headline({str(seal.model) for seal in seals if seal.cohort == seals[0].cohort})
    return verdict_on(study, target, model, seals[0].question_set)


def leading_targets() -> list[Target]:
    """A forecast for the whole census comes before one for a sample of questions."""
    return sorted(all_targets(), key=lambda target: (target.main_set != CENSUS, target.rank))


def study_verdicts(study: StudyFolder) -> list[Verdict]:
    """For each outcome, on its leading forecast, on its own sets, and on every model that the user brought."""
    found: list[Verdict] = []
    for target in leading_targets():
        # An outside forecast belongs to its set. A plug-in forecasts every set, and the main one speaks for it.
        brought = dict.fromkeys(
            (str(seal.model), seal.question_set if seal.trained_on.is_outside else None)
            for seal in forecasts_of(study, target)
            if seal.model not in target.models.names
        )
        found += filter(None, (leading_verdict(study, target, name) for name in (None, *target.own_sets)))
        found += [verdict_on(study, target, model, question_set) for model, question_set in brought]
    return list(dict.fromkeys(found))


def verdict_asked_for(study: StudyFolder, outcome: str | None, model: str | None, question_set: str | None) -> Verdict:
    """Without an outcome, the first that has such a forecast."""
    targets = [target_named(outcome)] if outcome else leading_targets()
    for target in targets:
        seals = (seal for seal in forecasts_of(study, target) if question_set in (None, seal.question_set))
        if model and any(seal.model == model for seal in seals):
            return verdict_on(study, target, model, question_set)
        if not model and (verdict := leading_verdict(study, target, question_set)):
            return verdict
    # `score` and `questions` also forecast with models that were never sealed.
    for target in targets:
        if model and model in {*target.models.names, *study.settings.plugins.models}:
            return verdict_on(study, target, model, question_set)
    asked = {"of": outcome, "by": model, "for the set": question_set}
    forecast = " ".join(["forecast", *(f"{word} {name}" for word, name in asked.items() if name)])
    raise QforecastError(f"No {forecast} is sealed. `qforecast status` says what each cutoff waits for.")
