"""BERTopic's topics over time, with its defaults, on a JSON list of texts and years. It runs apart."""

import json
import sys

from bertopic import BERTopic

texts, years = json.load(sys.stdin)
model = BERTopic()
model.fit(texts)
print(model.topics_over_time(texts, years)["Topic"].nunique())
