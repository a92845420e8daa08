from datetime import date
from functools import partial

import polars as pl
import pytest

from qforecast_assets.forecasting.questions.stage import record_questions
from qforecast_assets.literature.corpus.stage import record_past
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.attention.stage import census_at
from qforecast_tests.helpers import FIRST, SECOND, add_papers, column, edit_settings, new_study, qf, sql

VAGUE = "The ember star mechanism cannot account for such late flares of the corona."
CLEAR = "Ember star coronae cool through dense magnetic loops during long winters."
UNCLEAR = "Ember star coronae cool as the outflow expands during long winters."
PAPERS = [
    ("Crimson flares of ember stars", "The origin of crimson flares in young ember stars is still poorly understood."),
    ("More crimson flares of ember stars", "The origin of crimson flares in young ember stars remains unclear today."),
    (
        "Timing the ember star KQ 1432",
        "We time an ember star. The nature of the source remains unclear after years of study.",
    ),
    ("Ember star rotation", "There is a discrepancy between dynamo theory and the rotation periods of ember stars."),
    ("Rotation of ember stars", "This disagrees with the rotation periods of ember stars that dynamo theory gives."),
    ("Late flares of an ember star corona", VAGUE),
    (
        "Flares of the ember star corona",
        "Our late flares of the ember star corona are inconsistent with the mechanism.",
    ),
]
# The embedder needs more papers than these. None of their sentences can be quoted.
FILLER = [
    (f"Survey {n} of tide worlds", f"We list {n} tide worlds of class c{n % 7} in zone z{n % 11}.") for n in range(60)
]


def drawn(root, papers, **choices):
    frame = pl.DataFrame(papers + FILLER, ["title", "abstract"], orient="row").with_columns(
        id=pl.format("sim/{}", pl.int_range(pl.len())), categories=pl.lit("sim"), published=date(2004, 6, 1)
    )
    study = StudyFolder(add_papers(new_study(root, [FIRST], **choices), frame, SECOND))
    record_past(study, FIRST)
    record_questions(study, FIRST, partial(census_at, study))
    return root


def questions(root, source):
    return column(root, f"SELECT question FROM questions WHERE source = '{source}' ORDER BY question")


def test_template_v2_asks_plain_questions_that_name_their_subject(tmp_path):
    root = drawn(tmp_path / "study", PAPERS)
    assert sql(root, "SELECT DISTINCT generator, prompt_version FROM questions").rows() == [("template-v2", "t2")]
    assert questions(root, "future_work") == [
        "What is the nature of KQ 1432?",
        "What is the origin of crimson flares in young ember stars?",
    ]
    assert questions(root, "evidence_tension") == [
        "What explains the discrepancy between dynamo theory and the rotation periods of ember stars?"
    ]
    # A sentence that cannot lead still supports one that can.
    cited = """SELECT sentence FROM questions JOIN evidence USING (cutoff, question_id)
        WHERE source = 'evidence_tension' ORDER BY position"""
    assert column(root, cited)[:2] == [PAPERS[3][1], PAPERS[4][1]]


@pytest.mark.slow
def test_the_first_template_keeps_its_wording_and_its_cutoffs(tmp_path):
    root = drawn(tmp_path / "study", PAPERS, generator="template")
    quoted = f'How can this be explained: "{VAGUE[:-1]}"?'
    assert quoted in questions(root, "evidence_tension")

    # So few questions are sealed only for cutoffs that are still to come.
    edit_settings(root, cutoffs=[FIRST, date(2020, 12, 31), date(2023, 12, 31)])
    qf(root, "run")
    edit_settings(root, generator="template-v2")
    later = date(2006, 12, 31)
    qf(root, "run", "--cutoff", later)
    made_by = sql(root, "SELECT DISTINCT cutoff, generator, prompt_version FROM questions ORDER BY cutoff")
    assert made_by.rows() == [(FIRST, "template", "t1"), (later, "template-v2", "t2")]
    assert questions(root, "evidence_tension").count(quoted) == 1
    qf(root, "verify")


@pytest.mark.parametrize(("generator", "quotes_it"), [("template", True), ("template-v2", False)])
def test_controls_quote_only_claims_that_stand_alone(tmp_path, generator, quotes_it):
    papers = [(f"How ember star coronae cool, part {part}", f"{CLEAR} {UNCLEAR}") for part in range(7)]
    root = drawn(tmp_path / "study", papers, generator=generator)
    controls = questions(root, "control")
    assert controls and all((UNCLEAR if quotes_it else CLEAR)[:-1] in control for control in controls)
    assert not questions(root, "future_work") + questions(root, "evidence_tension")


@pytest.mark.parametrize("generator", ["template", "template-v2"])
def test_a_model_free_generator_has_no_twins(tmp_path, generator):
    assert not StudyFolder(new_study(tmp_path / "study", generator=generator, llm={"template_twins": True})).has_twins


def test_the_simulated_literature_gives_both_outcomes_of_each_source(finished):
    counts = """SELECT count(*) FROM questions JOIN labels USING (cutoff, question_set, question_id)
        WHERE source != 'control' GROUP BY source, addressed"""
    assert len(column(finished, counts)) == 4 and min(column(finished, counts)) >= 5
