"""The demo, and what to try on it."""

import shlex
import shutil
import sys
from pathlib import Path

import click

import qforecast_assets as qforecast
from qforecast_assets.cli.options import say

TO_TRY = {
    "questions": "the open problems",
    "themes": "what emerges and fades",
    "map": "the areas of the field",
    "brief --out brief.docx": "a few pages to hand on",
    "score 'Why do squirrel baffles fail?'": "a question of your own",
    "evaluate": "the tables and cautions",
    "ui": "the pipeline, in Dagster",
}


def program() -> str:
    """As it must be typed. `make demo` runs it from an environment that is not on the path."""
    if shutil.which("qforecast"):
        return "qforecast"
    installed = Path(sys.executable).with_name("qforecast")
    if installed.parent.parent.is_relative_to(Path.cwd()):
        installed = installed.relative_to(Path.cwd())
    return shlex.quote(str(installed))


@click.command()
@click.argument("folder", type=Path, default="qforecast-demo")
def demo(folder: Path) -> None:
    """Run a whole study on a simulated literature, offline."""
    from qforecast_assets.cli.summary import print_findings
    from qforecast_assets.planning.demo import has_demo_field
    from qforecast_assets.study.folder import StudyFolder

    say("This literature is SIMULATED: its papers, authors and findings are invented, and so is every result.")
    study = qforecast.demo(folder)
    # The report runs the placebos, which the verdicts take into account.
    say("Checking the forecasts and writing the report.")
    report = study.report()
    print_findings(study, with_forecast=True, with_next=False)
    click.echo(f"\nAll of this is simulated. Open the report, {report}")
    if not has_demo_field(StudyFolder(folder)):
        click.echo(f"{folder} keeps the papers of an earlier demo. For the present one, give a new folder:")
        click.echo(f"  {program()} demo NEW_FOLDER")
        return
    click.echo("Then try:")
    width = max(map(len, TO_TRY))
    for command, what in TO_TRY.items():
        click.echo(f"  {program()} -C {shlex.quote(str(folder))} {command:<{width}}  {what}")
    click.echo(f"For papers of your own, begin with `{program()} init my-study --field auto`.")
