"""The features that an attention forecast is sealed with, and what each means."""

ATTENTION_FEATURES = {
    "size": "Log of its matching papers",
    "trend": "Log of its share now over its past share",
    "recent_share": "Share of its matching papers that are of the last two years",
    "expected_papers": "Its matching papers of the last two years",
}
