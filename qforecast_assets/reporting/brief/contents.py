"""What a brief says, and in what order."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import polars as pl

from qforecast_assets.common.dates import add_years, years_between
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.caveats import describe_texts
from qforecast_assets.exchange.withdrawing import describe_withdrawals
from qforecast_assets.forecasting.questions.problems.identity import RECENT_YEARS
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.papers.links import paper_link
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.reporting.attention.change_words import change_paragraphs
from qforecast_assets.reporting.attention.changes import changes_since
from qforecast_assets.reporting.attention.listing import select_items
from qforecast_assets.reporting.attention.neglect import MANY_GROUPS
from qforecast_assets.reporting.attention.paths import SUPERSEDED, counted
from qforecast_assets.reporting.attention.selection import Selection, commonest
from qforecast_assets.reporting.attention.variety import leading, leading_problems, leading_themes, named_by, next_few
from qforecast_assets.reporting.brief.document import Block, Brief, Heading, Paragraph, Words
from qforecast_assets.reporting.brief.entries import entry_for, mention
from qforecast_assets.reporting.brief.reading import with_reading
from qforecast_assets.reporting.brief.trust import grades_of, trust_paragraphs, verdicts_on
from qforecast_assets.reporting.latex import plain
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.field_text import field_name
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.attention.counting import FEWEST_MATCHES, NOW_YEARS

# So many fill three pages.
PROBLEMS, EMERGING, FADING, NEGLECTED = 5, 4, 2, 5
# So many more are only named.
NAMED, AREAS = 8, 4
NEARLY_ALL = 0.9


class NothingToBrief(QforecastError):
    """The cutoff has no item on the topic, or only a superseded forecast."""


def note(text: str) -> Paragraph:
    return Paragraph([Words(text)], is_note=True)


def compose(study: StudyFolder, cutoff: date, topic: str | None) -> Brief:
    problems, themes = (select_items(study, Cohort(cutoff, name), topic) for name in (CENSUS, THEMES))
    if problems.why_empty and themes.why_empty:
        raise NothingToBrief(f"There is nothing to write a brief on. {problems.why_empty} {themes.why_empty}")
    if problems.rows["superseded"].any():
        raise NothingToBrief(f"{SUPERSEDED} `qforecast run` seals it anew, and a brief can then be written.")
    field = field_name(study.field, study.root)
    past = whole_field(study).between(add_years(cutoff, -study.settings.past_years), cutoff)
    verdicts = verdicts_on(study, problems.rows, themes.rows)
    blocks: list[Block] = [
        *introduction(study, cutoff, past.papers, problems, themes, grades_of(verdicts)),
        *lists(study, past, problems, themes, topic),
        *what_changed(study, cutoff, topic),
        Heading("How far to trust this"),
        *trust_paragraphs(study, verdicts),
        note(" ".join([provenance(problems, themes), *describe_withdrawals(study), *describe_texts(study)])),
    ]
    subject = f"{topic} ({field})" if topic else field
    return Brief(f"Open problems and themes: {subject}", blocks)


def introduction(
    study: StudyFolder, cutoff: date, papers: pl.DataFrame, problems: Selection, themes: Selection, grades: str
) -> Iterator[Paragraph]:
    if study.field.simulated:
        yield Paragraph([Words("This literature is simulated: its papers, authors and results are invented.", True)])
    first = min(papers["published"], default=cutoff)
    ahead, source = years_between(cutoff, study.window_end(cutoff)), source_words(papers, study.field.simulated)
    words = (
        f"This brief rests on the abstracts of {counted(len(papers), 'paper')}{source}, from {first.year} to "
        f"{cutoff.day} {cutoff:%B %Y}, and forecasts attention in {ahead}. "
        f"It chooses from {counted(len(problems.rows), problems.noun)} and {themes}."
    )
    if not themes.scope and len(areas := main_areas(themes.rows)) == AREAS:
        words += f" The papers’ main areas are: {'; '.join(areas)}."
    if (complete := study.complete_through) and complete >= add_years(cutoff, 1):
        words += f" It is not up to date: the study has papers to {complete:%B %Y}."
    trust = [Words(" "), Words("How far to trust the forecast:", True), Words(f" {grades}.")]
    yield Paragraph([Words(words), *(trust if grades else [])])
    yield note(
        f"Each chart shows a subject’s share of the field’s papers by year. The blue line is the forecast for {ahead}, "
        f"and the band is its 80% range, which the text gives in brackets. “Now” is the last {NOW_YEARS} years. "
        f"“Up from” and “down from” compare it with the {study.settings.past_years - NOW_YEARS} years before. "
        "To rise is to end above both today’s share and the long-run one, and to fade is to end below both. "
        "A subject is counted by a search for its usual words, so a share understates it, and a change of vocabulary "
        "looks like fading. Linked papers are recent examples, not a choice of the best."
    )


def source_words(papers: pl.DataFrame, simulated: bool) -> str:
    """A DOI says nothing of where the papers were collected."""
    sites = papers.select(paper_link(simulated))["url"].cast(pl.String).str.extract(r"//(?:www\.)?([^/]+)")
    site = commonest(sites)
    is_one_source = site not in (None, "doi.org") and (sites == site).sum() >= NEARLY_ALL * len(papers)
    return f" at {site}" * is_one_source


def main_areas(themes: pl.DataFrame) -> list[str]:
    sizes = themes.drop_nulls("area").group_by("area").agg(pl.col("matches_now").sum())
    return list(map(plain, sizes.sort("matches_now", "area", descending=[True, False])["area"].head(AREAS)))


def about_problems(problems: pl.DataFrame, topic: str | None) -> str:
    if not (problems["groups"] > 1).any():
        return "No problem was found that several groups raise. Each of these is one group’s, and may not be shared."
    words = (
        "Those that most groups raise, less any that overlaps one above it. Papers that share an author are one group."
    )
    if not topic and (problems["groups"] >= MANY_GROUPS).sum() < PROBLEMS:
        words += (
            " These abstracts seldom call the same thing open, so take the list as examples, and not as a survey: "
            "well-known problems may be missing."
        )
    return words


def lists(
    study: StudyFolder, past: Searchable, problems: Selection, themes: Selection, topic: str | None
) -> Iterator[Block]:
    shown: list[str] = []

    def section(heading: str, meaning: str, among: Selection, count: int) -> Iterator[Block]:
        """No item has two entries."""
        is_shown = pl.col("question_id").is_in(shown)
        choose = leading_themes if among.noun == "theme" else leading_problems
        if above := "; ".join(f"“{plain(name)}”" for name in among.rows.filter(is_shown)["question"]):
            meaning += f" They include, from above: {above}."
        yield Heading(heading)
        yield note(among.why_empty or meaning)
        for row in choose(among.rows.filter(~is_shown), count, topic).to_dicts():
            shown.append(row["question_id"])
            yield entry_for(with_reading(row, past, study.field.simulated), study.settings.horizon_years)

    def names(heading: str, among: Selection, *conditions: pl.Expr) -> Iterator[Block]:
        is_shown = pl.col("question_id").is_in(shown)
        if len(
            chosen := next_few(among.rows.filter(is_shown), among.rows.filter(~is_shown, *conditions), NAMED, topic)
        ):
            shown.extend(chosen["question_id"])
            yield Paragraph([Words(heading, bold=True), Words(f" {'; '.join(map(mention, chosen.to_dicts()))}.")])

    if topic and len(whole := named_by(themes.rows, topic)):
        meaning = "The papers that name it in their title or opening."
        yield from section("The topic as a whole", meaning, replace(themes, rows=whole), 1)
    # What one group asks stands for no field. A topic may have little else.
    shared = problems.rows.filter(pl.col("groups") > 1)
    main = replace(problems, rows=shared) if len(shared) and not topic else problems
    yield from section("The main open problems", about_problems(problems.rows, topic), main, PROBLEMS)
    # Eight years' count favours old problems.
    is_recent = pl.col("recent") & (pl.col("groups") >= MANY_GROUPS)
    yield from names("Next come:", problems, pl.col("groups") > 1, ~is_recent)
    yield from names(f"Raised unusually often in the last {RECENT_YEARS} years:", problems, is_recent)

    if not topic and not themes.why_empty:
        yield from largest_themes(themes.rows)
    emerging, fading = themes.view("emerging"), themes.view("fading")
    meaning = "Their share has grown and is expected to stay above what it was."
    # Where all are expected to fall back, they are the emerging themes that there are.
    falling = emerging.rows.filter("falls_back", ~pl.col("falls_back").all())
    holding = replace(emerging, rows=emerging.rows.join(falling, on="question_id", how="anti", maintain_order="left"))
    yield from section("Emerging themes", meaning, holding, EMERGING)
    yield from names("Also emerging:", holding)
    if len(falling):
        meaning = "They have grown too. The middle forecast is for less than today’s share, but more than before."
        yield from section("Emerging themes with a lower forecast", meaning, replace(emerging, rows=falling), FADING)
        yield from names("Likewise:", replace(emerging, rows=falling))
    will_rise = (pl.col("outlook") == "rising") & (pl.col("matches_now") >= FEWEST_MATCHES)
    yield from names("Not emerging, but forecast to rise:", themes, ~pl.col("emerging"), will_rise)
    if not themes.why_empty:
        meaning = "Their share has shrunk and is expected to stay down, or is forecast to fade."
        yield from section("Fading themes", meaning, fading, FADING)
        yield from names("Also fading:", fading, pl.col("direction") == "fading")
    is_moving = pl.col("emerging") | pl.col("fading")
    others = replace(themes, rows=themes.rows.filter(~is_moving, ~pl.col("question_id").is_in(shown)))
    # A topic, or a small field, may have hardly any theme that clearly moves.
    if len(others.rows) and (room := EMERGING - len(emerging.rows) - len(fading.rows)) > 0:
        yield from section("Other themes", "Neither emerging nor fading.", others, room)

    if not problems.why_empty:
        neglected = problems.view("neglected")
        measured = neglected.rows.filter(pl.col("matches_past") >= FEWEST_MATCHES)
        yield Heading("Possibly neglected problems")
        if measured.is_empty():
            yield note(neglected.why_empty or "None stands out among the problems that have enough papers to count.")
            return
        yield note(
            "Several groups raise them, yet few papers have the words of their subject. They are leads to check: "
            "a problem that goes by other names, or is simply small, looks the same."
        )
        named = (
            mention(row, counted(row["subject_papers"], "paper"))
            for row in leading(measured, NEGLECTED, topic).to_dicts()
        )
        yield Paragraph([Words(f"{'; '.join(named)}.")])


def largest_themes(themes: pl.DataFrame) -> Iterator[Block]:
    """What moves is often small, and would give a false picture of the field by itself."""
    by_size = themes.filter(pl.col("matches_now") >= FEWEST_MATCHES).sort(
        "matches_now", descending=True, maintain_order=True
    )
    if largest := leading(by_size, NAMED, an_area=len(by_size)).to_dicts():
        yield Heading("The largest themes")
        yield Paragraph([Words(f"By their share of papers now: {'; '.join(map(mention, largest))}.")])


def what_changed(study: StudyFolder, cutoff: date, topic: str | None) -> Iterator[Block]:
    if changes := changes_since(study, cutoff, topic):
        yield Heading(f"What changed since {changes.previous.day} {changes.previous:%B %Y}")
        for heading, text in change_paragraphs(changes):
            yield Paragraph([Words(f"{heading}.", bold=True), Words(f" {text}")])


def provenance(*selections: Selection) -> str:
    is_sealed = all(selection.rows["sealed"].all() for selection in selections)
    state = (
        "are on record, so a later change would show" if is_sealed else "were worked out for it, and are not all sealed"
    )
    return f"Written by qforecast. The lists and forecasts of this brief {state}."
