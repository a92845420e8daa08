"""Every table's schema, declared once."""

from dataclasses import dataclass

import polars as pl
from polars import Binary, Boolean, Date, Datetime, Float64, Int64, List, String

from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES
from qforecast_assets.study.storage.feature_columns import SEALED_FEATURES

Columns = dict[str, tuple[pl.DataType | type[pl.DataType], str]]
TABLES: dict[str, Table] = {}


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: Columns
    in_parquet: bool = True
    optional: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.in_parquet:
            TABLES[self.name] = self

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema({name: dtype for name, (dtype, _) in self.columns.items()})

    def empty(self) -> pl.DataFrame:
        return pl.DataFrame(schema=self.schema)

    def conform(self, frame: pl.DataFrame, **constants: object) -> pl.DataFrame:
        """The declared columns, by name, in their declared types. Only optional ones may be missing."""
        if frame.is_empty():
            return self.empty()
        constants = dict.fromkeys(set(self.optional) - set(frame.columns)) | constants
        frame = frame.with_columns(pl.lit(value).alias(name) for name, value in constants.items())
        return frame.select(pl.col(name).cast(dtype) for name, dtype in self.schema.items())


CUTOFF: Columns = {"cutoff": (Date, "Last day of the past window")}
COHORT: Columns = CUTOFF | {"question_set": (String, "`census`, `themes`, `generated`, `twins` or an import's name")}
QUESTION: Columns = COHORT | {"question_id": (String, "Unique within the cohort")}
PAPER: Columns = {"paper_id": (String, "A bare arXiv id, a lower-case DOI, `pmid:` and a number, or the file's own id")}
VERSION: Columns = {"version_id": (String, "Digest of one stored version of a paper")}
SUBFIELD: Columns = {"subfield": (String, "A subfield of the field file")}
AREA: Columns = {"area": (String, "A part of the field, as found at the cutoff")}
SOURCE: Columns = {"source": (String, "How the question arose")}
INSTRUMENT: Columns = {"instrument": (String, "The way of labelling")}
ROUND: Columns = QUESTION | INSTRUMENT | {"round": (Int64, "Counts the cohort's labellings")}
MODEL: Columns = {"model": (String, "The forecaster")}
ESTIMATE: Columns = {
    "value": (Float64, "Point estimate"),
    "low": (Float64, "Lower end of the 95% interval"),
    "high": (Float64, "Upper end of the 95% interval"),
    "n": (Int64, "Labelled questions behind the estimate"),
}
FEATURE_VALUES: Columns = {name: (Float64, meaning) for name, meaning in SEALED_FEATURES.items()} | {
    "embedding": (Binary, "The question's unit vector, as little-endian float32")
}
# Of near40-v1, whose seals are still counted.
RADIUS: Columns = {
    "radius": (Float64, "Similarity of the 40th nearest past paper; null if too few are similar"),
    "near_before": (Int64, "Past papers within the radius, less the question's sources"),
}
RATIO: Columns = {
    "ratio": (Float64, "Its share of the outcome window, over the larger of `share_now` and `share_past`"),
    "rising": (Boolean, "The ratio is above 1"),
}
PAST_SHARES: Columns = {
    "query": (String, "What a paper must hold, in its title or first 100 words, to be counted"),
    "share_past": (Float64, "Matching papers over the field's papers, in the past window"),
    "share_now": (Float64, "The same in its last two years"),
}
COVERAGE_NOTE: Columns = {"coverage": (String, "A change in what the corpus covers that bears on its count")}
PAST_COUNTS: Columns = PAST_SHARES | {
    "matches_past": (Int64, "Matching papers of the past window"),
    "papers_past": (Int64, "The field's papers there, less those left out"),
    "matches_now": (Int64, "Matching papers of its last two years"),
    "papers_now": (Int64, "The field's papers there, less those left out"),
}
ATTENTION_VALUES: Columns = {name: (Float64, meaning) for name, meaning in ATTENTION_FEATURES.items()}

