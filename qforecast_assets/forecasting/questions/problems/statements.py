"""Every sentence of an abstract that states a gap, with the words that say what is open."""

import re

import polars as pl

from qforecast_assets.common.text.cleaning import with_ascii_boundaries
from qforecast_assets.common.text.language import is_english
from qforecast_assets.common.text.sentences import LONGEST
from qforecast_assets.forecasting.questions.open_questions.clauses import without_asides
from qforecast_assets.forecasting.questions.open_questions.extraction import sentences_of
from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.problems.gaps import ANY_MARKER, AT_A_LOSS, Gap, Kind, gap_in
from qforecast_assets.forecasting.questions.problems.key_words import key_words, names_an_aspect
from qforecast_assets.forecasting.questions.problems.subjects import with_subject
from qforecast_assets.forecasting.questions.problems.wording import is_a_name, question_for, stands_alone
from qforecast_assets.forecasting.questions.screening import without_connective
from qforecast_assets.study.field import Field, any_of, phrase_pattern

# From its first such sentence on, an abstract reports the paper's own work.
OWN_WORK = (
    r"\b(?:we|our (?:results?|work|study|method|model|approach|analysis|data|findings?|aim|goal|system)|here"
    r"|(?:this|present|current) (?:paper|work|study|article|letter|review|thesis|talk|chapter)"
    r"|(?:the|our) (?:aim|purpose|objective|goal) (?:of|was)|(?:aims?|methods?|results?|objectives?)[.:])"
)
WE_ALL = r"\bwe (?:still |currently )?(?:do not|don't|lack|know (?:very |relatively )?little)"
STAYS_OPEN = re.compile(rf"\b(?:remains?|still|yet|unclear|not (?:well |fully )?understood|{AT_A_LOSS})\b")
IS_AT_A_LOSS = re.compile(rf"\b(?:{AT_A_LOSS})\b")
# A guessed subject is trusted only in so plain a text.
IS_ASKED_OF_A_KIND = re.compile(
    r"the (?:[a-z]+ )?(?:origin|nature|progenitor|formation|[a-z]+ion mechanism)s? of [\w -]+[^su]s"
)
SCHEMA = {
    "kind": pl.String,
    # What is open, with its subject. This is what is embedded.
    "text": pl.String,
    # Null unless the text makes a whole, plain question.
    "question": pl.String,
    # Whether that question needs no other paper to vouch for it.
    "stands_alone": pl.Boolean,
    "is_guessed": pl.Boolean,
    # The key words of the text, the sentence and the title, in order and with spaces between them.
    "words": pl.String,
    "sentence_words": pl.String,
    "title_words": pl.String,
}


def marked_sentences(texts: pl.DataFrame, field: Field) -> pl.DataFrame:
    patterns = [with_ascii_boundaries(rf"\b(?:{pattern})\b") for pattern in ANY_MARKER]
    own_markers = any_of(field.open_problem_markers + field.conflict_markers)
    lowered = pl.col("sentence").str.to_lowercase().str.replace_all(any_of(field.terms_of_art), "")
    is_own = pl.col("lowered").str.replace_all(WE_ALL, "").str.contains(with_ascii_boundaries(OWN_WORK))
    marked = (
        texts.select("version_id", pl.col("title", "abstract").cast(pl.String).fill_null(""))
        .with_row_index("paper")
        .with_columns(sentence=sentences_of(pl.col("abstract")))
        .with_columns(position=pl.int_ranges(pl.col("sentence").list.len()), opening=pl.col("sentence").list.first())
        .explode("sentence", "position")
        .with_columns(previous=pl.when(pl.col("position") > 0).then(pl.col("sentence").shift()).otherwise(pl.lit("")))
        .with_columns(lowered=lowered)
        .with_columns(is_own=is_own, has_own_marker=pl.col("lowered").str.contains(own_markers))
        .with_columns(is_late=pl.col("is_own").cum_max().over("paper"))
        .filter(pl.col("sentence").str.len_chars() <= LONGEST)
        .filter(pl.any_horizontal(*map(pl.col("lowered").str.contains, [*patterns, r"\?$"]), "has_own_marker"))
        .with_columns(plain=without_connective(pl.col("sentence")))
    )
    return marked.filter(is_english(pl.col("abstract"))) if field.english_only else marked


def find_statements(texts: pl.DataFrame, field: Field) -> pl.DataFrame:
    """From `version_id`, `title` and `abstract`, a row for each statement. It depends on its own paper alone."""
    marked = marked_sentences(texts, field)
    objects = re.compile(rf"(?:{'|'.join(map(phrase_pattern, field.objects)) or '(?!)'})[\w.+-]*(?<![.-])", re.I)
    kept, rows = [], []
    for number, row in enumerate(marked.iter_rows(named=True)):
        context = Context(row["title"], row["abstract"], row["opening"], row["previous"], row["position"], objects)
        sentence = without_asides(row["plain"])
        gap = gap_in(sentence) or (Gap(Kind.LOOSE, sentence) if row["has_own_marker"] else None)
        if gap and (not row["is_late"] or stays_open(gap, row["sentence"], row["is_own"])):
            kept.append(number)
            rows.append(described(gap, sentence, context))
    return marked["version_id", "position", "sentence"][kept].hstack(pl.DataFrame(rows, SCHEMA, orient="row"))


def stays_open(gap: Gap, sentence: str, is_own: bool) -> bool:
    """Among a paper's own aims and results, only the plainest wording speaks of a problem of the field."""
    if gap.kind == Kind.NAMED:
        return not is_own
    if gap.kind in (Kind.UNKNOWN, Kind.HARD) and STAYS_OPEN.search(sentence):
        return not is_own or not re.search(OWN_WORK, gap.matter.lower())
    return not is_own and (
        gap.kind in (Kind.UNKNOWN, Kind.UNEXPLAINED, Kind.CONFLICT) or bool(IS_AT_A_LOSS.search(sentence))
    )


def described(gap: Gap, sentence: str, context: Context) -> tuple[object, ...]:
    text, is_guessed = with_subject(gap, context)
    # To call a thing mysterious is to ask what it is.
    asked = "nature" if re.search("myster|enigma|puzzl", sentence) else ""
    if asked and gap.kind == Kind.UNKNOWN and is_a_name(text) and not any(map(names_an_aspect, text.split())):
        text = f"the nature of {text}"
    question = None if is_guessed and not IS_ASKED_OF_A_KIND.fullmatch(text) else question_for(gap, text)
    is_alone = bool(question) and not is_guessed and stands_alone(gap, question or "", context)
    said = text, context.spelt_out(f"{sentence} {asked}"), context.spelt_out(context.title)
    return gap.kind.value, text, question, is_alone, is_guessed, *(" ".join(key_words(part)) for part in said)
