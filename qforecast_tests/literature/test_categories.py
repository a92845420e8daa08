"""A category is the same under each of its names."""

from datetime import date

import polars as pl
import pytest

from qforecast_assets.literature.corpus.subfields import assign_subfields
from qforecast_assets.literature.papers.arxiv.oai import set_of
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.field import Field
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import LAST, add_papers, column, new_study, papers, real_data
from qforecast_tests.standins.arxiv import Arxiv, as_records

LISTED = ["cs.SY", "eess.SY", "eess.SP", "cs.NA", "math.NA", "cmp-lg", "cs.CL", "q-alg", "math-ph", "physics.atom-ph"]
STORED = "SELECT categories FROM papers ORDER BY 1"


def one_in_each():
    return papers().head(len(LISTED)).with_columns(categories=pl.Series(LISTED))


@pytest.mark.parametrize(
    ("category", "taken"),
    [
        ("eess.SY", ["cs.SY", "eess.SY"]),
        ("cs.sy", ["cs.SY", "eess.SY"]),
        ("eess", ["cs.SY", "eess.SP", "eess.SY"]),
        ("math", ["cs.NA", "math-ph", "math.NA", "q-alg"]),
        ("cs.CL", ["cmp-lg", "cs.CL"]),
        ("atom-ph", ["physics.atom-ph"]),
    ],
)
def test_a_file_gives_the_papers_under_either_name(tmp_path, category, taken):
    root = add_papers(new_study(tmp_path, field=f"arxiv:{category}"), one_in_each(), LAST)
    assert column(root, STORED) == taken


def test_records_in_the_form_of_the_snapshot(tmp_path):
    study = StudyFolder(new_study(tmp_path, field="arxiv:eess.SY"))
    assert ingest_papers(study, [real_data("awkward/category_aliases.jsonl")]).added == 3


@pytest.mark.parametrize("snapshot", [True, False])
def test_a_harvest_that_kept_one_name_starts_again_once(tmp_path, snapshot):
    with Arxiv(as_records(one_in_each()), LAST, sets=["eess:eess:SY"]) as server:
        if snapshot:
            server.take_snapshot(server.records)
        study = StudyFolder(new_study(tmp_path, field="arxiv:eess.SY", services=server.services))
        done = {"harvested_sets": ["eess:eess:SY"], "harvest_from": {"eess:eess:SY": date(2011, 1, 1)}}
        study.update_corpus_state(source="arxiv", **done)
        ingest_papers(study, source="arxiv")
        server.requests.clear()
        ingest_papers(study, source="arxiv")
    assert column(tmp_path, STORED) == ["cs.SY", "eess.SY"]
    assert all("from" in request.query for request in server.requests)


def test_sets_are_spelt_as_arxiv_spells_them():
    names = ["cmp-lg", "supr-con", "STAT.me", "Physics.Optics"]
    sets = ["cs:cs:CL", "physics:cond-mat:supr-con", "stat:stat:ME", "physics:physics:optics"]
    assert list(map(set_of, names)) == sets


def test_a_subfield_counts_either_name():
    control = {"topic": "control", "categories": ["eess.SY"], "phrases": {3: ["feedback"]}}
    rows = pl.DataFrame({"title": "Feedback", "abstract": "It works.", "categories": ["cs.SY", "eess.SY", "eess.SP"]})
    assert assign_subfields(rows, Field(name="f", subfields={"control": control}))["index"].to_list() == [0, 1]
