"""What a kind of outcome is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date

from qforecast_assets.common.registry import Registry
from qforecast_assets.outcomes.labelling import Labelled
from qforecast_assets.outcomes.plugin import PluginJudge
from qforecast_assets.outcomes.verdicts import JUDGES, Judge, JudgeRequest
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import Settings
from qforecast_assets.study.storage import tables

Label = Callable[[StudyFolder, Cohort, date], Labelled]


@dataclass(frozen=True)
class Outcome:
    """Its file's name begins the names of its instruments."""

    asset: str
    job: str
    description: str
    # Labels a sealed cohort from the papers up to a day. `outcomes/stage.py` keeps the rules round it.
    label: Label
    # The name and version of a count. With none, the study's judge makes the labels.
    measure: str | None = None
    # Earlier measures, by name. A forecast that was sealed under one is still counted by it.
    superseded: Mapping[str, Label] = field(default_factory=dict)
    # Why a study does not make these labels, if it does not.
    off_because: Callable[[Settings], str | None] = lambda settings: None
    # The same, for a reason that more papers may remove.
    missing_input: Callable[[StudyFolder], str | None] = lambda study: None
    # It waits on an outside service, so it comes last and is left to a schedule, unless training needs it.
    slow: bool = False
    # The table that the UI describes it by.
    table: tables.Table = tables.LABELS

    def unmade_because(self, study: StudyFolder) -> str | None:
        return self.off_because(study.settings) or self.missing_input(study)


JUDGED_OUTCOMES = Registry[Outcome]("qforecast_assets.outcomes.kinds", "OUTCOME")


def open_judge(study: StudyFolder, choice: str, cached: bool = True) -> Judge:
    if choice in study.settings.plugins.judges:
        return PluginJudge(study.plugin("judges", choice))
    name, _, argument = choice.partition(":")
    return JUDGES[name.replace("-", "_")](JudgeRequest(argument, study.model_access, cached))
