"""The columns of the `features` table, each with its meaning in the words that `score` gives as reasons.

Sealed tables have just these, so the list is closed. Any other feature is stored in `added_features`.
"""

MOMENTUM = {
    "similarity_top10": "similarity to the 10 nearest past papers",
    "similarity_top50": "similarity to the 50 nearest past papers",
    "near_papers": "number of past papers nearby",
    "very_near_papers": "number of past papers very close by",
    "near_share": "share of the subfield that is nearby",
    "recent_share_top50": "share of the nearest papers from the last two years",
    "age_top20": "age of the nearest papers",
    "near_growth": "growth in nearby papers over the last two years",
    "near_recent": "number of nearby papers in the last two years",
}
PERSISTENCE = {"persistence": "how directly the years just before the cutoff took it up"}
COVERAGE = {"coverage": "how much of it past papers already cover"}
TEXT = {
    "words": "length in words",
    "objects": "named objects",
    "numbers": "numbers quoted",
    "causal": "asks for a cause",
    "comparative": "asks for a comparison",
    "mechanism": "asks for a mechanism",
    "measurable": "names a measurable quantity",
    "alternatives": "offers alternatives",
    "test_language": "speaks of a test",
    "yes_no": "has a yes-or-no form",
    "specificity": "specificity",
}
NEIGHBOURS = {
    "lexical_best": "shared wording with the nearest paper",
    "lexical_top5": "shared wording with the 5 nearest papers",
    "lexical_near_papers": "number of papers with similar wording",
    "nearby_facilities": "facilities in the nearest papers",
    "nearby_conflict": "conflict reported in the nearest papers",
    "nearby_age": "age of the papers with the most similar wording",
    "nearby_age_spread": "spread in age of the nearest papers",
    "nearby_recent_share": "share of the 10 nearest papers at most two years old",
}
CLUSTER = {
    "cluster_papers": "papers in its evidence",
    "cluster_years": "years that its evidence spans",
    "has_cluster": "rests on a cluster of papers",
}
EVIDENCE = NEIGHBOURS | CLUSTER
NOVELTY = {
    "nearest_distance": "distance from the nearest paper",
    "lexical_top10": "shared wording with the 10 nearest papers",
    "term_pair_papers": "papers holding both of its key terms",
    "term_pair_new": "joins two terms for the first time",
    "review_similarity": "similarity to a review",
}
FALSIFIABILITY = {
    "outcome_variable": "names an outcome variable",
    "competing_explanations": "names competing explanations",
    "has_number": "quotes a number",
    "has_facility": "names a facility",
}
CODED = {
    "coded_observable": "is observable, as coded by a model",
    "coded_hypotheses": "competing hypotheses, as coded by a model",
    "coded_quantitative": "has a quantitative test, as coded by a model",
    "coded_refutable": "can be proved wrong, as coded by a model",
}
TRACTABILITY = {
    "facilities": "facilities named",
    "operating_facilities": "facilities named that were operating",
    "future_facility": "names a future facility",
    "only_future_facilities": "names only future facilities",
    "archival": "suits archival data",
    "monitoring": "needs long monitoring",
    "theory": "is theoretical",
    "large_sample": "needs a large sample",
}
ENVIRONMENT = {
    "subfield_recent": "the subfield's papers in the last three years",
    "subfield_share": "the subfield's share of the field",
    "subfield_growth": "the subfield's growth",
    "subfield_reviews": "the subfield's recent reviews",
}
STRUCTURE = TEXT | EVIDENCE | NOVELTY | FALSIFIABILITY | TRACTABILITY
SEALED_FEATURES = MOMENTUM | PERSISTENCE | COVERAGE | STRUCTURE | ENVIRONMENT | CODED


# v5's, which are among the added features.
CLOSENESS = {
    "subject_coverage": "how much of its subject's terms past papers hold",
    "subject_similarity": "similarity of its subject to the 10 nearest past papers",
    "subject_relevance": "how well the best past papers answer it, by the cross-encoder",
}
SUBJECT = CLOSENESS | {
    "subject_breadth": "whether it is a short question on a topic of the field",
    "subject_remainder": "its vector, less what it shares with the nearest papers",
    "subject_paper": "the past paper that answers it best",
    "subject_topic": "its words that the closest papers use",
    "subject_gap": "its words that none of them uses",
}


def over_field(name: str) -> str:
    """v6's counterpart of one of v5's features."""
    return name.replace("subject_", "field_")
