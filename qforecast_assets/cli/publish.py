"""Making a result fit to publish: register, timestamp, export, packet and report."""

from functools import partial
from pathlib import Path

import click

import qforecast_assets as qforecast
from qforecast_assets.cli.options import ca_option, format_option, open_study
from qforecast_assets.cli.printing import print_frame


@click.command()
@click.argument("file", metavar="FILE|published")
@format_option
def register(file: str, style: str) -> None:
    """Enter hypotheses in the ledger. Registering a changed one again appends an amendment."""
    print_frame(open_study().register(file).select("hypothesis", "kind", "verdict", "claim", "deviation"), style)


@click.command()
@click.argument("url")
@ca_option
def timestamp(url: str, ca: Path | None) -> None:
    """Get an RFC 3161 token for the ledger's head from the authority at URL. Only a digest is sent."""
    click.echo(open_study().timestamp(url, ca))


@click.command()
@click.argument("target", type=Path)
@click.option("--cohort", metavar="CUTOFF[/SET]", help="Default: the latest that is sealed.")
def export(target: Path, cohort: str | None) -> None:
    """Write a sealed cohort to the folder TARGET or, if it ends in .duckdb, the whole warehouse to one file."""
    click.echo("\n".join(open_study().export(target, cohort)))


@click.command()
@click.option("--out", type=Path, default="packet", show_default=True, help="Folder for packet.html and sheet.csv.")
@click.option("--size", type=click.IntRange(2, 5000), default=90, show_default=True, help="The most items.")
@click.option("--instrument", help="Whose candidates to show. Default: the settings' retrieval label.")
@click.option("--read", "sheets", type=Path, multiple=True, help="Read this filled-in sheet instead. Repeatable.")
@click.option("--rater", help="Who filled it in.")
def packet(out: Path, size: int, instrument: str | None, sheets: tuple[Path, ...], rater: str | None) -> None:
    """Write a blinded packet for human raters, or read a rater's sheet back."""
    if not sheets:
        count = open_study().write_packet(out, size=size, instrument=instrument)
        click.echo(f"Wrote {count} items to {out}. Send each rater packet.html, which saves their answers as a sheet.")
        click.echo("Read each sheet with `packet --read SHEET --rater NAME`.")
    elif not rater:
        raise click.UsageError("Say whose sheet it is with --rater NAME.")
    else:
        for sheet in sheets:
            answered, blank = open_study().read_sheet(sheet, rater)
            click.echo(f"Read {answered} answers of {rater}; {blank} left blank or unsure.")
        click.echo('See `agreement` and `evaluate`. `qforecast sql "FROM rater_sheets"` lists every answer and note.')


@click.command()
@click.option("--out", type=Path, help="Also write it to this .html file. It is always report.html in the study.")
@click.option("--figures", type=Path, metavar="DIR", help="Also save every chart there as PDF, SVG, PNG and CSV.")
@click.option("--scores", type=Path, metavar="FILE", help="Report on this file of scores instead, in scores.html.")
def report(out: Path | None, figures: Path | None, scores: Path | None) -> None:
    """Run the validity checks and write one self-contained HTML page."""
    write = partial(qforecast.report_scores, scores) if scores else open_study().report
    click.echo(write(out, figures=figures))
    if figures:
        click.echo(f"Its charts are in {figures}.", err=True)
