"""LaTeX as readable text. The only markup that comes out is our own <sub> and <sup>.

pylatexenc supplies the symbols. Its converter is not used, because it drops the macros that it does not know.
"""

import html
import re
import tomllib
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markupsafe import Markup, escape
from pylatexenc.latex2text import fmt_math_text_style, get_default_latex_context_db

from qforecast_assets.reporting.latex_repairs import FORMULA, repaired

TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
FORMATTING, PROSE = set(TABLES["formatting"].split()), set(TABLES["prose"].split())
FRACTIONS = ("frac", "dfrac", "tfrac", "cfrac", "nicefrac", "sfrac", "slantfrac", "case")
ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
ROMAN = [tens + units for tens in ("", "X", "XX") for units in ROMAN_UNITS]

# TeX would raise only the first character of 10^-12, which no author means.
TOKEN = re.compile(r"\\[A-Za-z]+|\\.|(?<=10\^)[-+]?\d+|\s+|.", re.DOTALL)
FORMULA_OR_TOKEN = re.compile(f"{FORMULA}|{TOKEN.pattern}", re.DOTALL)
# In "$z~2$" the tilde is meant to be seen.
TILDE_FOR_ABOUT = re.compile(r"^([a-z]?)~(?=\d)")
ARCSECONDS = re.compile(r"(?<=\d)''")
SET_OR_INDICES = re.compile(r"\d+|(?=.{,80}$)[^\\]*\w[^\\]*[,;|][^\\]*\w[^\\.]*")
SIGN_OF_TEX = re.compile(r"[\\${}^_~`]|--|''")
SCRIPT = re.compile(r"<(su[bp])>.*?</\1>")
INNERMOST_SCRIPT = re.compile(r"<(su[bp])>([^<]*)</\1>")
NUMERALS = {
    "sub": str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋"),
    "sup": str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"),
}
FACTOR = re.compile(r"[\d.]+|[^\W\d]|√?\([^()]*\)")
PRODUCT = re.compile(r"-?(?:[\w.⊙]|\([^()]*\))+")


@dataclass
class Group:
    nodes: list[str | Group]
    is_formula: bool = False


Nodes = deque[str | Group]


class Fraction(str):
    """Gets brackets if a neighbour could be read as part of it."""


class Name(str):
    """Gets a space where it would run into its neighbour."""


@cache
def macros() -> dict[str, str]:
    specs = get_default_latex_context_db().iter_macro_specs()
    known = {spec.macroname: spec.simplify_repl for spec in specs if isinstance(spec.simplify_repl, str)}
    # The rest take arguments, or are placeholders such as "<cit.>".
    symbols = {name: str(escape(text)) for name, text in known.items() if text and not re.search(r"%|<.", text)}
    templates = {name: text.replace("{", "{{").replace("}", "}}") for name, text in symbols.items()}
    return templates | {"%": "%"} | TABLES["macros"]


def tokens(text: str) -> Iterator[str | Group]:
    for token in FORMULA_OR_TOKEN.finditer(text):
        if token.lastindex:
            formula = TILDE_FOR_ABOUT.sub(r"\1\\textasciitilde{}", token[token.lastindex])
            yield Group(grouped(tokens(ARCSECONDS.sub("″", formula))), is_formula=True)
        else:
            yield token[0]


def grouped(flat: Iterable[str | Group]) -> list[str | Group]:
    """A brace whose partner was cut off is dropped."""
    nodes: list[str | Group] = []
    opened: list[int] = []
    for token in flat:
        if token == "}" and opened:
            start = opened.pop()
            nodes[start:] = [Group(nodes[start + 1 :])]
            continue
        if token == "{":
            opened.append(len(nodes))
        nodes.append(token)
    return [node for node in nodes if node not in ("{", "}")]


def skip_space(rest: Nodes) -> None:
    if rest and isinstance(rest[0], str) and rest[0].isspace():
        rest.popleft()


def next_token(rest: Nodes) -> str:
    return rest[0] if rest and isinstance(rest[0], str) else ""


