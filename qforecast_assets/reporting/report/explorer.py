"""Every listed question, packed for the page's script."""

import base64
import gzip
import json
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from typing import Any

import polars as pl

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.dates import years_between
from qforecast_assets.common.scratch import Frames
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.papers.aliases import current_ids
from qforecast_assets.literature.papers.links import paper_link
from qforecast_assets.reporting.attention.paths import course_words, outlook_words, path_words, seen_words
from qforecast_assets.reporting.attention.support import QUOTES
from qforecast_assets.reporting.attention.topic_words import rules_for_page
from qforecast_assets.reporting.attention.topics import SEARCHED, Finder
from qforecast_assets.reporting.intervals import as_chance, as_ratio
from qforecast_assets.reporting.latex import readable
from qforecast_assets.reporting.report.cohorts import Listing, Track
from qforecast_assets.reporting.report.opening import Opening
from qforecast_assets.reporting.report.rendering import spaced
from qforecast_assets.study.field_text import field_name
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import ATTENTION

AUTHORS_CHARACTERS = 90
LATEST_PAPERS = 3
COPIED = ["control", "outlook", "neglected", "recent", "emerging", "fading", "groups", "query", "coverage", "problems"]
COPIED += ["near", "later_papers", "supporting_ids", "shares", "place", "texts", "names"]
ROUNDED = {"rise": 5, "uptake": 5, "seen_ratio": 3, "neglect": 3}
ROUNDED |= {f"share_{name}": 8 for name in ("past", "now", "expected", "low", "high", "after")}


def explorer_data(study: StudyFolder, listings: Sequence[Listing], opening: Opening) -> dict[str, Any]:
    """What came from papers, users or models is plain text, or else `readable`'s escaped text with its scripts."""
    typeset = cache(lambda text: str(readable(text)))
    finders = {day: Finder.at(study, day) for day in sorted({listing.cohort.cutoff for listing in listings})}

    def question(listing: Listing, row: dict[str, Any]) -> dict[str, Any]:
        packed = {
            "id": row["question_id"],
            "question": typeset(row["question"]),
            "subfield": spaced(row["subfield"]),
            "kind": spaced(row["source"]),
            "topic": row.get("area"),
            **{name: [(one["paper_id"], typeset(one["sentence"])) for one in row[name] or []] for name in QUOTES},
            "rationale": typeset(row.get("rationale")),
            "outcomes": listing.outcomes(row),
            **{name: row.get(name) for name in COPIED},
            **{name: round(row[name], places) for name, places in ROUNDED.items() if row.get(name) is not None},
        }
        packed |= attention_words(row, typeset) if ATTENTION in listing.tracks else {"trend": row.get("trend")}
        for name in ("rise", "uptake"):
            if name in packed:
                packed[f"{name}_text"] = as_chance(row[name])
                packed[f"{name}_reasons"] = list(map(typeset, row.get(f"{name}_reasons") or []))
        return {name: value for name, value in packed.items() if value not in (None, "", [])}

    questions = [
        question(listing, row) | {"cohort": number}
        for number, listing in enumerate(listings)
        for row in with_index(study, listing, finders[listing.cohort.cutoff]).to_dicts()
    ]
    return {
        "simulated": study.field.simulated,
        "field": field_name(study.field, study.root),
        "leading": str(opening.listing.cohort),
        "search": rules_for_page(),
        "phrases": {str(day): finder.phrases for day, finder in finders.items()},
        "cohorts": list(map(about, listings)),
        "questions": by_column(questions),
        "papers": papers_of(study, questions),
    }


def with_index(study: StudyFolder, listing: Listing, finder: Finder) -> pl.DataFrame:
    """Its rows, with the `texts` and `names` that each answers to in a search."""
    rows = listing.rows.select(name for name in SEARCHED if name in listing.rows.columns)

    def index() -> Frames:
        schema = dict.fromkeys(("texts", "names"), pl.List(pl.String))
        return [pl.DataFrame(list(map(finder.index, rows.to_dicts())), schema, orient="row")]

    inputs = [finder.long_forms, sha256(rows.write_ndjson().encode())]
    return listing.rows.hstack(study.scratch("-".join(["search", *listing.cohort.key]), inputs, index)[0])


