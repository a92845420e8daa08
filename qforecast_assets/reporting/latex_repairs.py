"""TeX as abstracts really have it, rewritten as TeX that says what its author meant."""

import re

# The first of two amounts: "$5 or $10", "$5-$10", "5$ or 10$".
WORDS = r"(?:[^$\\^_{=<>]|\\[$%])*"
MONEY = rf"\$\d{WORDS}(?:\$\d|(?:[A-Za-z]{{2}}|[,.;]) \(?(?:US)?\$)|(?<=\d)\$[,.;]? [a-z]{{2}}{WORDS}\d\$"
FORMULA = rf"\$\$(.+?)\$\$|(?!{MONEY})\$((?:\\.|[^$\\])+)\$|\\\((.+?)\\\)|\\\[(.+?)\\\]"
MASK = "\0"
NOT_PROSE = re.compile(rf"\\[$\\]|{FORMULA}|(?:https?://|ftp://|www\.)[^\s{{}}$]+|{MASK}", re.DOTALL)
GREEK = (
    "(?:[Aa]lpha|[Bb]eta|[Gg]amma|[Dd]elta|epsilon|zeta|eta|[Tt]heta|kappa|[Ll]ambda|mu|nu|[Xx]i|[Pp]i|rho|[Ss]igma|tau"
    "|upsilon|[Pp]hi|chi|[Pp]si|[Oo]mega)"
)
FONT = r"(?:(?:rm|bf|cal|em|sl|sc|tt) |it (?=[A-Z]))"
NUMBERED = "(?:NGC|IC|HD|HR|GJ|PSR|GRB|SN|SDSS|IRAS|PKS|Mrk|Abell|GW|[1-4][A-Z]|[Cc]lass|[Tt]ype|[Tt]ask|Paper)"
SYMBOL = rf"(?:{MASK}|\\[A-Za-z]+|(?<![\w/@.-])(?:{GREEK}|[A-Z][A-Za-z][A-Z]|[A-Z]{{2}})|(?<![^\W\d])(?<![_@])[^\W\d_])"

# A backslash that an editor or an exporter lost, doubled or misplaced.
SLIPS = [
    (rf"\\\{{\\?({FONT}[^{{}}\\]*)\\?\}}", r"{\\\1}"),  # \{it Swift\}
    (rf"\{{({FONT})", r"{\\\1"),  # {it Swift}
    (rf"\\\{{(\\{GREEK}|[α-ω])\\\}}(?=-?[^\W\d])", r"{\1}"),  # \{\gamma\}-ray
    (rf"\\\{{({GREEK}|AA)\}}", r"{\\\1}"),  # \{mu}m
    (r"\\(?=b\{eta|c\{hi|d\{elta|k\{appa|r\{ho|t\{au|u\{psilon)(\w)\{(\w+)\}", r"{\\\1\2}"),  # \b{eta}
    (rf"(?<!\\)\\(\\{GREEK})(?![A-Za-z])", r"\1"),  # \\nu
    (r"(\\cite[a-z]*)\*?(?:\[[^\[\]]*\]){0,2}(?=\{)", r"\\cite"),  # \citep[e.g.][]{key}
]
# Outside formulas and addresses.
HABITS = [
    (r"(?<![\\`])`(?=t[ ~]Hooft)", "’"),
    (r"(?<!\\)``(.{0,300}?)(?<!\\)(?:''|\")", r"“\1”"),
    (r"(?<![\\\w])`([^`]{1,200}?)(?<!\\)'(?!\w)", r"‘\1’"),
    (r"(?<!\\)``", "“"),
    (rf"(?<=[\d{MASK}])''", "″"),
    (r"(?<![^\s(])''(?=\w)", "“"),
    (r"(?<=[a-z]{2})([.,]?)''", r"\1”"),
    (r"<-{2,3}>", "↔"),
    (r"(?<![-\\])-{2,3}>", "→"),
    (r"(?<![-\\])---(?!-)", "—"),
    (r"(?<![-\\<!])--(?!-)", "–"),
    # A tilde may be a space, or "about" as in z~2. In doubt it stays.
    (rf"(?<=[\d.{MASK}])~(?=[^\W\d]|\\[A-Za-z])|(?<=[a-z])~(?=\\(?:cite|ref)|et\b|al\.|[A-Z][a-z]{{4}})", "\xa0"),
    (rf"\b({NUMBERED}|[A-Z][a-z]{{1,3}}\.)~(?=\w)", "\\1\xa0"),
    # Scripts without dollars or braces. A name_like_this is left alone.
    (rf"({SYMBOL})_(\d+\.\d+|[^\W_]++|\*|\([^()]{{1,20}}\))(?![_@]|\.[a-z]{{2}})", r"\1_{\2}"),
    (rf"(?<=[\w)\]}}'{MASK}])\^([-+]?\d+(?:\.\d+)?|[-+]?[^\W\d_]+|[-+*]|\([^()]{{1,20}}\))", r"^{\1}"),
    # Half of a formula, as where a title was cut short. An amount of money keeps its sign.
    (r"(?<![\d\s(A-Z])\$(?! ?\d)|(?<!\w)\$(?=[A-Za-z\\{])", ""),
]


def rewritten(text: str, rules: list[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def repaired(text: str) -> str:
    text = rewritten(text, SLIPS)
    kept = (found[0] for found in NOT_PROSE.finditer(text))
    return re.sub(MASK, lambda _: next(kept), rewritten(NOT_PROSE.sub(MASK, text), HABITS))