def render(nodes: list[str | Group], math: bool) -> str:
    if r"\over" in nodes:
        bar = nodes.index(r"\over")
        return fraction(render(nodes[:bar], math), render(nodes[bar + 1 :], math))
    rest, pieces = deque(nodes), []
    while rest:
        pieces.append(take(rest, math))
    return joined([piece for piece in pieces if piece], math)


def joined(pieces: list[str], math: bool) -> str:
    if len(shown := [piece for piece in pieces if piece.strip()]) == 1 and isinstance(shown[0], Fraction):
        return shown[0]
    for place, piece in enumerate(pieces):
        if isinstance(piece, Fraction):
            before, after = "".join(pieces[:place]), "".join(pieces[place + 1 :])
            if math:
                before, after = before.rstrip(), after.lstrip()
            if re.match(r"[\w/)>]", before[-1:]) or re.match(r"[\w/(\[<\\√⟨∫∑∂∇!]", after):
                pieces[place] = f"({piece})"
        elif isinstance(piece, Name) and len(piece) > 1:
            before, after = "".join(pieces[place - 1 : place]), "".join(pieces[place + 1 : place + 2])
            pieces[place] = " " * before[-1:].isalnum() + piece + " " * after[:1].isalpha()
    return "".join(pieces)


def take(rest: Nodes, math: bool) -> str:
    """The first node as HTML, along with the arguments that it uses up."""
    node = rest.popleft()
    if isinstance(node, Group):
        text = render(node.nodes, math or node.is_formula)
        is_bare = all(isinstance(inner, str) and inner[0] != "\\" for inner in node.nodes)
        if is_bare and not (math or node.is_formula) and SET_OR_INDICES.fullmatch(text):
            return f"{{{text}}}"
        return text
    if node[0] == "\\" and len(node) > 1:
        return macro(node[1:], rest, math)
    # Prose has file_names, so a script there needs braces or a macro.
    if node in ("_", "^") and rest and (math or isinstance(rest[0], Group) or next_token(rest)[:1] == "\\"):
        return script(node, argument(rest, math=True))
    return "\xa0" if node == "~" and math else str(escape(node))


def argument(rest: Nodes, math: bool) -> str:
    skip_space(rest)
    if not rest:
        return ""
    if isinstance(group := rest[0], Group):
        rest.popleft()
        return render(group.nodes, math or group.is_formula)
    is_formatting = group[0] == "\\" and group[1:] in FORMATTING
    text = take(rest, math)
    return argument(rest, math) if is_formatting and not text else text


def script(mark: str, text: str) -> str:
    text = text.strip()
    if mark == "^" and text in ("∘", "°", "′", "′′"):
        return text.replace("∘", "°")
    tag = "sub" if mark == "_" else "sup"
    return f"<{tag}>{text}</{tag}>" if text else ""


def macro(name: str, rest: Nodes, math: bool) -> str:
    if name in FORMATTING:
        if name.isalpha():
            skip_space(rest)
        if name in ("left", "right") and next_token(rest) == ".":
            rest.popleft()
        return argument(rest, math) if rest and isinstance(rest[0], Group) else ""
    if name in PROSE:
        return argument(rest, math=False)
    if name in FRACTIONS:
        return fraction(argument(rest, math=True), argument(rest, math=True))
    if name == "sqrt":
        return root(rest)
    if name == "not" and rest:
        return negated(argument(rest, math))
    if name == "ion":
        element, stage = argument(rest, math), argument(rest, math).strip()
        return f"{element} {ion_stage(stage)}"
    if name == "\\":
        return "; " if math else " "
    if name in TABLES["alphabets"]:
        return each_character(argument(rest, math), lambda one: fmt_math_text_style(one, TABLES["alphabets"][name]))
    if name in TABLES["decimal_points"] and next_token(rest).isdigit():
        return str(TABLES["decimal_points"][name])
    # In a formula, \l or \k is the author's own shorthand, not a Polish letter or an accent.
    if math and len(name) == 1 and name.isalpha():
        return unknown(name, rest, math)
    if name in TABLES["accents"]:
        return accented(name, rest, math)
    return expanded(macros()[name], rest, math) if name in macros() else unknown(name, rest, math)


