"""Getting a study going: demo, init and ingest."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from qforecast_assets.cli.options import day, launcher, open_study, say

if TYPE_CHECKING:
    from qforecast_assets.study.folder import StudyFolder

DEMO_CUTOFFS = [date(year, 12, 31) for year in (2005, 2008, 2011, 2014, 2017, 2020)]


@click.command()
@click.argument("folder", type=Path, default="qforecast-demo")
def demo(folder: Path) -> None:
    """Run a whole study on a simulated literature, offline."""
    from qforecast_assets.cli.run import run_steps
    from qforecast_assets.cli.summary import print_forecast, print_results
    from qforecast_assets.common.errors import QforecastError
    from qforecast_assets.common.files import publishing
    from qforecast_assets.literature.simulation.literature import FIELD_FILE, simulate_papers
    from qforecast_assets.study.create import create_study, require_room
    from qforecast_assets.study.folder import SETTINGS_FILE, StudyFolder
    from qforecast_assets.study.storage.ownership import holds_schema

    papers, rows = folder / "simulated_papers.parquet", simulate_papers()
    if (folder / SETTINGS_FILE).exists():
        study = StudyFolder(folder)
        if not study.field.simulated:
            raise QforecastError(f"{folder} holds a real study. Give the demo another folder.")
        if not holds_schema(papers, rows.schema):
            require_room(folder, [papers.name])
    else:
        require_room(folder, [papers.name])
        study = create_study(folder, str(FIELD_FILE), DEMO_CUTOFFS, horizon_years=3, embedder="lsa")
    say("This is a SIMULATED literature: its papers and topics are invented, and so are its results.")
    with publishing(papers) as scratch:
        rows.write_parquet(scratch)
    ingest_into(study, [papers], DEMO_CUTOFFS[-1])
    run_steps(study)
    print_results(study)
    print_forecast(study)
    click.echo(f"\nThe report is {launcher(study).run('publish')['path']}")
    click.echo(f"\nAll of this is simulated. To explore it in the UI:\n  qforecast -C {shlex.quote(str(folder))} ui")


@click.command()
@click.argument("folder", type=Path)
@click.option("--field", default="astro-ph", metavar="NAME|FILE", help="A built-in field, or a field file.")
@click.option("--cutoff", "cutoffs", multiple=True, type=day, metavar="DATE", help="Repeat for each cutoff.")
@click.option("--horizon-years", type=int, help="Length of the outcome window. Default: 5.")
@click.option("--embedder", metavar="lsa|minilm|openai[:MODEL]", help="Default: minilm.")
@click.option("--judge", metavar="local|openai:MODEL", help="Default: local.")
@click.option("--generator", metavar="template|openai:MODEL", help="Default: template.")
@click.option("--train-on", metavar="own|INSTRUMENT", help="Default: gpt-4o for the published design, else own.")
@click.option("--citations", metavar="semantic_scholar|FILE", help="Also make the citation label, from this source.")
def init(folder: Path, field: str, cutoffs: Sequence[date], **choices: object) -> None:
    """Make a study folder with a commented qforecast.toml."""
    from qforecast_assets.study.create import create_study
    from qforecast_assets.study.storage.warehouse import refresh_warehouse

    given = {name: value for name, value in choices.items() if value is not None}
    study = create_study(folder, field, list(cutoffs), **given)
    refresh_warehouse(study.store)
    settings, here = study.settings, f"qforecast -C {shlex.quote(str(folder))}"
    say(
        f"Made {folder / 'qforecast.toml'}: {study.field.name}, {len(settings.cutoffs)} cutoff(s), "
        f"{settings.horizon_years}-year horizon, embedder {settings.embedder}, "
        f"training on {settings.train_on} labels.\n"
        f"Next: `{here} run` fetches papers from arXiv, or `{here} ingest FILE` reads yours."
    )


@click.command()
@click.argument("files", nargs=-1, type=Path)
@click.option("--complete-through", type=day, metavar="DATE", help="The corpus holds every paper up to this day.")
def ingest(files: Sequence[Path], complete_through: date | None) -> None:
    """Add papers from files, or from arXiv if none is given."""
    ingest_into(open_study(), files, complete_through)


def ingest_into(study: StudyFolder, files: Sequence[Path] = (), declared: date | None = None) -> None:
    config = {
        "files": [str(file.resolve()) for file in files],
        "complete_through": str(declared) if declared else None,
        "from_arxiv": not files and not declared,
    }
    done = launcher(study).run("ingest", papers=config)
    click.echo(
        f"{done['added']:,} added, {done['unchanged']:,} already there, {done['outside_field']:,} outside "
        f"{study.field.name}, {done['rejected']:,} rejected. The study holds {done['dagster/row_count']:,} papers."
    )
    if done["corrected"]:
        click.echo(f"{done['corrected']:,} corrected: the file's date or text replaces the stored one.")
    if done["outranked"]:
        click.echo(f"{done['outranked']:,} have no version date, and give way to dated versions of the same papers.")
    click.echo(f"{done['withdrawn']:,} withdrawn, which no window includes.")
    if done["rejected"]:
        for record in done["rejected_rows"].records:
            click.echo("  {file}, row {row}: {reason}".format(**record.data))
        click.echo('  `qforecast sql "FROM rejected_rows"` lists them all.')
    for hole in done["holes"]:
        click.echo(f"The corpus has a hole {hole}. No window that holds it is labelled until you ingest those papers.")
    how = "" if declared or not files or done["holes"] else " (--complete-through corrects this)"
    click.echo(f"Complete through {done['complete_through']}{how}; the latest paper is of {done['latest_paper']}.")
