"""Reading JSON in which a model has written LaTeX with single backslashes."""

import json
import re
from typing import Any

from qforecast_assets.common.text.cleaning import tidy_text

ESCAPE = re.compile(r'\\(u[0-9a-fA-F]{4}|["\\/]|[a-zA-Z]+|.)', re.DOTALL)
STARTS_WITH_N = re.compile(r"n(u|e|i|eq|abla|ot|otin|leq|geq|sim|eg|oindent|ormalsize|ewline)")
FENCED = re.compile(r"\s*```(?:json)?(.*)```\s*", re.DOTALL)


def keep_backslash(escape: re.Match[str]) -> str:
    r"""`\text` and `\beta` are LaTeX. `\n` before an ordinary word, or a lone `\t`, is white space."""
    body = escape[1]
    if body in '"\\/' or re.fullmatch(r"u[0-9a-fA-F]{4}", body):
        return escape[0]
    is_space = not STARTS_WITH_N.fullmatch(body) if body[0] == "n" else re.fullmatch(r"[tr]([A-Z].*)?", body)
    return escape[0] if is_space else "\\" + escape[0]


def tidy_strings(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: tidy_strings(item) for name, item in value.items()}
    return tidy_text(value.encode(errors="replace").decode()) if isinstance(value, str) else value


def parse_reply(text: str) -> Any:
    """Raises ValueError if it is not JSON. No string in the result holds a control character."""
    unfenced = match[1] if (match := FENCED.fullmatch(text)) else text
    return tidy_strings(json.loads(ESCAPE.sub(keep_backslash, unfenced), strict=False))
