"""Why v5 or v6 gives a question its probability: the closest past paper, the topic, and what else moves it."""

from collections.abc import Mapping
from typing import Any

from qforecast_assets.targets.uptake.fitting.reasons import SMALLEST_LOG_ODDS, more_or_less, with_odds


def reasons_from(effects: Mapping[str, float], row: Mapping[str, Any]) -> list[str]:
    closeness, breadth, source, remainder = (effects[name] for name in ("closeness", "breadth", "source", "remainder"))
    topic = f" on its topic ({row['subject_topic']})" if row["subject_topic"] else ""
    degree = "as closely as" if abs(closeness) < SMALLEST_LOG_ODDS else f"{more_or_less(closeness)} closely than"
    papers = f"Past papers{topic} speak to it {degree} usual"
    papers += f"; the closest is {row['subject_paper']}" if row["subject_paper"] else "; there is none to name"
    added = f" ({row['subject_gap']})" if row["subject_gap"] else ""
    others = {
        "It is a short, broad question" if (row["subject_breadth"] or 0) > 0.5 else "It is a narrow question": breadth,
        f"Questions from {row['source']} are taken up {more_or_less(source)} often": source,
        f"What it adds to those papers{added} is like questions taken up {more_or_less(remainder)} often": remainder,
    }
    strongest = sorted(others, key=lambda text: -abs(others[text]))[:2]
    worth_giving = [with_odds(text, others[text]) for text in strongest if abs(others[text]) >= SMALLEST_LOG_ODDS]
    return [with_odds(papers, closeness), *worth_giving]
