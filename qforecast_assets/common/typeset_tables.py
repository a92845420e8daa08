"""Tables for a paper, in LaTeX or Markdown. Text stays text, whatever it holds."""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal

import tabulate
from pylatexenc.latexencode import get_builtin_uni2latex_dict

Rows = Sequence[Mapping[str, object]]
# A longer column is wrapped, or it would run off the page.
WIDEST = 40
# Symbols and Greek need a macro in pdfLaTeX. Other scripts need a font, so they stay as they are.
LATEX = {
    code: f"{{{macro}}}".replace("mathscr", "mathcal").replace("boldsymbol", "mathbf")
    for code, macro in get_builtin_uni2latex_dict().items()
    if code < 128 or macro.startswith(r"\ensuremath")
} | str.maketrans({"|": r"{\textbar}", '"': r"{\textquotedbl}", "`": r"{\textasciigrave}", "−": "$-$"})
LATEX |= {ord(sign): f"\\{sign}" for sign in "_%&#"}
LATEX |= str.maketrans({"′": "$'$", "″": "$''$", "⅓": "1/3", "⅔": "2/3"} | {
    small: rf"\text{place}script{{{sign}}}"
    for place, numerals in (("super", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"), ("sub", "₀₁₂₃₄₅₆₇₈₉₊₋"))
    for small, sign in zip(numerals, [*"0123456789+", "$-$"], strict=True)
})  # fmt: skip
ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot", "\u20d7": "vec"}
ACCENTED = re.compile(rf"([^\W_]|\{{\\ensuremath\{{\\\w+\}}\}})([{''.join(ACCENTS)}])")
# In an estimate such as -0.03 [-0.18, 0.01].
MINUS = re.compile(r"(?<![^\s\[])-(?=\d+\.\d)")
MARKDOWN = re.compile(r"[\\`*|~$<>&]|\](?=[(\[])|(?<![^\W_])_|_(?![^\W_])")


def is_number(cell: object) -> bool:
    return isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)


def rounded(cell: object) -> str:
    """Three decimals, or two digits of what would round to nothing."""
    if isinstance(cell, float | Decimal):
        size = abs(float(cell))
        style = ".0f" if size >= 1000 else ".1f" if size >= 100 else ".3f"
        return format(float(cell), ".2g" if 1e-12 < size < 0.0005 else f"z{style}").replace("-", "−")
    if isinstance(cell, list):
        return ", ".join(map(rounded, cell))
    return "" if cell is None else "".join(c if c.isprintable() else " " for c in str(cell))


def escaped(columns: Sequence[str], rows: Rows, escape: Callable[[str], str]) -> list[list[str]]:
    """The header, and then the rows."""
    return [[escape(rounded(cell)) for cell in row] for row in [columns, *([r[c] for c in columns] for r in rows)]]


def alignments(columns: Sequence[str], rows: Rows) -> list[str]:
    return ["right" if any(is_number(row[name]) for row in rows) else "left" for name in columns]


def markdown_text(text: str) -> str:
    return MARKDOWN.sub(r"\\\g<0>", text)


def as_markdown(columns: Sequence[str], rows: Rows) -> str:
    header, *cells = escaped(columns, rows, markdown_text)
    aligned = alignments(columns, rows) if rows else None
    return str(tabulate.tabulate(cells, header, "pipe", disable_numparse=True, colalign=aligned))


def latex_text(text: str) -> str:
    text = MINUS.sub("−", text)
    escaped = ACCENTED.sub(lambda found: rf"$\{ACCENTS[found[2]]}{{{found[1]}}}$", text.translate(LATEX))
    # A row that began with [ or * would be read as an option of the line break before it.
    return re.sub(r"^(?=[\[*])|(?<=-)(?=-)", "{}", escaped)


def as_latex(columns: Sequence[str], rows: Rows) -> str:
    """A `tabular`, which needs the packages booktabs and amssymb, and the T1 font encoding."""
    long = [any(len(rounded(row[name])) > WIDEST for row in rows) for name in columns]
    wrapped = rf"p{{{0.5 / max(1, sum(long)):.2f}\linewidth}}"
    layout = "".join(wrapped if wraps else side[0] for wraps, side in zip(long, alignments(columns, rows), strict=True))
    header, *lines = (" & ".join(row) + r" \\" for row in escaped(columns, rows, latex_text))
    return "\n".join(
        [rf"\begin{{tabular}}{{{layout}}}", r"\toprule", header, r"\midrule", *lines, r"\bottomrule", r"\end{tabular}"]
    )


def captioned_latex(title: str, columns: Sequence[str], rows: Rows, caption: str) -> str:
    """Paragraphs and no float, so that it can be `\\input` into a paper's own `table`, or into its text."""
    title, caption = (latex_text(rounded(" ".join(text.split()))) for text in (title, caption))
    body = [
        rf"\noindent{{\small {title}\par}}\smallskip",
        r"\noindent{\small",
        as_latex(columns, rows) + r"\par}\smallskip",
    ]
    return "\n".join([*body, rf"\noindent{{\footnotesize {caption}\par}}\bigskip"])


def captioned_markdown(title: str, columns: Sequence[str], rows: Rows, caption: str) -> str:
    title, caption = (markdown_text(rounded(" ".join(text.split()))) for text in (title, caption))
    return "\n\n".join(filter(None, [f"**{title}**", as_markdown(columns, rows), caption]))
