"""Getting a study going: init and ingest."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import qforecast_assets as qforecast
from qforecast_assets.cli.options import open_study, say
from qforecast_assets.common.errors import QforecastError


@click.command()
@click.argument("folder", type=Path)
@click.option(
    "--field",
    default="astro-ph",
    metavar="auto|arxiv:CATEGORY|openalex:ID|NAME|FILE",
    help="The first three find their subfields in the papers. Default: astro-ph.",
)
@click.option("--cutoff", "cutoffs", multiple=True, metavar="DATE", help="Repeat for each cutoff.")
@click.option("--horizon-years", type=int, help="Length of the outcome window. Default: 5, or by the papers' span.")
@click.option("--embedder", metavar="minilm-fast|minilm|lsa|openai[:MODEL]", help="Default: minilm-fast.")
@click.option(
    "--judge", metavar="local-v3|local-v2|local-v1|openai:MODEL", help="Default: local-v3, or local-v1 with lsa."
)
@click.option("--candidates", metavar="field|wording|meaning", help="Default: field. wording is as published.")
@click.option("--generator", metavar="census|template-v2|template|openai:MODEL", help="Default: census.")
@click.option("--train-on", metavar="own|INSTRUMENT", help="Default: gpt-4o for the published design, else own.")
@click.option(
    "--citations", metavar="references|semantic_scholar|FILE|none", help="For the citation label. Default: references."
)
def init(folder: Path, **choices: Any) -> None:
    """Make a study folder with a commented qforecast.toml."""
    from qforecast_assets.study.field import load_field
    from qforecast_assets.study.field_text import field_name
    from qforecast_assets.study.folder import FIELD_FILE

    given = {name: value for name, value in choices.items() if value is not None}
    study, here = qforecast.create_study(folder, **given), f"qforecast -C {shlex.quote(str(folder))}"
    settings, field = study.settings, load_field(study.path / FIELD_FILE)
    design = f"{len(settings['cutoffs'])} cutoff(s), {settings['horizon_years']}-year horizon"
    if field.find_subfields:
        design = "with what you have not given to be chosen from the papers"
    following = f"`{here} ingest FILE` reads your papers"
    if field.categories or field.openalex:
        service = "OpenAlex" if field.openalex else "arXiv"
        following = f"`{here} run` fetches papers from {service}, or `{here} ingest FILE` reads yours"
    say(
        f"Made {folder / 'qforecast.toml'}: {field_name(field, folder)}, {design}, embedder {settings['embedder']}, "
        f"training on {settings['train_on']} labels.\nNext: {following}."
    )


@click.command()
@click.argument("files", nargs=-1, type=Path)
@click.option("--complete-through", metavar="DATE", help="The corpus holds every paper up to this day.")
@click.option("--from", "source", metavar="files|arxiv|openalex", help="Default: files or, with none, the field's.")
@click.option("--column", "columns", multiple=True, metavar="OURS=YOURS", help="Such as abstract=Summary. Repeatable.")
@click.option("--correct", is_flag=True, help="An export's rows replace the stored ones, also in past windows.")
def ingest(files: Sequence[Path], columns: Sequence[str], complete_through: str | None, **options: Any) -> None:
    """Add papers from files, folders and zips, or harvest them if none is given."""
    named = {ours: theirs for ours, _, theirs in (column.partition("=") for column in columns)}
    if not all(named.values()):
        raise QforecastError("Write --column as OURS=YOURS, such as --column abstract=Summary.")
    study = open_study()
    done = study.ingest(*files, columns=named, complete_through=complete_through, **options).row(0, named=True)
    field = study.settings["field"]
    outside = "" if field == "auto" else f"{done['outside_field']:,} outside {field}, "
    click.echo(
        f"{done['added']:,} added, {done['unchanged']:,} already there, {outside}"
        f"{done['rejected']:,} rejected. The study holds {done['papers']:,} papers."
    )
    if done["merged"]:
        click.echo(f"{done['merged']:,} merged with another record of the same paper, which is dated by the earliest.")
        # A row can be a mended one only if the study held papers before.
        may_be_mended = files and not options["correct"] and done["papers"] > done["added"]
        hint = " If you mended these rows, pass --correct." if may_be_mended else ""
        click.echo(f'  `qforecast sql "FROM merged_records"` lists them.{hint}')
    if done["renamed"]:
        click.echo(f"{done['renamed']:,} had the id of another paper, and got one of their own with a ~ in it.")
    if done["corrected"]:
        click.echo(f"{done['corrected']:,} corrected: the file's date or text replaces the stored one.")
    if done["outranked"]:
        click.echo(f"{done['outranked']:,} have no version date, and give way to dated versions of the same papers.")
    click.echo(f"{done['withdrawn']:,} withdrawn or retracted. Each leaves the windows from the day that was known.")
    if done["rejected"]:
        if done["no_abstract"]:
            click.echo(f"{done['no_abstract']:,} of the rejected have no abstract.")
        for row in done["rejected_rows"]:
            click.echo("  {file}, row {row}: {reason}".format(**row))
        click.echo('  `qforecast sql "FROM rejected_rows"` lists them all.')
    for hole in done["holes"]:
        click.echo(f"The corpus has a hole {hole}. No window that holds it is labelled until you ingest those papers.")
    if not done["papers"]:
        return
    how = "" if complete_through or not files or done["holes"] else " (--complete-through corrects this)"
    click.echo(f"Complete through {done['complete_through']}{how}; the latest paper is of {done['latest_paper']}.")
