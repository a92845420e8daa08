import zlib

import polars as pl
import pytest
import vl_convert

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.reporting.charts.drawing import as_png, styled
from qforecast_assets.reporting.charts.saving import Figure, save_figures
from qforecast_assets.reporting.charts.skill import forest

ROWS = pl.DataFrame({"label": ["=1+1 <b>"], "value": [0.7], "low": [0.6], "high": [0.8]})
FIGURE = Figure("skill", forest(ROWS, "label", "AUC"), ROWS)


def test_a_figure_is_saved_with_its_data_and_may_be_saved_again(tmp_path):
    save_figures([FIGURE], tmp_path / "figures")
    pdf, svg, png, csv = (path.read_bytes() for path in save_figures([FIGURE], tmp_path / "figures"))
    assert pdf.startswith(b"%PDF") and png.startswith(b"\x89PNG") and b"=1+1 &lt;b&gt;" in svg
    assert csv == b"label,value,low,high\n'=1+1 <b>,0.7,0.6,0.8\n"


def test_a_picture_is_made_smaller_and_keeps_its_pixels():
    drawn, saved = vl_convert.vegalite_to_png(styled(FIGURE.chart), scale=2), as_png(FIGURE.chart, 2)
    before, after = (zlib.decompressobj().decompress(png.partition(b"IDAT")[2]) for png in (drawn, saved))
    assert before == after and len(saved) < len(drawn) / 2 and saved[-12:] == drawn[-12:]


def test_a_file_of_the_users_is_not_replaced(tmp_path):
    (tmp_path / "skill.csv").write_text("mine")
    with pytest.raises(QforecastError, match=r"skill\.csv is not qforecast's"):
        save_figures([FIGURE], tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
