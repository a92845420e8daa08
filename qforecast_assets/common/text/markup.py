"""HTML, JATS and MathML as plain text, with every quantity as it was."""

import html
import re
from collections import defaultdict
from html.entities import html5

import polars as pl
from lxml import etree

from qforecast_assets.common.text.cleaning import changed_where

BLOCKS = {
    *("p", "div", "br", "break", "sec", "section", "title", "label", "caption", "abstract", "abstracttext"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd", "list", "list-item", "blockquote"),
    *("table", "thead", "tbody", "tr", "td", "th", "pre", "para", "simple-para", "disp-formula", "disp-quote"),
}
INLINE = {
    *("a", "b", "i", "u", "em", "strong", "span", "font", "small", "big", "tt", "code", "cite", "img", "sub", "sup"),
    *("inf", "italic", "bold", "underline", "overline", "sc", "scp", "monospace", "roman", "uri", "ext-link", "xref"),
    *("named-content", "styled-content", "inline-formula", "formula", "alternatives", "tex-math", "tex", "math"),
    *("inline-graphic", "graphic"),
}
MATH_TOKENS = {"mi", "mn", "mo", "ms", "mtext"}
MATH_LAYOUTS = {
    "msup": "{}^{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "munder": "{}_{{{}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
}
MATH = {
    *MATH_TOKENS,
    *MATH_LAYOUTS,
    *("msub", "mover", "msqrt", "mrow", "mstyle", "mfenced", "mspace", "mpadded", "mphantom", "menclose", "mtable"),
    *("mtr", "mtd", "mmultiscripts", "mprescripts", "none", "semantics", "annotation", "annotation-xml"),
}
ACCENTS = {
    **dict.fromkeys("¯‾―_-\u0304\u0305", r"\bar"),
    **dict.fromkeys("˙.\u0307", r"\dot"),
    **dict.fromkeys("^ˆ\u0302", r"\hat"),
    **dict.fromkeys("~˜∼\u0303", r"\tilde"),
    **dict.fromkeys("→\u20d7", r"\vec"),
}
KNOWN = BLOCKS | INLINE | MATH

ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
TAG = re.compile(
    r"<(?P<closes>/?)(?:(?P<prefix>[A-Za-z]\w*):)?(?P<name>[A-Za-z][A-Za-z0-9-]*)"
    r"""(?P<attributes>(?:\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+))*)\s*(?P<empty>/?)>"""
)
ASIDE = re.compile(r"<!--.*?-->|<\?[A-Za-z][^<>]*\?>|<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
# Every element that is not empty has an end tag, so a bare "<z>" or "z<2" costs nothing.
MAY_HAVE_MARKUP = rf"</[A-Za-z]|/>|<[!?]|<(?i:br|img|jats:|mml:)|{ENTITY.pattern}"
# Marks our own subscripts until their neighbours are known, apart from LaTeX that the text already had.
SUBSCRIPT = "\0"
PLAIN_SUBSCRIPT = re.compile(rf"(?<=[^\W\d_]){SUBSCRIPT}\{{(\d+)\}}(?!\d)")


def without_markup(texts: pl.Series) -> pl.Series:
    texts = texts.cast(pl.String)
    texts = changed_where(texts, texts.str.contains(MAY_HAVE_MARKUP), lambda some: list(map(plain, some)))
    return texts.str.replace_all(r"\s\s+|[^\S ]", " ").str.strip_chars()


def plain(text: str) -> str:
    text = ASIDE.sub(r"\1", unescaped(text.replace(SUBSCRIPT, " ")))
    if not (tags := real_tags(text)):
        return text
    root = etree.HTML(f"<div>{as_html(text, tags)}</div>", etree.HTMLParser(huge_tree=True))
    drop_heading(root)
    return PLAIN_SUBSCRIPT.sub(r"\1", written(root)).replace(SUBSCRIPT, "_")


def unescaped(text: str) -> str:
    """However many times it was escaped. `html.unescape` alone would also read the "&not" of "a&notb"."""

    def character(entity: re.Match[str]) -> str:
        return html.unescape(entity[0]) if entity[0][1] == "#" else html5.get(entity[0][1:], entity[0])

    while (simpler := ENTITY.sub(character, text)) != text:
        text = simpler
    return text


def is_empty(tag: re.Match[str]) -> bool:
    return bool(tag["empty"]) or tag["name"].lower() in ("br", "img")


def start_tag(candidates: list[re.Match[str]]) -> re.Match[str]:
    """The nearest, except that a paragraph does not start in the middle of a sentence."""
    if candidates[-1]["name"].lower() == "p":
        for tag in reversed(candidates):
            if tag.string[: tag.start()].rstrip()[-1:] in ("", ">", "."):
                return tag
    return candidates[-1]


def real_tags(text: str) -> list[re.Match[str]]:
    """A start tag counts only with its end tag, since "<p>" and "<B>" are also means."""
    real = []
    waiting: dict[str, list[re.Match[str]]] = defaultdict(list)
    for tag in TAG.finditer(text):
        name = tag["name"].lower()
        if name not in KNOWN and not tag["prefix"]:
            continue
        if tag["closes"]:
            real.append(tag)
            if waiting[name]:
                real.append(start := start_tag(waiting[name]))
                waiting[name].remove(start)
        elif is_empty(tag) or tag["prefix"] in ("jats", "mml"):
            real.append(tag)
        else:
            waiting[name].append(tag)
    return sorted(real, key=re.Match.start)


def as_html(text: str, tags: list[re.Match[str]]) -> str:
    """Tags become custom elements, which an HTML parser neither moves nor reads as raw text."""
    pieces, position = [], 0
    for tag in tags:
        name = tag["name"].lower()
        pieces.append(html.escape(text[position : tag.start()]))
        if not tag["closes"]:
            pieces.append(f"<x-{name}{tag['attributes']}>")
        if tag["closes"] or is_empty(tag):
            pieces.append(f"</x-{name}> " if name in BLOCKS else f"</x-{name}>")
        position = tag.end()
    return "".join([*pieces, html.escape(text[position:])])


def name_of(element: etree._Element) -> str:
    return str(element.tag).removeprefix("x-")


def drop_heading(root: etree._Element) -> None:
    for heading in root.xpath("(//text()[normalize-space()])[1]/ancestor::*"):
        is_heading = re.fullmatch(r"title|h\d", name_of(heading))
        if is_heading and "".join(heading.itertext()).strip(" \n\t.:").lower() == "abstract":
            heading.clear(keep_tail=True)


def written(element: etree._Element) -> str:
    name = name_of(element)
    if name == "math" or name in MATH:
        return formula(element)
    if name == "alternatives":
        return next(filter(str.strip, map(written, sorted(element, key=lambda form: name_of(form) != "math"))), "")
    if name in ("inline-formula", "disp-formula") and element.find("x-math") is not None:
        etree.strip_elements(element, "x-tex-math", with_tail=False)
    text = (element.text or "") + "".join(written(child) + (child.tail or "") for child in element)
    if name in ("sub", "inf", "sup"):
        mark = "^" if name == "sup" else SUBSCRIPT
        return re.sub(r"(?s)\S(.*\S)?", lambda script: f"{mark}{{{script[0]}}}", text)
    if name == "tex-math":
        # Some publishers wrap each formula in a whole LaTeX document.
        return text.split(r"\begin{document}")[-1].split(r"\end{document}")[0].strip()
    if name == "overline":
        return rf"\bar{{{text}}}"
    return f" {text} " if name in BLOCKS else text


def formula(element: etree._Element) -> str:
    name = name_of(element)
    if name in MATH_TOKENS or (name != "mspace" and not len(element)):
        # U+2061 to U+2064 are invisible operators.
        text = re.sub("[\u2061-\u2064]", "", "".join(element.itertext()))
        return text if name == "mtext" else text.strip()
    parts = [formula(child) for child in element]
    match name, parts:
        case "mspace" | "mphantom", _:
            return " "
        case "semantics", _:
            return next(filter(None, parts), "")
        case "msub", [base, below]:
            return f"{base}{SUBSCRIPT}{{{below}}}"
        case "mover", [base, above]:
            return f"{ACCENTS[above]}{{{base}}}" if above in ACCENTS else f"{base}^{{{above}}}"
        case "msqrt", _:
            return rf"\sqrt{{{in_a_row(parts)}}}"
        case "mfenced", _:
            separator = element.get("separators", ",")[:1]
            return element.get("open", "(") + separator.join(parts) + element.get("close", ")")
        case "mtable", _:
            return "; ".join(parts)
        case "mtr", _:
            return " ".join(parts)
        case "mmultiscripts", _:
            split = [*map(name_of, element), "mprescripts"].index("mprescripts")
            return scripts(parts[split + 1 :]) + parts[0] + scripts(parts[1:split])
    if name in MATH_LAYOUTS and len(parts) == len(re.findall(r"\{\d?\}", MATH_LAYOUTS[name])):
        return MATH_LAYOUTS[name].format(*parts)
    shown = [part for part, child in zip(parts, element, strict=True) if not name_of(child).startswith("annotation")]
    return in_a_row(shown)


def scripts(parts: list[str]) -> str:
    """MathML lists them in turns: below, above."""
    return "".join(f"{'^' if place % 2 else '_'}{{{part}}}" for place, part in enumerate(parts) if part)


def in_a_row(parts: list[str]) -> str:
    """Two numbers side by side must not become one."""
    row = ""
    for part in parts:
        row += f" {part}" if row[-1:].isdigit() and part[:1].isdigit() else part
    return row
