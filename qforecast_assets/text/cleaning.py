"""One spelling for white space, with LaTeX intact and no control characters."""

import polars as pl

COLOUR_CODE = r"\x1b\[[0-9;]*m"
# A JSON writer that does not double its backslashes turns \text into a tab and "ext".
EATEN_COMMANDS = {
    "\x08": ("b", "[a-z]"),
    "\x0c": ("f", "[a-z]"),
    "\x0b": ("v", "[a-z]"),
    "\x07": ("a", "[a-z]"),
    "\t": ("t", r"ext(?:[a-z]{2,7})?[ ]?\{|ext[A-Z\\]"
                r"|(?:au|heta|imes|ilde|frac|herefore|riangle)(?:[^a-z]|$)|o[ ]?[\d\\$]"),
    "\r": ("r", r"(?:m|ho|ight|ightarrow|angle|floor|ceil)(?:[^a-z]|$)"),
    "\n": ("n", r"(?:u|abla|eq|otin)(?:[^a-z. ]| [^a-z]|$)"),
}  # fmt: skip


def restore_latex(text: pl.Expr) -> pl.Expr:
    for character, (letter, rest) in EATEN_COMMANDS.items():
        text = text.str.replace_all(f"{character}({rest})", f"\\{letter}${{1}}")
    return text


def tidy(text: pl.Expr) -> pl.Expr:
    plain = restore_latex(text).str.replace_all(COLOUR_CODE, "")
    spaced = plain.str.replace_all(r"[[\s\p{Cc}]&&[^ ]]", " ").str.replace_all(r"  +", " ")
    return spaced.str.strip_chars(" \ufeff\u200b").str.normalize("NFC")


def tidy_text(text: str) -> str:
    return str(pl.select(tidy(pl.lit(text))).item())


def fast(pattern: str) -> str:
    """With ASCII word boundaries, which keep the fast regex engine in use on text with Greek in it."""
    return pattern.replace(r"\b", r"(?-u:\b)")
