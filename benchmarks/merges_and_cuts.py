"""What `ingest` merges and cuts in each real corpus, and how many known copies it finds by their text alone.

Usage: merges_and_cuts.py [ROWS_TO_SHOW]
"""

import random
import sys
import tempfile
from pathlib import Path

import polars as pl
from real_data import data_file

import qforecast_assets as qforecast
from qforecast_assets.common.text.cleaning import tidy
from qforecast_assets.common.text.markup import without_markup
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.folder import StudyFolder

MERGES = """
    SELECT a.published, a.title, b.published AS first, b.title AS kept
    FROM merged_records a JOIN papers b USING (paper_id)
"""
EDITED_SHARES, COPIES = (0.05, 0.1, 0.2), 1_000


def ingested(folder: Path, *sources: Path | pl.DataFrame) -> qforecast.Study:
    study = qforecast.create_study(tempfile.mkdtemp(dir=folder), field="auto", embedder="lsa")
    for source in sources:
        if isinstance(source, pl.DataFrame):
            source.write_parquet(folder / "rows.parquet")
            source = folder / "rows.parquet"
        ingest_papers(StudyFolder(study.path), [source])
    return study


def show(rows: pl.DataFrame, count: int) -> None:
    for row in rows.sort(pl.all()).sample(min(count, len(rows)), seed=0).rows():
        print("   ", " | ".join(str(cell)[:140] for cell in row))


def clean_corpus(folder: Path, path: Path, shown: int) -> None:
    study, given = ingested(folder, path), pl.read_parquet(path).select("id", tidy(pl.col("abstract"), False))
    given = given.select(paper_id=pl.col("id").cast(pl.String), given=without_markup(given["abstract"]))
    stored = study.query("SELECT paper_id, abstract FROM paper_versions WHERE cut_from IS NULL")
    changed = stored.join(given, on="paper_id").filter(pl.col("abstract") != pl.col("given"))
    notices = changed.select(pl.col("given").str.strip_prefix(pl.col("abstract")))
    merges = study.query(MERGES)
    recurring = study.query("SELECT max_by(text, length(text)) FROM boilerplate GROUP BY paper_id")
    print(f"| {path.stem} | {len(given):,} | {len(merges):,} | {len(notices):,} | {len(recurring):,} |", flush=True)
    for rows in (merges, notices, recurring):
        show(rows, shown)


def exports_without_ids(folder: Path) -> None:
    """The real exports overlap, and their ids say where."""
    study = ingested(folder, data_file("exports"))
    records = study.query("SELECT title, abstract, authors, published, version_id AS id FROM paper_versions")
    by_id, by_text = (len(one.query("FROM merged_records")) for one in (study, ingested(folder, records)))
    print(f"Real exports: {by_id} copies with their ids, and {by_text} without.")


def edited_copies(folder: Path, share: float) -> None:
    """Simulated edits of real papers: a share of the words of the title and the abstract are replaced."""
    papers = pl.read_parquet(data_file("corpora/liver_aging.parquet")).drop_nulls("abstract")
    chance, words = random.Random(0), " ".join(papers["abstract"]).split()

    def edit(text: str) -> str:
        return " ".join(chance.choice(words) if chance.random() < share else word for word in text.split())

    copies = papers.sample(COPIES, seed=0).with_columns(id="copy-" + pl.col("id"), published=pl.lit("2025"))
    copies = copies.with_columns(pl.Series(name, list(map(edit, copies[name]))) for name in ("title", "abstract"))
    found = ingested(folder, papers, copies).query("FROM merged_records WHERE merged_id LIKE 'copy-%'")
    print(f"With {share:.0%} of their words replaced, {len(found):,} of {COPIES:,} copies are found.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("| Corpus | Records | Merged | Lost a notice | Lost a recurring sentence |\n|---|---|---|---|---|")
        for corpus in sorted(data_file("corpora").glob("*.parquet")):
            if "citations" not in corpus.name:
                clean_corpus(Path(scratch), corpus, int(sys.argv[1]) if len(sys.argv) > 1 else 0)
        exports_without_ids(Path(scratch))
        for edited_share in EDITED_SHARES:
            edited_copies(Path(scratch), edited_share)
