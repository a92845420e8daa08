"""A brief as a Word file. Its looks are in its styles, so that an editor can change them in one place."""

import io
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from qforecast_assets.common.dates import now
from qforecast_assets.reporting.brief.document import Brief, Entry, Heading, Line, Paragraph, printable
from qforecast_assets.reporting.charts.drawing import ACCENT

A4, MARGIN = (Cm(21), Cm(29.7)), Cm(1.8)
TEXT_COLUMN, CHART_COLUMN, CHART_WIDTH = Cm(12.8), Cm(4.8), Cm(4.3)
# In points: the size, and the space before and after.
STYLES = {
    "Normal": (10, 0, 4),
    "Title": (20, 0, 6),
    "Heading 1": (13, 9, 2),
    "Heading 2": (10, 4, 0),
    "Detail": (9, 0, 0),
    "Note": (9, 0, 3),
}


def new_document(title: str) -> Document:
    document = docx.Document()
    page, about = document.sections[0], document.core_properties
    page.page_width, page.page_height = A4
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = MARGIN
    # Word allows a property 255 characters.
    about.title, about.author, about.comments = title[:255], "", ""
    about.created = about.modified = now()
    styles: Any = document.styles
    for name, (size, before, after) in STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.name, style.font.size = "Calibri", Pt(size)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    styles["Heading 2"].font.color.rgb = RGBColor(0, 0, 0)
    # An entry is kept whole by its row. This would chain the rows together.
    styles["Heading 2"].paragraph_format.keep_with_next = False
    styles["Note"].paragraph_format.keep_with_next = True
    link = styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER).font
    link.color.rgb, link.underline = RGBColor.from_string(ACCENT[1:]), True
    return document


def write_line(paragraph: WordParagraph, line: Line) -> None:
    for words in line:
        run = paragraph.add_run(printable(words.text), "Hyperlink" if words.url else "Strong" if words.bold else None)
        if words.url:
            # python-docx reads links, but has no call that makes one.
            target = paragraph.part.relate_to(printable(words.url), RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            link = OxmlElement("w:hyperlink", {qn("r:id"): target})
            run._r.addprevious(link)
            link.append(run._r)


def write_entry(document: Document, entry: Entry) -> None:
    """A row of a table, with the chart beside the text. Word joins tables that follow one another."""
    table = document.add_table(0, 2)
    table.autofit = False
    table.columns[0].width, table.columns[1].width = TEXT_COLUMN, CHART_COLUMN
    row = table.add_row()
    row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
    text, picture = row.cells
    text.paragraphs[0].style, picture.paragraphs[0].style = "Heading 2", "Detail"
    text.paragraphs[0].add_run(printable(entry.title))
    for line in entry.lines:
        write_line(text.add_paragraph(style="Detail"), line)
    if entry.chart:
        picture.paragraphs[0].paragraph_format.space_before = Pt(4)
        image = picture.paragraphs[0].add_run().add_picture(io.BytesIO(entry.chart.png), width=CHART_WIDTH)
        # Without these, LibreOffice gives it margins of its own, and the cell cuts it off.
        image._inline.attrib.update({"distL": "0", "distR": "0"})
        image._inline.docPr.set("descr", printable(entry.chart.description))


def as_word(brief: Brief) -> bytes:
    document = new_document(title := printable(brief.title))
    document.add_heading(title, 0)
    for block in brief.blocks:
        match block:
            case Heading(text):
                document.add_heading(printable(text), 1)
            case Paragraph(line, is_note):
                write_line(document.add_paragraph(style="Note" if is_note else None), line)
            case Entry():
                write_entry(document, block)
    document.save(file := io.BytesIO())
    return file.getvalue()
