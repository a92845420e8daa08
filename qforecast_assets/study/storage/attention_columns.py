"""The features that an attention forecast is sealed with, and what each means."""

UNDATED = {
    "closeness": "Log of the radius: how closely the near papers match the question",
    "term_count": "Log of the number of the question's terms",
    "own_share": "Log of how much the source papers, which the past count leaves out, would add to it",
    "rim_crowding": "Log of the papers within nine tenths of the radius, for each near paper",
    "wide_closeness": "Log of the 160th nearest paper's similarity over the radius",
    "cohesion": "Log of the length of the near papers' mean vector: how alike they are",
    "author_output": "How many papers the near papers' authors have, in logs, less the field's mean",
    "paper_length": "How many distinct stems the near papers have, in logs, less the field's mean",
}
# A trend is the log of how much more recent some papers are than the field's. Half-lives are in years.
DATED = {
    "own_trend": "Trend of the source papers, at a half-life of 1",
    "core_trend": "Trend of the 10 nearest papers, at a half-life of 0.5",
    "near_trend": "Trend of the near papers, at a half-life of 0.5",
    "near_slow_trend": "Trend of the near papers, at a half-life of 2",
    "wide_trend": "Trend of the 160 nearest papers, at a half-life of 0.5",
    "wide_speedup": "Trend of the 160 nearest papers at a half-life of 0.25, less that at 2",
    "far_trend": "Trend of the 640 nearest papers, at a half-life of 0.5",
    "term_trend": "Trend of the question's terms, each by its part in the near papers' similarity, at 0.5",
    "term_speedup": "Trend of the question's terms at a half-life of 0.25, less that at 2",
    "vocabulary_trend": "Trend of all the near papers' stems at a half-life of 0.5, less the field's mean",
    "recent_share": "Share of the near papers that fall in the last horizon's length before the cutoff",
    "expected_papers": "Near papers in one horizon, if the field kept its latest pace and the question its share",
}
ATTENTION_FEATURES = UNDATED | DATED
