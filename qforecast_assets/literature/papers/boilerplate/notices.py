"""The notices and lists that are known by their wording. They are cut before a text is stored."""

import polars as pl

from qforecast_assets.common.text.cleaning import changed_where

YEAR = r"(?:19|20)\d\d"
SENTENCE_END = r"""[.?!)\]"”]"""
SIGN = r"(?:©|\[[Cc]opyright\])"
OWNER = r"The Author|Elsevier|Springer"
THIS_PAPER = r"(?:This|The) (?:[Oo]pen[- ][Aa]ccess )?(?:article|work|paper|chapter|manuscript|publication)"
# Each opens a sentence, and runs to the end. One that names the journal's year would also bring a later date.
COPYRIGHT = [
    rf"(?:Crown )?Copyright:? ?(?:{SIGN}|\([Cc]\)|{YEAR}|[Pp]ublished |by [A-Z]|The Author)",
    r"Copyright of .{1,200} is the property",
    SIGN,
    r"Psyc(?:INFO|Info) Database Record",
    r"Published (?:by|on behalf of|under licen[cs]e by) [A-Z]",
    r"All [Rr]ights [Rr]eserved",
    r"Reprinted (?:by|with) permission",
    r"This is an [Oo]pen[- ][Aa]ccess (?:article|paper|chapter|publication)",
    rf"{THIS_PAPER} is (?:protected by copyright|(?:licen[cs]ed|distributed|published|made available) under)",
    rf"{THIS_PAPER} is an? (?:U\.?S\.? Government work|[Oo]pen[- ][Aa]ccess article)",
]
CLOSINGS = [
    rf"({SENTENCE_END}) ?(?:<\w+>)?\(?(?:{'|'.join(COPYRIGHT)}).{{0,1500}}$",
    # Without a full stop before it. A list of findings may have a "(c) 2000 stars" too.
    rf"(\S) \(?(?:(?:Crown )?[Cc]opyright:? )?(?:{SIGN}|\([Cc]\)) ?"
    rf"(?:{YEAR}[.,]? ?(?:\p{{Lu}}|by |$)|{OWNER}).{{0,400}}$",
    rf"({SENTENCE_END}) \(?\([Cc]\) {YEAR}.{{0,60}}(?:Society|Ltd|Inc|reserved)\.?$",
    r"(\S) ?[\[(](?:ABSTRACT (?:FROM|TRUNCATED)|PUBLICATION ABSTRACT|Copyright &y&)[^\])]{0,30}[\])].*$",
    rf"({SENTENCE_END}) (?:REFERENCES|References|BIBLIOGRAPHY|Bibliography|LITERATURE CITED|Literature [Cc]ited):? ?"
    rf"(?:\[?1[.\])]? ?\p{{Lu}}|\p{{Lu}}[\p{{L}}'-]+,? \p{{Lu}}{{1,2}}[.,; ]).*{YEAR}.*$",
]
# The journal's own reference, such as "(J Ponds 2008;48:1528-1539.)".
REFERENCE = rf"([a-z)][.?!]) \(?[A-Z][A-Za-z &]{{3,40}}[ ,.]+(?:{YEAR}[;,] ?)?\d+: ?\d+-\d+(?:, {YEAR})?[.,)]*$"
OPENING = (
    r"^(?:Copyright )?©(?:.{0,200}?All [Rr]ights [Rr]eserved\.?"
    r"|.{0,120}?(?:\b(?:Ltd|Inc|B\.V|IEEE|Society|Nature|Press|Authors?|et al)|Author\(s\))\.) ?"
)
# Only the few texts with one of these are left for the costly patterns.
HINTS = [
    "©", "(c)", "(C)", "opyright", "Database Record", "Published ", "ights reserved", "ights Reserved", "Reprinted",
    "ccess article", "ccess paper", "ccess chapter", "ccess publication", "is licensed under", "is licenced under",
    "is distributed under", "is published under", "made available under", "Government work", "ABSTRACT",
    "References", "REFERENCES", "ibliography", "BIBLIOGRAPHY", "LITERATURE", "Literature",
]  # fmt: skip


def without_notices(text: pl.Expr) -> pl.Expr:
    def cut(texts: pl.Series) -> pl.Series:
        bare = texts.str.replace(OPENING, "")
        for closing in CLOSINGS:
            bare = bare.str.replace(closing, "${1}")
        return bare

    def cut_hinted(texts: pl.Series) -> pl.Series:
        return changed_where(texts, texts.str.contains_any(HINTS), cut)

    return text.map_batches(cut_hinted, pl.String, is_elementwise=True).str.replace(REFERENCE, "${1}")
