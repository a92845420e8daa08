import polars as pl
import pytest

from qforecast_assets.forecasting.questions.screening import is_defused, names_year_after, stands_alone
from qforecast_assets.study.field import load_field, locate_field


@pytest.mark.parametrize(
    ("sentence", "usable"),
    [
        ("However, the braking index of PSR J1734-3333 challenges the current theory of pulsars.", True),
        ("We find that neutron star radii are in tension with nuclear theory.", True),
        ("This is inconsistent with the braking of pulsars.", False),
        ("Our braking index is inconsistent with other pulsars.", False),
        ("The braking index of pulsars is not inconsistent with theory.", False),
        ("We discuss the puzzling braking index of pulsars.", False),
        ("Many specifics remain elusive.", False),
        ("Neutron star radii are in tension with Planck 2013 data.", False),
    ],
)
def test_only_sentences_that_read_on_their_own_become_questions(sentence, usable):
    frame = pl.DataFrame({"title": ["The braking index of pulsars and neutron stars"], "sentence": [sentence]})
    screen = stands_alone(load_field(locate_field("astro-ph"))) & ~is_defused() & ~names_year_after(2012)
    assert frame.select(screen).item() == usable
