"""Telling a reasoning model's answer from the thoughts that some servers put before it."""

import re
from contextlib import suppress
from typing import Any

from qforecast_assets.common.llm.latex_json import parse_reply

# The opening tag may be in the server's template, and so not in the reply.
END_OF_THOUGHT = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]", re.IGNORECASE)


def parse_answer(text: str) -> Any:
    """The JSON that runs to the end of the reply. A draft within the thoughts never does. Raises ValueError."""
    for start in [0, *(end.end() for end in END_OF_THOUGHT.finditer(text))]:
        with suppress(ValueError):
            return parse_reply(text[start:])
    raise ValueError("no JSON follows the thoughts")


def was_spent_on_thought(completion: Any, limit: int) -> bool:
    """Whether a reply was cut off with little or no answer. One that rambles on would only waste a higher limit."""
    with suppress(TypeError, LookupError, AttributeError):
        choice = completion.choices[0]
        answer = END_OF_THOUGHT.split(choice.message.content or "")[-1].lstrip()
        # A token is about four characters, so an answer this long took a good part of the limit.
        rambles = answer.startswith(("{", "```")) and len(answer) >= limit
        return choice.finish_reason == "length" and not rambles
    return False
