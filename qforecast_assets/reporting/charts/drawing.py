"""Vega-Lite charts in one style, rendered with no browser and no network."""

import base64
import struct
import zlib

import altair as alt
import polars as pl
import vl_convert

INK, ACCENT, MUTED = "#1f2933", "#1d5fa8", "#8793a1"
WIDTH = 330


def styled(chart: alt.LayerChart | alt.Chart) -> dict[str, object]:
    return (
        chart.configure(font="Liberation Sans, Helvetica, Arial, sans-serif", background="white")
        .configure_view(stroke=None)
        .configure_axis(
            labelFontSize=12, titleFontSize=12, titleFontWeight="normal", gridColor="#eef1f4", labelLimit=230
        )
        .configure_legend(orient="bottom", title=None, labelFontSize=12, columns=3)
        .to_dict(validate=False)
    )


def as_svg(chart: alt.LayerChart | alt.Chart) -> str:
    return vl_convert.vegalite_to_svg(styled(chart), allowed_base_urls=[])


def as_png(chart: alt.LayerChart | alt.Chart, scale: float) -> bytes:
    return recompressed(vl_convert.vegalite_to_png(styled(chart), scale=scale, allowed_base_urls=[]))


def recompressed(png: bytes) -> bytes:
    """The same pixels in about a fifth of the bytes, since the renderer compresses for speed."""
    start = png.index(b"IDAT") - 4
    position, pixels = start, b""
    while png[position + 4 : position + 8] == b"IDAT":
        (length,) = struct.unpack_from(">I", png, position)
        pixels += png[position + 8 : position + 8 + length]
        position += length + 12
    chunk = b"IDAT" + zlib.compress(zlib.decompress(pixels))
    return (
        png[:start] + struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[position:]
    )


def as_pdf(chart: alt.LayerChart | alt.Chart) -> bytes:
    return vl_convert.vegalite_to_pdf(styled(chart), allowed_base_urls=[])


def as_markdown(chart: alt.LayerChart | alt.Chart) -> str:
    return f"![chart](data:image/png;base64,{base64.b64encode(as_png(chart, 1.5)).decode()})"


def data(rows: pl.DataFrame) -> alt.Chart:
    return alt.Chart({"values": rows.to_dicts()})