def expanded(template: str, rest: Nodes, math: bool) -> str:
    count = max((int(place) + 1 for place in re.findall(r"\{(\d)", template)), default=0)
    text = template.format(*[argument(rest, math) for _ in range(count)])
    if (math and len(text) == 1 and text.isalpha()) or text in (".°", ".′", ".″"):
        skip_space(rest)
    return text


def unknown(name: str, rest: Nodes, math: bool) -> str:
    """An author's own macro, such as \\chandra or \\Tr, is best read as its name."""
    text = Name(name) if name.isalpha() else str(escape(f"\\{name}"))
    arguments = []
    while rest and isinstance(rest[0], Group) and not rest[0].is_formula:
        arguments.append(argument(rest, math))
    return Name(f"{text}({', '.join(arguments)})") if any(arguments) else text


def fraction(above: str, below: str) -> Fraction:
    def bracketed(text: str, whole: re.Pattern[str]) -> str:
        return text if whole.fullmatch(SCRIPT.sub("", text)) else f"({text})"

    return Fraction(f"{bracketed(above.strip(), PRODUCT)}/{bracketed(below.strip(), FACTOR)}")


def root(rest: Nodes) -> str:
    degree = ""
    if next_token(rest) == "[" and "]" in rest:
        brackets = [rest.popleft() for _ in range(rest.index("]") + 1)]
        # The space keeps the degree from reading as a power of what comes before.
        degree = " " + script("^", render(brackets[1:-1], math=True))
    # Outside TeX, people write \sqrt(2x).
    return f"{degree}√" if next_token(rest) == "(" else f"{degree}√({argument(rest, math=True).strip()})"


def negated(text: str) -> str:
    if len(sign := html.unescape(text.strip())) != 1:
        return f"not {text}"
    return str(escape(unicodedata.normalize("NFC", sign + "\u0338")))


def ion_stage(stage: str) -> str:
    if stage.isdecimal() and 0 < int(stage[:3]) < len(ROMAN):
        return ROMAN[int(stage)]
    return stage.upper() if stage.isalpha() else stage


def accented(name: str, rest: Nodes, math: bool) -> str:
    # "\~10" and "\~{}" stand for the sign itself.
    if not name.isalpha() and not isinstance(rest[0] if rest else "", Group) and not next_token(rest)[-1:].isalpha():
        return str(escape(name))
    text = argument(rest, math)
    marked = each_character(text.replace("ı", "i"), lambda one: one + TABLES["accents"][name])
    if marked == text:
        return str(escape(name)) + text
    return unicodedata.normalize("NFC", marked)


def each_character(text: str, change: Callable[[str], str]) -> str:
    """Letters and digits only, and none that is in a script or an entity."""
    pattern = r"<(su[bp])>.*?</\1>|</su[bp]>|&#?\w+;|(?P<one>[\w∂∇])"
    return re.sub(pattern, lambda found: change(found[0]) if found["one"] else found[0], text)


def readable(text: str | None) -> Markup:
    if not text or not SIGN_OF_TEX.search(text):
        return escape(text or "")
    try:
        return Markup(render(grouped(tokens(repaired(text))), math=False))
    except RecursionError:  # braces hundreds deep are shown as they are
        return escape(text)


def flat_script(found: re.Match[str]) -> str:
    tag, text = found.groups()
    if re.fullmatch("[-+−0-9]+", text):
        return text.translate(NUMERALS[tag])
    if text in ("⊙", "⊕", "*"):
        return text
    return {"sub": "_", "sup": "^"}[tag] + (text if re.fullmatch(r"[-−]?[\w.]+", text) else f"({text})")


def plain(text: str | None) -> str:
    """For a terminal, a table or a chart, where only numerals can be raised and lowered."""
    flat, changes = str(readable(text)), 1
    while changes:
        flat, changes = INNERMOST_SCRIPT.subn(flat_script, flat)
    return html.unescape(flat).replace("\xa0", " ")
