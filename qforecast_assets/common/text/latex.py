"""LaTeX's spelling of prose as plain text. Formulas stay as they are, as in arXiv's abstracts."""

import logging
import re

from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

# It logs every stray brace, and goes on.
logging.getLogger("pylatexenc").setLevel(logging.ERROR)
SYMBOLS = {"textless": "<", "textgreater": ">", "textbackslash": "\\", "textasciitilde": "~", "textunderscore": "_"}
CONTEXT = get_default_latex_context_db()
CONTEXT.add_context_category("symbols", [MacroTextSpec(*symbol) for symbol in SYMBOLS.items()], prepend=True)
CONVERTER = LatexNodes2Text(CONTEXT, strict_latex_spaces="based-on-source")
FORMULA = r"(?<!\\)\$\$?(?:\\.|[^$\\])+\$\$?|\\\(.+?\\\)"
# Exporters seldom escape these, and LaTeX would drop them, or all that follows.
UNESCAPED = re.compile(r"(?<!\\)[%&#$]")
ROUGHLY = re.compile(r"(?<![\w\\.])~")


def without_text_commands(text: str) -> str:
    pieces = re.split(f"({FORMULA})", text, flags=re.DOTALL)
    pieces[::2] = map(prose, pieces[::2])
    return "".join(pieces)


def prose(text: str) -> str:
    if "\\" not in text:
        return re.sub(r"[{}]", "", re.sub(r"(?<=[\w.])~", " ", text))
    return str(CONVERTER.latex_to_text(ROUGHLY.sub(r"{\\textasciitilde}", UNESCAPED.sub(r"\\\g<0>", text))))
