from datetime import date

import polars as pl
import pytest

from qforecast_tests.helpers import FIRST, LAST, SECOND, add_papers, new_study, papers, qf, simulated_citations
from qforecast_tests.simulation.literature import FIELD_FILE
from qforecast_tests.standins.authority import Authority
from qforecast_tests.standins.language_model import LanguageModel

PROVISIONAL = date(2009, 12, 31)
SCRIPT = "</script><img src=x onerror=document.title='pwned'>"
# Ingesting removes the tags that titles usually have, but not this one.
TAG = "<video src=x onerror=alert(1)>"
HOSTILE_QUESTION = f"=1+1 Do ember stars {SCRIPT} need $\\Lambda_{{<b>}}$?"
HOSTILE_ID = "a&open=b#\"'<i> %zz"


class RudeModel(LanguageModel):
    def judgement(self, data, seed):
        """Half of the time it finds nothing, so that there are both outcomes to train on."""
        verdict = super().judgement(data | {"question": "nothing"} if seed % 2 else data, seed)
        return verdict | {"rationale": f"By shared words. {SCRIPT}"}


def hostile_papers():
    """Of two subfields, to be quick. One in three has an address that would run a script."""
    link = pl.when(pl.int_range(pl.len()) % 3 == 0).then(pl.lit("javascript:document.title='pwned'//"))
    kept = papers().filter(pl.col("title").str.contains("ember star|glass nebula"))
    return kept.with_columns(
        id=own_id("id"),
        title=pl.col("title") + f" {TAG}",
        authors=pl.col("authors") + " <u onclick=alert(1)>",
        url=link.otherwise(pl.lit("https://example.org/")) + pl.col("id"),
    )


def own_id(column):
    """An id that looks like arXiv's would be linked to arXiv."""
    return pl.col(column).str.replace("sim/", "p-")


@pytest.fixture
def everything(template, tmp_path, monkeypatch):
    """A reported study with attention, a language model, twins, citations, a timestamp and hostile text.

    SECOND is a backtest, PROVISIONAL has two of its three years, and LAST is embargoed.
    """

    def build(root):
        field = tmp_path / "field.toml"
        two_subfields = FIELD_FILE.read_text().partition("[subfields.tide_worlds]")[0]
        field.write_text(two_subfields.replace('"simulated"\nsimulated = true', '"embers"'))
        simulated_citations().select(own_id("citing"), own_id("cited")).write_csv(tmp_path / "pairs.csv")
        llm = {
            "prices": {name: {"input": 0.01, "output": 0.01} for name in ("writer", "judge")},
            "requests_per_minute": 100_000,
            "tokens_per_minute": 10**9,
            "template_twins": True,
            "knowledge_cutoffs": {"judge": date(2023, 10, 1)},
        }
        choices = {"generator": "openai:writer", "judge": "openai:judge", "citations": str(tmp_path / "pairs.csv")}
        new_study(root, [FIRST, SECOND, PROVISIONAL, LAST], field, attention=True, models=["v4"], llm=llm, **choices)
        add_papers(root, hostile_papers(), LAST)
        mine = {"question_id": [HOSTILE_ID], "question": HOSTILE_QUESTION, "cutoff": SECOND, "source": "<u>=x"}
        pl.DataFrame(mine).write_csv(tmp_path / "mine.csv")
        with RudeModel() as model, Authority(tmp_path / "authority") as authority:
            monkeypatch.setenv("OPENAI_BASE_URL", model.url)
            monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
            qf(root, "run", "--until", "seal")
            qf(root, "timestamp", authority.url, "--ca", authority.root)
            qf(root, "import", tmp_path / "mine.csv")
            qf(root, "run")
            qf(root, "report", "--figures", root / "figures")

    return template("everything", build)
