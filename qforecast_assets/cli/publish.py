"""Making a result fit to publish: register, timestamp, export, packet and report."""

import os
from pathlib import Path

import click

from qforecast_assets.cli.options import ca_option, launcher, open_study, say
from qforecast_assets.cli.printing import print_frame


@click.command()
@click.argument("file", metavar="FILE|published")
def register(file: str) -> None:
    """Enter hypotheses in the ledger. Registering a changed one again appends an amendment."""
    from qforecast_assets.evaluation.hypotheses import registration as hypotheses
    from qforecast_assets.evaluation.hypotheses.verdicts import study_verdicts

    study = open_study()
    entered = hypotheses.register(study, hypotheses.read_hypotheses(file))
    say(f"Registered {', '.join(entered)}. `timestamp` proves when." if entered else "Nothing new to register.")
    print_frame(study_verdicts(study).select("hypothesis", "kind", "verdict", "claim", "deviation"))


@click.command()
@click.argument("url")
@ca_option
def timestamp(url: str, ca: Path | None) -> None:
    """Get an RFC 3161 token for the ledger's head from the authority at URL. Only a digest is sent."""
    from qforecast_assets.exchange.proof.timestamps import stamp_ledger

    click.echo(stamp_ledger(open_study(), url, ca))


@click.command()
@click.argument("target", type=Path)
@click.option("--cohort", metavar="CUTOFF[/SET]", help="Default: the latest that is sealed.")
def export(target: Path, cohort: str | None) -> None:
    """Write a sealed cohort to the folder TARGET or, if it ends in .duckdb, the whole warehouse to one file."""
    from qforecast_assets.common.errors import QforecastError
    from qforecast_assets.exchange.proof.bundle import Bundle
    from qforecast_assets.exchange.proof.export import export_bundle, find_cohort
    from qforecast_assets.orchestration.freshness import mend
    from qforecast_assets.study.storage.ownership import require_folder_name, require_outside_storage
    from qforecast_assets.study.storage.warehouse import export_warehouse

    study = open_study()
    if os.path.lexists(target):
        raise QforecastError(f"{target} exists already. Give another name.")
    require_outside_storage(study.root, target)
    if target.suffix.lower() == ".duckdb":
        if cohort:
            raise QforecastError("A .duckdb file holds every cohort. Leave out --cohort, or name a folder.")
        mend(study)
        export_warehouse(study.store, target)
        click.echo(f"Wrote the warehouse to {target}.")
    else:
        require_folder_name(target, "Name a folder or NAME.duckdb; `sql --format csv` prints a table.")
        export_bundle(study, chosen := find_cohort(study, cohort), target)
        click.echo(
            "\n".join([f"Wrote {chosen} to {target}. Its README.txt says how to check it.", *Bundle(target).stamps()])
        )


@click.command()
@click.option("--out", type=Path, default="packet", show_default=True, help="Folder for packet.html and sheet.csv.")
@click.option("--size", type=click.IntRange(2, 5000), default=90, show_default=True)
@click.option("--instrument", help="Whose candidates to show. Default: the settings' retrieval label.")
@click.option("--read", "sheet", type=Path, help="Read this filled-in sheet instead.")
@click.option("--rater", help="Who filled it in. Default: the sheet's name.")
def packet(out: Path, size: int, instrument: str | None, sheet: Path | None, rater: str | None) -> None:
    """Write a blinded packet for human raters, or read a rater's sheet back."""
    from qforecast_assets.common.errors import QforecastError
    from qforecast_assets.reporting.packets import read_sheet, write_packet
    from qforecast_assets.study.instruments import labelled_instrument
    from qforecast_assets.study.storage.ownership import require_folder_name, require_outside_storage

    study = open_study()
    if sheet is None:
        require_folder_name(out)
        require_outside_storage(study.root, out)
        count = write_packet(study, labelled_instrument(study, instrument), size, out)
        click.echo(f"Wrote {count} items to {out}. Read each rater's sheet with `packet --read SHEET --rater NAME`.")
    elif not rater:
        raise QforecastError("Say whose sheet it is with --rater NAME.")
    else:
        answered, blank = read_sheet(study, sheet, rater)
        click.echo(f"Read {answered} answers of {rater}; {blank} left blank. See `agreement` and `evaluate`.")


@click.command()
@click.option("--out", type=Path, help="Also write it to this .html file. It is always report.html in the study.")
def report(out: Path | None) -> None:
    """Run the validity checks and write one self-contained HTML page."""
    from qforecast_assets.common.errors import QforecastError
    from qforecast_assets.common.files import write_atomically
    from qforecast_assets.study.storage.ownership import require_outside_storage, require_page_or_nothing

    study = open_study()
    own = study.root / "report.html"
    require_page_or_nothing(own, "report")
    if out and out.resolve() != own.resolve():
        if out.suffix.lower() not in (".html", ".htm"):
            raise QforecastError(
                f"The report is HTML, and {out} does not end in .html. For a PDF, print it from a browser."
            )
        require_page_or_nothing(out, "report")
        require_outside_storage(study.root, out)
    written = Path(launcher(study).run("publish")["path"])
    if out:
        write_atomically(out.resolve(), written.read_bytes())
    click.echo(out or written)
