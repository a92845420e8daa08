"""Fields whose subfields, cutoffs and horizon come from the papers."""

from datetime import date, timedelta

import dagster as dg
import polars as pl
import pytest

from qforecast_assets import Study
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.forecasting.questions.open_questions.extraction import stated_questions
from qforecast_assets.literature.corpus.clustering import find_subfields
from qforecast_assets.literature.corpus.subfields import assign_subfields
from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.orchestration.sensors import forecast_when_ready
from qforecast_assets.planning.default_cutoffs import default_cutoffs, default_horizon
from qforecast_assets.planning.design import settle_design
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.field import load_field, locate_field
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.seal import make_seal
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    OFFLINE,
    SECOND,
    add_papers,
    column,
    edit_settings,
    materialize,
    papers,
    qf,
    real_data,
    refusal,
    sql,
)
from qforecast_tests.standins.arxiv import Arxiv, as_records

HOSTS = {"ember_stars", "glass_nebulae", "tide_worlds", "echo_sources"}
EARLY = date(2003, 12, 31)


def found_study(root, *options, field="auto"):
    qf(".", "init", root, "--field", field, "--embedder", "lsa", *options)
    edit_settings(root, services=OFFLINE, models=["v4"])
    return root


def settled(root, frame=None, through=None):
    if frame is not None:
        add_papers(root, frame, through)
    settle_design(study := StudyFolder(root))
    return study


def by_year(frame):
    return frame.with_columns(pl.col("published").dt.year()).drop("categories")


@pytest.mark.long
def test_papers_after_a_cutoff_change_neither_its_subfields_nor_its_forecasts(tmp_path):
    whole, cut = (found_study(tmp_path / name, "--cutoff", FIRST, "--cutoff", SECOND) for name in ("whole", "cut"))
    for root, last, options in ((whole, LAST, []), (cut, SECOND, ["--until", "seal"])):
        Study(root).ingest(by_year(papers(last)), complete_through=last)
        qf(root, "run", *options)
    assert [(root / "report.html").exists() for root in (whole, cut)] == [True, False]
    assert "<h1>Open problems and themes, and where" in (whole / "report.html").read_text()
    assert (whole / "field.toml").read_text() == (cut / "field.toml").read_text()
    assert set(StudyFolder(whole).field.subfields) >= HOSTS
    ours, theirs = (StudyFolder(root).ledger.frozen_parts() for root in (whole, cut))
    # Labels hold the time at which they were made.
    assert [part for part in theirs if ours[part] != theirs[part] and not part.startswith("labels/")] == []
    assert {"v4", "growth"} <= set(column(cut, f"SELECT model FROM predictions WHERE cutoff = '{SECOND}'"))

    for command in (["run", "--cutoff", EARLY], ["score", "Why do ember stars flicker?", "--as-of", EARLY]):
        assert f"subfields were found in papers up to {FIRST}" in refusal(cut, *command)
    Study(cut).ingest(by_year(papers(FIRST)).with_columns(pl.col("id") + "b", pl.col("title") + " and bread"))
    assert "Verified" in qf(cut, "verify")


@pytest.mark.slow
def test_the_design_follows_the_papers_until_it_is_edited(tmp_path):
    root = found_study(tmp_path)
    assert "ingest FILE" in refusal(root, "run")
    short = settled(root, papers(FIRST), FIRST)
    study = settled(root, papers(), LAST)
    assert (short.settings.horizon_years, study.settings.horizon_years) == (1, 3)
    assert study.settings.cutoffs == [date(2002, 12, 31), FIRST, SECOND, LAST]
    assert study.field.found_through == study.settings.cutoffs[0]

    edit_settings(root, horizon_years=2)
    assert settled(root).settings.cutoffs == [date(year, 12, 31) for year in (2005, 2007, 2009, 2011)]
    edit_settings(root, cutoffs=[SECOND])
    (root / "field.toml").write_text(edited := (settled(root).root / "field.toml").read_text() + "# Mine.\n")
    study = settled(root, papers(date(2014, 12, 31)).with_columns(pl.col("id") + "b"), None)
    assert (study.settings.cutoffs, study.settings.horizon_years) == ([SECOND], 2)
    assert (root / "field.toml").read_text() == edited

    edit_settings(root, cutoffs=[FIRST, SECOND])
    assert "delete the subfields" in refusal(root, "run")
    (root / "field.toml").write_text(edited.partition("[subfields.")[0] + "# Mine.\n")
    assert settled(root).field.found_through == FIRST
    assert "# Mine." in (root / "field.toml").read_text()


@pytest.mark.slow
def test_the_ui_and_the_sensors_find_the_subfields_again_for_an_earlier_cutoff(tmp_path):
    root = add_papers(found_study(tmp_path, "--cutoff", SECOND, "--horizon-years", 3), papers(), LAST)
    with dg.build_sensor_context(open_instance(StudyFolder(root))) as context:
        assert forecast_when_ready(context, StudyFolder(root)).run_requests
    stale = StudyFolder(root)
    assert stale.field.found_through == SECOND
    assert materialize(root, ["corpus"], FIRST).success
    assert StudyFolder(root).field.found_through == FIRST
    with pytest.raises(QforecastError, match="changed during the forecast"):
        make_seal(stale, Cohort(SECOND), None, "any", {}, {})


def test_an_arxiv_category_is_harvested_and_divided(tmp_path):
    records = as_records(papers(FIRST).with_columns(categories=pl.lit("astro-ph.EP")))
    root = found_study(tmp_path, field="arxiv:astro-ph")
    with Arxiv(records, FIRST + timedelta(days=14), page_size=2000) as arxiv:
        edit_settings(root, services=arxiv.services | {"use_snapshot": False})
        qf(root, "ingest")
    assert set(sql(root, "SELECT subfield FROM paper_subfields")["subfield"]) >= HOSTS


@pytest.mark.parametrize(
    ("years", "horizon", "cutoffs"),
    [(2, 1, [2001, 2002]), (6, 1, [2003, 2004, 2005, 2006]), (9, 2, [2003, 2005, 2007, 2009])],
)
def test_a_short_span_gets_a_short_horizon(years, horizon, cutoffs):
    days = pl.date_range(date(2001, 1, 2), last := date(2000 + years, 12, 31), eager=True)
    corpus = pl.DataFrame({"published_from": days, "published": days})
    assert default_horizon(corpus, last) == horizon
    assert default_cutoffs(corpus, last, horizon) == [date(year, 12, 31) for year in cutoffs]


def test_a_paper_in_another_language_joins_no_subfield_and_raises_no_question():
    field = load_field(locate_field("auto")).model_copy(update={"subfields": find_subfields(papers(FIRST))})
    abstracts = [
        "The origin of the glow of ember stars remains controversial.",
        "Les ember stars restent un paradoxe pour la théorie des étoiles variables.",
        "本文研究了恒星的闪烁及其起源，the ember stars paradox 仍然没有得到解释。",
    ]
    rows = pl.DataFrame({"version_id": ["en", "fr", "zh"], "abstract": abstracts})
    rows = rows.with_columns(title=pl.lit("Ember stars"), categories=pl.lit(""))
    assert assign_subfields(rows, field)["index"].to_list() == [0]
    assert stated_questions(rows, field)["version_id"].to_list() == ["en"]


def test_the_subfields_of_real_papers_have_their_usual_names():
    real = pl.read_parquet(real_data("corpora/atomic_physics.parquet")).filter(pl.col("published").dt.year() <= 2007)
    assert {"bose_einstein_condensates", "lamb_shift"} <= set(find_subfields(real))
