"""A brief as one Markdown file. The charts are at its end, out of an editor's way."""

import base64
import re

from qforecast_assets.common.typeset_tables import markdown_text
from qforecast_assets.reporting.brief.document import Brief, Entry, Heading, Line, Paragraph, Words, printable

# Beyond a table's cell: what would close a link or a heading, begin a citation, or become a link by itself.
MARKUP = re.compile(r"[\[^@#{]|](?![(\[])|:(?=//)|(?<=www)\.")


def escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", markdown_text(printable(text)))


def written(words: Words) -> str:
    text = escaped(words.text)
    if words.url:
        return f"[{text}](<{printable(words.url)}>)"
    return f"**{text.strip()}**" if words.bold else text


def joined(line: Line) -> str:
    return "".join(map(written, line))


def as_markdown(brief: Brief) -> bytes:
    parts, images = [f"# {escaped(brief.title)}"], list[str]()
    for block in brief.blocks:
        match block:
            case Heading(text):
                parts.append(f"## {escaped(text)}")
            case Paragraph(line):
                parts.append(joined(line))
            case Entry(title, lines, chart):
                parts.append(f"### {escaped(title)}")
                if chart:
                    name = f"chart-{len(images) + 1}"
                    parts.append(f"![{escaped(chart.description)}][{name}]")
                    images.append(f"[{name}]: data:image/png;base64,{base64.b64encode(chart.png).decode()}")
                parts.append("\n".join(f"- {joined(line)}" for line in lines))
    return ("\n\n".join([*parts, *images]) + "\n").encode()