def by_column(questions: list[dict[str, Any]]) -> dict[str, list[Any]]:
    """Like values compress best side by side, and an item says much the same at each cutoff."""
    rows = sorted(questions, key=lambda row: (row["id"], row["cohort"]))
    return {name: [row.get(name) for row in rows] for name in sorted(set().union(*rows))}


def attention_words(row: dict[str, Any], typeset: Callable[[str], str]) -> dict[str, Any]:
    """Its path as the commands word it, and who works on it."""
    forecast = row | {"probability": row["rise"]}
    return {
        "path": path_words(forecast),
        "outlook_text": outlook_words(forecast),
        "withheld": bool(row.get("withheld")) or None,
        "course": course_words(row),
        "seen_text": seen_words(forecast),
        "superseded": row["superseded"] or None,
        "seen_times": None if row["seen_ratio"] is None else as_ratio(row["seen_ratio"], row["rose"]),
        "rank": row["rank"] if "emerging" in row else None,
        "authors": [(typeset(one["author"]), one["papers"]) for one in row["authors"]],
        "latest_papers": [paper["paper_id"] for paper in row["latest_papers"][:LATEST_PAPERS]],
    }


def about(listing: Listing) -> dict[str, Any]:
    def described(track: Track) -> dict[str, Any]:
        seen = track.labelling and track.labelling.observed_through
        kept = {name: getattr(track, name) for name in ("model", "instrument", "provisional")}
        verdict = track.verdict and track.verdict.summary
        trust = track.verdict and track.verdict.heading
        return kept | {"standing": str(track.standing), "seen_through": seen, "verdict": verdict, "trust": trust}

    cohort, end = listing.cohort, listing.first_seal.window_end
    return {
        "name": str(cohort),
        "set": cohort.question_set,
        "cutoff": cohort.cutoff,
        "window_end": end,
        "window": years_between(cohort.cutoff, end),
        "embargoed": listing.embargoed,
        "listed_through": listing.listed_through,
        "years": listing.covered_years.to_dicts(),
        **{outcome: described(track) for outcome, track in listing.tracks.items()},
    }


def papers_of(study: StudyFolder, questions: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    """Title, authors, year and link, by the id that the questions know a paper by."""
    named = {paper for row in questions for name in QUOTES for paper, _ in row.get(name, [])}
    lists = "latest_papers", "later_papers", "supporting_ids"
    named |= {paper for row in questions for name in lists for paper in row.get(name, [])}
    ids = pl.Series("named", sorted(filter(None, named)), pl.String)
    if ids.is_empty():
        return {}
    links, literature = pl.DataFrame({"named": ids, "paper_id": current_ids(study, ids)}), Literature(study)
    latest = literature.history.filter(pl.col("valid_until") == date.max).join(links, on="paper_id", how="semi")
    texts = literature.texts_of(latest)["paper_id", "title", "authors", "published", "url"]
    rows = links.join(texts, on="paper_id", how="left", maintain_order="left").select(
        "named", "title", "authors", pl.col("published").dt.year(), paper_link(study.field.simulated)
    )
    return {
        name: [readable(title or name), readable(first_authors(authors)), year, url]
        for name, title, authors, year, url in rows.rows()
    }


def first_authors(authors: str | None) -> str:
    names = " ".join((authors or "").split())
    if len(names) <= AUTHORS_CHARACTERS:
        return names
    start = names[:AUTHORS_CHARACTERS]
    return f"{start.rpartition(';' if ';' in start else ',')[0] or start} et al."


def pack(data: dict[str, Any]) -> str:
    """Compressed, so that the page stays small enough to mail. Nor can any text in it end its script element."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=str)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
