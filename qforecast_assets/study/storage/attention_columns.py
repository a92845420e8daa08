"""The features that an attention forecast is sealed with, and what each means."""

HORIZON = {"horizon": "Years in the outcome window"}
# A trend is the log of how much more recent some papers are than the field's. Half-lives are in years.
COUNTS = {
    "size": "Log of the papers that the larger of its two shares gives in two years",
    "lead": "Log of its share now over its past share, if that is above 0",
    "dip": "The same, if it is below 0",
    "unevenness": "How far its yearly counts are from a constant share",
    "quarter_trend": "Trend of its papers, at a half-life of 0.25",
    "half_year_trend": "The same at 0.5",
    "year_trend": "The same at 1",
    "slow_trend": "The same at 2",
    "slowest_trend": "The same at 4",
}
COMPANY = {
    "fast_vocabulary": "Trend of all the words of its papers at a half-life of 0.3, less that of papers of their age",
    "year_vocabulary": "The same at 1",
    "slow_vocabulary": "The same at 3",
    "fast_companions": "Trend of the words that mark its recent papers, at a half-life of 0.3",
    "year_companions": "The same at 1",
    "slow_companions": "The same at 3",
    "author_trend": "Trend of all the papers of its authors, less that of authors of papers of their age",
    "title_speedup": "Trend of the papers that match by their title at a half-life of 0.4, less that at 2",
}
FIELD = {
    "field_churn": "Log of how far the shares of the field's common words moved in two years, beyond chance",
    "field_growth": "Log of the field's papers in the last two years over those in the two before",
}
UNDATED = {
    "past_size": "Log of its matching papers",
    "title_share": "Log of the share of them that match by their title",
    "query_parts": "How many phrases a paper must hold",
    "paper_words": "How many distinct words its papers open with, in logs, less the field's mean",
    "word_rarity": "How rare those words are, less the field's mean",
    "team_size": "How many authors its papers have, in logs, less the field's mean",
    "author_output": "How many papers its authors have, in logs, less the field's mean",
    "author_spread": "Log of its distinct authors over its authorships",
}
ATTENTION_FEATURES = HORIZON | COUNTS | COMPANY | FIELD | UNDATED
