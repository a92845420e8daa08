"""LaTeX as readable text. The only markup that comes out is our own <sub> and <sup>."""

import logging
import re
from functools import cache

from markupsafe import Markup, escape
from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

logging.getLogger("pylatexenc").setLevel(logging.ERROR)
# Abstracts also use commands without dollar signs. Outside them, % ~ and & mean themselves.
LATEX = re.compile(r"\$[^$]+\$|\\\(.+?\\\)|[_^]\{[^{}]*\}|\\[A-Za-z]+(?:\{[^{}]*\})?|\\[%&,]")
SCRIPT = re.compile(r"([_^])(?:\{([^{}]*)\}|([^\s{}]))")
JOURNAL_MACROS = {
    "sun": "⊙",
    "earth": "⊕",
    "Msun": "M⊙",
    "msun": "M⊙",
    "la": "≲",
    "ga": "≳",
    "deg": "°",
    "micron": "µm",
    "arcsec": "″",
    "arcmin": "′",
}


@cache
def converter() -> LatexNodes2Text:
    context = get_default_latex_context_db()
    context.add_context_category("journals", [MacroTextSpec(*macro) for macro in JOURNAL_MACROS.items()], prepend=True)
    return LatexNodes2Text(latex_context=context, keep_braced_groups=True, keep_braced_groups_minlen=0)


@cache
def formula(latex: str) -> Markup:
    try:
        text = converter().latex_to_text(re.sub(r"(?<!\\)%", r"\\%", latex))
    except Exception:  # pylatexenc raises all sorts on malformed input, which is then shown as it is
        text = latex
    pieces, position = [], 0
    for script in SCRIPT.finditer(text := text if text.strip("{} ") or latex == r"\," else latex.lstrip("\\")):
        tag = Markup("<sub>{}</sub>" if script[1] == "_" else "<sup>{}</sup>")
        pieces += [escape(text[position : script.start()]), tag.format((script[2] or script[3] or "").strip())]
        position = script.end()
    return Markup("").join([*pieces, escape(text[position:])]).replace("{", "").replace("}", "")


def readable(text: str | None) -> Markup:
    plain, formulas = LATEX.split(text or ""), LATEX.findall(text or "")
    return Markup("").join(
        piece for words, latex in zip(plain, [*formulas, ""], strict=True) for piece in (escape(words), formula(latex))
    )
