"""One spelling for white space, with LaTeX intact and no control characters."""

import re
from collections.abc import Callable

import polars as pl

COLOUR_CODE = r"\x1b\[[0-9;]*m"
# A JSON writer that does not double its backslashes turns \text into a tab and "ext".
EATEN = {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\f": r"\f", "\v": r"\v"}
# White space before something that is no word.
SURELY_EATEN = re.compile(
    r"\t(?=ext(?:[a-z]{2,7})? ?\{|ext[A-Z\\]|frac\{|(?:heta|imes|ilde|herefore|riangle)(?![a-z]))"
    r"|\r(?=(?:ight|ightarrow)(?![a-z])|m\{|ho[_^])|(?<!\r)\n(?=(?:abla|otin)(?![a-z])|u_)|\t(?=au_)"
    r"|\f(?=rac ?[{\d]|orall(?![a-z]))|(?<=\d)\f(?=(?:arcs|arcm|dg)\d)"
    r"|\v(?=ec ?\{|ar(?:epsilon|phi|theta|pi|rho|sigma|kappa)(?![a-z]))"
)
# White space before what prose has too ("5 au", "u-band", "eq. 3", "m dwarfs"), so it takes a formula to tell.
PERHAPS_EATEN = re.compile(
    r"\t(?=(?:au|o|an|anh|frac)(?![a-z]))|\r(?=(?:m|ho|angle|floor|ceil)(?![a-z]))"
    r"|(?<!\r)\n(?=(?:u|eq)(?![a-z.]))|[\f\v](?=[a-z])"
)
# Between dollars that are not two amounts, in \( \), in a script, or at the start of a group.
FORMULA = re.compile(
    r"\\\$|\$\$[^$]+\$\$|(?!\$\d[^$]*\$\d)\$[^$]+\$|\\\(.+?\\\)|[_^]\{[^{}]*\}|[_^{][\t\n\r\f\v][a-z]+[^$\\]?",
    re.DOTALL,
)


def with_commands(text: str) -> str:
    def command(space: re.Match[str]) -> str:
        return EATEN[space[0]]

    return FORMULA.sub(lambda formula: PERHAPS_EATEN.sub(command, formula[0]), SURELY_EATEN.sub(command, text))


def changed_where(texts: pl.Series, mask: pl.Series, change: Callable[[pl.Series], pl.Series | list[str]]) -> pl.Series:
    """For a costly change that few texts need. Under `pl.when`, Polars would still work through them all."""
    rows = mask.arg_true()
    return texts.clone().scatter(rows, change(texts.gather(rows))) if len(rows) else texts


def restore_latex(texts: pl.Series) -> pl.Series:
    return changed_where(texts, texts.str.contains(r"[\t\n\r\f\v][a-z]"), lambda some: list(map(with_commands, some)))


def composed(texts: pl.Series) -> pl.Series:
    """In NFC, which is slow, and changes no text of only Latin letters, dashes and quotation marks."""
    is_unusual = texts.str.contains(r"[^\x00-\u02ff\u2010-\u2027]")
    return changed_where(texts, is_unusual, lambda some: some.str.normalize("NFC"))


def tidy(text: pl.Expr, restores_latex: bool = True) -> pl.Expr:
    """Without `restores_latex`, white space is never taken for the start of a command."""
    # No prose has a backspace or a bell, so these are always \beta or \alpha.
    text = text.str.replace_all(r"\x08([a-z])", r"\b${1}").str.replace_all(r"\x07([a-z])", r"\a${1}")
    if restores_latex:
        text = text.map_batches(restore_latex, pl.String, is_elementwise=True)
    plain = text.str.replace_all(COLOUR_CODE, "")
    spaced = plain.str.replace_all(r"[[\s\p{Cc}]&&[^ ]]", " ").str.replace_all(r"  +", " ")
    return spaced.str.strip_chars(" \ufeff\u200b").map_batches(composed, pl.String, is_elementwise=True)


def tidy_text(text: str) -> str:
    return str(pl.select(tidy(pl.lit(text))).item())


def with_ascii_boundaries(pattern: str) -> str:
    """With ASCII word boundaries, which keep the fast regex engine in use on text with Greek in it."""
    return pattern.replace(r"\b", r"(?-u:\b)")