PAPER_VERSIONS = Table("paper_versions", VERSION | PAPER | {
    "title": (String, "With white space collapsed"),
    "abstract": (String, "With white space collapsed"),
    "categories": (String, "Separated by spaces"),
    "authors": (String, "As given"),
    "published": (Date, "Date of version 1; of a month, a year or another span, its last day"),
    "revised": (Date, "Date of this text, if known"),
    "version_dates": (List(Date), "Date of each arXiv version, if known"),
    "withdrawn": (Boolean, "This text or version is a withdrawal, and is kept out of every window"),
    "batch": (Int64, "Order of arrival"),
    "version": (Int64, "Its number, if known"),
    "published_from": (Date, "First day of that span; null if the date names its day"),
    "origin": (String, "The export and record that brought it; null for a table with the user's own ids"),
    "record_id": (String, "What the export calls the record"),
    "doi": (String, "In lower case"),
    "arxiv_id": (String, "Without a version"),
    "pmid": (String, "PubMed's number for it"),
    "url": (String, "Its DOI's address or its own page; null if `paper_id` is its arXiv id"),
    "referenced_works": (String, "The ids that it cites, in lower case, separated by spaces"),
    "date_only": (Boolean, "A record without an abstract, kept without text for its date and ids"),
    "venue": (String, "Its journal, conference or server, as given"),
    "other_dois": (String, "Of its preprint or its article, separated by spaces"),
    "recorded": (Date, "The record's own date, if `published` is that of a preprint that it names"),
    "withdrawn_on": (Date, "When the paper was retracted or withdrawn or, failing that, when the study learnt of it"),
    "cut_from": (String, "The version of which this is the text without its boilerplate"),
    "cut_on": (Date, "The day by which enough papers had those sentences"),
    "cut_head": (Int64, "Sentences cut from its start"),
    "cut_tail": (Int64, "Sentences cut from its end"),
}, optional=(
    "origin", "record_id", "doi", "arxiv_id", "pmid", "url", "referenced_works", "date_only", "venue",
    "other_dois", "recorded", "withdrawn_on", "cut_from", "cut_on", "cut_head", "cut_tail",
))  # fmt: skip
PAPER_HISTORY = Table("paper_history", VERSION | PAPER | {
    "published_from": (Date, "First day on which the paper's version 1 may have appeared, as last corrected"),
    "published": (Date, "The last such day"),
    "dated": (Date, "Date of this text, if known"),
    "withdrawn": (Boolean, "This text or version is a withdrawal, and is kept out of every window"),
    "withdrawn_on": (Date, "The paper is in no window that ends on or after this day"),
    "valid_from": (Date, "First day on which it is the text to use; null if it never is"),
    "valid_until": (Date, "The day on which another text takes over"),
    "known_from": (Date, "The day by which its record was out"),
    "merged_on": (Date, "The day by which it could be known that its paper has an earlier record"),
    "merged_into": (String, "The id of that paper"),
    "state": (String, "Digest of the stored batches that this was worked out from"),
})  # fmt: skip
VERSION_SUBFIELDS = Table("version_subfields", VERSION | SUBFIELD)
REJECTED_ROWS = Table("rejected_rows", {
    "file": (String, "Where the row came from"),
    "row": (Int64, "Its line or record number"),
    **PAPER,
    "reason": (String, "Why it was not ingested"),
    "published": (Date, "The last day that its date may be, if it has one"),
    "venue": (String, "As in `paper_versions`"),
    "categories": (String, "As in `paper_versions`"),
}, optional=("published", "venue", "categories"))  # fmt: skip
COVERAGE_CHANGES = Table("coverage_changes", {
    "change": (String, "A venue `joins`, `leaves`, or gains or loses abstracts; the corpus `jumps` or `drops`"),
    "day": (Date, "About when"),
    "venue": (String, "Its commonest name; null for a change of the whole corpus"),
    "series": (String, "What its spellings and editions have in common"),
    "spellings": (List(String), "A paper is not counted if its venue, or else its categories, is one of these"),
    "papers": (Int64, "The venue's papers in a full year, or the corpus's after the change"),
    "cause": (String, "The change, in words"),
}, in_parquet=False)  # fmt: skip
WINDOWS = Table("windows", CUTOFF | {
    "field_papers_recent": (Int64, "Papers of the whole field in the last three years"),
    "basis": (String, "Digest of the field and the fixed settings"),
    "left_out": (Int64, "Papers of the field that were held only in a text from after the cutoff"),
    "undated": (Int64, "Papers of the window whose text has no date, and so may be a later revision"),
})  # fmt: skip
CORPUS = Table("corpus", CUTOFF | SUBFIELD | PAPER | VERSION | {"published": (Date, "As known when it was listed")})
EMBEDDINGS = Table("embeddings", CUTOFF | SUBFIELD | {
    "embedder": (String, "Name and version; the vectors are in the shared cache"),
    "papers": (Int64, "Past-window papers with a vector"),
})  # fmt: skip
LSA_TERMS = Table("lsa_terms", {
    "term": (String, "Of the papers that lsa was fitted on"),
    "vector": (Binary, "Little-endian float32"),
})  # fmt: skip
TOKEN_VECTORS = Table("token_vectors", {
    "token": (Int64, "Its number in MiniLM's vocabulary"),
    "vector": (Binary, "Little-endian float16, as minilm-fast fitted it"),
})  # fmt: skip
QUESTIONS = Table("questions", QUESTION | SUBFIELD | SOURCE | {
    "question": (String, "The text that is forecast and judged"),
    "control_subtype": (String, "Which kind of weak question a control is"),
    "generator": (String, "What phrased it"),
    "prompt_version": (String, "Version of the template or prompt"),
    "query": (String, "The query that it came with, if any"),
}, optional=("query",))  # fmt: skip
EVIDENCE = Table("evidence", QUESTION | {
    "position": (Int64, "0 is the lead sentence"),
    **PAPER,
    "published": (Date, "Date of the paper"),
    "sentence": (String, "Quoted from the paper"),
})  # fmt: skip
FEATURE_TABLE = Table("features", QUESTION | FEATURE_VALUES)
ADDED_FEATURES = Table("added_features", QUESTION | {
    "feature": (String, "One that the `features` table has no column for"),
    "value": (Float64, "As of the cutoff"),
    "made_from": (String, "Digest of the feature's code, the questions and the past window"),
    "vector": (Binary, "In place of a value: little-endian float32"),
    "text": (String, "In place of a value: what a reason quotes"),
}, optional=("vector", "text"))  # fmt: skip
TRAINING_ROWS = Table("training_rows", COHORT | INSTRUMENT | {
    "train_cutoff": (Date, "Cutoff of the training question"),
    "train_set": (String, "Its question set"),
    "question_id": (String, "The training question"),
    "question": (String, "Its text"),
    **SOURCE,
    "window_end": (Date, "When its outcome window closed"),
    "addressed": (Boolean, "Its outcome"),
} | FEATURE_VALUES)  # fmt: skip
PREDICTIONS = Table("predictions", QUESTION | MODEL | {
    "trained_on": (String, "Instrument of the training labels"),
    "probability": (Float64, "That the question is addressed in the outcome window or, for attention, rises"),
    "made_by": (String, "For a plug-in, the digest of its definition"),
    "ratio": (Float64, "For `growth`, the median forecast of the attention ratio"),
    "ratio_low": (Float64, "Lower end of its 80% interval"),
    "ratio_high": (Float64, "Upper end of its 80% interval"),
    "reasons": (List(String), "For `growth`, the past papers that speak for it"),
}, optional=("made_by", "ratio", "ratio_low", "ratio_high", "reasons"))  # fmt: skip
QUERIES = Table("queries", {
    **QUESTION,
    **PAST_COUNTS,
    "matches_by_year": (List(Int64), "Oldest first; the last year ends on the cutoff"),
    "papers_by_year": (List(Int64), "The field's papers in those years, less those left out"),
    "left_out": (List(String), "The source papers that are not counted"),
    "withheld": (String, "Why it has no forecast; null if it has one"),
    **COVERAGE_NOTE,
    **ATTENTION_VALUES,
})  # fmt: skip
COVERAGE = Table("coverage", COHORT | COVERAGE_CHANGES.columns)
AREAS = Table("areas", COHORT | AREA | {"papers": (Int64, "Its papers in the past window")})
PROBLEM_DETAILS = Table("problems", QUESTION | AREA | {
    "rank": (Int64, "1 is raised by most groups"),
    "groups": (Int64, "Independent groups of authors that raise it"),
    "raised": (String, "`new`, `growing`, `steady` or `no longer raised`"),
    "raised_by_year": (List(Int64), "Papers that raise it, oldest year first; the last year ends on the cutoff"),
})  # fmt: skip
THEME_DETAILS = Table("themes", QUESTION | AREA | {
    "rank": (Int64, "1 has grown fastest"),
    "papers": (Int64, "Matching papers of the past window"),
    "trend": (Float64, "Yearly change in the log of its share, up to the cutoff"),
    "direction": (String, "`emerging`, `steady` or `fading`, up to the cutoff"),
    "problems": (List(String), "The ids of the cutoff's problems that fall under it, best first"),
})  # fmt: skip
# These two are no longer written. They hold what near40-v1 sealed, and its features read as they were stored.
STEM_WEIGHTS = Table("stem_weights", COHORT | {
    "stem": (String, "Found in three or more papers of the past window"),
    "weight": (Float64, "Its inverse document frequency there"),
})  # fmt: skip
RADII = Table("radii", QUESTION | RADIUS | {
    "terms": (String, "The question's weighted stems, separated by spaces"),
    "papers_before": (Int64, "Papers of the past window, less the question's sources"),
})  # fmt: skip
ATTENTION_TRAINING = Table("attention_training", COHORT | INSTRUMENT | {
    "train_cutoff": (Date, "Cutoff of the training question"),
    "train_set": (String, "`census`, `themes`, or `practice` for a paper's title"),
    "question_id": (String, "The training question"),
    "question": (String, "Its text"),
    "window_end": (Date, "When its outcome window closed"),
} | PAST_COUNTS | RATIO | ATTENTION_VALUES)  # fmt: skip
MODEL_INPUTS = Table("model_inputs", COHORT | INSTRUMENT | {
    "train_cutoff": (Date, "Cutoff of the training question; null for one of the cohort's own"),
    "train_set": (String, "Its question set"),
    "question_id": (String, "The question"),
    "question": (String, "Its text, if it is a training question"),
    "window_end": (Date, "When its outcome window closed"),
    "feature": (String, "One that its target's tables have no column for"),
    "value": (Float64, "As of the question's own cutoff"),
    "made_by": (String, "For a plug-in, the digest of its definition"),
})  # fmt: skip
SEAL_ENTRIES = Table("seals", COHORT | MODEL | {
    "trained_on": (String, "Instrument of the training labels"),
    "standing": (String, "`prospective`, `fresh` or `dev`"),
    "embargoed": (Boolean, "No label is made until the window has closed"),
    "window_end": (Date, "Last day of the outcome window"),
}, in_parquet=False)  # fmt: skip
LABELS = Table("labels", ROUND | {
    "addressed": (Boolean, "Whether a later paper took the question up"),
    "status": (String, "The judge's finding"),
    "rationale": (String, "The judge's reason"),
    "supporting_ids": (List(String), "Papers judged direct"),
    "window_end": (Date, "Last day of the outcome window"),
    "observed_through": (Date, "Last day that the labels could see"),
    "closed": (Boolean, "Final, and so fit for training"),
    "imported": (Boolean, "Made elsewhere"),
    "labelled_at": (Datetime("us"), "UTC"),
})  # fmt: skip
AFTER_COUNTS: Columns = {
    "share_after": (Float64, "The same in the outcome window"),
    "matches_after": (Int64, "Matching papers of the outcome window"),
    "papers_after": (Int64, "The field's papers there"),
    "fading": (Boolean, "`share_after` is below both `share_now` and `share_past`"),
}
ATTENTION_COUNTS = Table("attention", ROUND | PAST_SHARES | AFTER_COUNTS | RATIO | {
    "baseline": (Float64, "The papers that a ratio of 1 would be"),
    **COVERAGE_NOTE,
    **{name: LABELS.columns[name] for name in ("window_end", "observed_through", "closed")},
    **RADIUS,
    "near_after": (Int64, "Papers of the outcome window within the radius"),
}, optional=(*PAST_SHARES, *AFTER_COUNTS, *COVERAGE_NOTE, *RADIUS, "near_after"))  # fmt: skip
COUNTED_COVERAGE = Table("counted_coverage", COVERAGE.columns | INSTRUMENT | {"round": ROUND["round"]})
CANDIDATES = Table("candidates", ROUND | {
    "rank": (Int64, "1 is the nearest"),
    **PAPER,
    **VERSION,
    "similarity": (Float64, "TF-IDF cosine"),
    "relation": (String, "The judge's verdict, if it was asked"),
})  # fmt: skip
UNLABELLED = Table("unlabelled", QUESTION | INSTRUMENT | {
    "state": (String, "`waiting`, `unlabellable`, or `undefined` for this instrument"),
    "reason": (String, "What went wrong"),
})  # fmt: skip
CITATION_LOOKUPS = Table("citation_lookups", COHORT | PAPER | {
    "state": (String, "`found`, `no_citers`, `not_found`, `truncated`, `withheld`, `unlisted` or `no_id`"),
    "citers": (Int64, "Citing papers that were listed"),
    "fetched_on": (Date, "When the list was obtained"),
})  # fmt: skip
AGREEMENT = Table("agreement", {
    "rater_a": (String, "An instrument"),
    "rater_b": (String, "Another"),
    "kappa": (Float64, "Cohen's kappa"),
    "low": ESTIMATE["low"],
    "high": ESTIMATE["high"],
    "rate_a": (Float64, "Share that the first calls addressed"),
    "rate_b": (Float64, "Share that the second calls addressed"),
    "n": (Int64, "Questions that both labelled"),
    "note": (String, "Why there is no interval"),
})  # fmt: skip
METRICS = Table("metrics", {
    **INSTRUMENT,
    "question_set": (String, "Sets are never pooled"),
    "cutoff": (Date, "Null for all cutoffs together"),
    **MODEL,
    "trained_on": (String, "Instrument of the training labels"),
    "versus": (String, "If set, the value is the paired difference from this model"),
    "metric": (String, "Such as `auc` or `brier`; with `_no_controls` or `_new`, on those questions only"),
    **ESTIMATE,
    "note": (String, "Why there is no interval"),
    "standing": (String, "Of the seals, with any provisional window or exposure"),
})  # fmt: skip
UPTAKE = Table("uptake", {
    **INSTRUMENT,
    "question_set": (String, "Whose questions"),
    "source": (String, "Null for the whole set, less its controls"),
    "versus": (String, "If set, the value is the difference from this set, at the cutoffs that both have"),
    **ESTIMATE,
    "note": (String, "Why there is no interval"),
    "with_forecast": (Float64, "The same figure on the questions that have a `persistence` forecast"),
    "past_predicted": (Float64, "What that forecast from their own past"),
    "beyond_past": (Float64, "`with_forecast` less `past_predicted`"),
    "beyond_low": ESTIMATE["low"],
    "beyond_high": ESTIMATE["high"],
    "beyond_n": (Int64, "Labelled questions that have such a forecast"),
    "standing": (String, "Any provisional window or exposure"),
})  # fmt: skip
VERDICTS = Table("verdicts", {
    "hypothesis": (String, "Its id"),
    "claim": (String, "In words"),
    "kind": (String, "`confirmatory` or `exploratory`"),
    "verdict": (String, "`holds`, `fails` or `undecided`, with `so far` on provisional labels"),
    **ESTIMATE,
    **INSTRUMENT,
    "deviation": (String, "What an amendment changed"),
    "note": (String, "Standing, or why there is no verdict"),
})  # fmt: skip
VALIDITY = Table("validity", {
    "check": (String, "Which validity check"),
    "measure": (String, "What was measured; null if the check could not run"),
    "metric": (String, "`auc`, `kappa`, `difference`, `rate`, or `shift` for a relative change"),
    **MODEL,
    **ESTIMATE,
    "note": (String, "Instrument and standing, or why it did not run"),
    "placebo": (String, "Which of the two; null for other checks, as are the next three"),
    **COHORT,
    **INSTRUMENT,
}, optional=("placebo", *COHORT, *INSTRUMENT))  # fmt: skip
PLANS = Table("plans", QUESTION | {
    "weights": (String, "`default` or `informed`"),
    "rank": (Int64, "1 is the best next action"),
    "action": (String, "What to do"),
    "hypothesis": (String, "Which explanation it would test"),
    "utility": (Float64, "Information gain, novelty and speed, less cost"),
})  # fmt: skip
PACKET_ITEMS = Table(
    "packet_items",
    {"item_id": (String, "All that a rater sees")}
    | ROUND
    | {"observed_through": (Date, "Last day of the papers shown")},
)
RATER_SHEETS = Table("rater_sheets", INSTRUMENT | QUESTION | {
    "item_id": (String, "The packet's name for the question"),
    "answer": (String, "yes, no or unsure; null if the row has only a note"),
    "note": (String, "As the rater wrote it"),
    "sheet": (Int64, "Order of arrival"),
    "file": (String, "The sheet's name"),
})  # fmt: skip


# These hold the rows that forecasts were trained on.
TRAINING = [TRAINING_ROWS, ATTENTION_TRAINING, MODEL_INPUTS]
# These record what came in or went out, so nothing could bring them back.
RECORDS = [PAPER_VERSIONS, PACKET_ITEMS, RATER_SHEETS, REJECTED_ROWS]
