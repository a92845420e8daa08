from datetime import date

import polars as pl

from qforecast_assets.forecasting.questions.abbreviations import Synonyms, searched_words
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.literature.queries.words import words_of

DAY = date(2015, 1, 1)


def synonyms_of(*abstracts, later=()):
    days = [DAY] * len(abstracts) + [date(2020, 1, 1)] * len(later)
    papers = pl.DataFrame({"title": "", "abstract": [*abstracts, *later], "published": days, "published_from": days})
    return Synonyms.of(Searchable.of(papers).between(date(2010, 1, 1), DAY))


def test_a_name_and_its_abbreviation_are_forms_of_each_other():
    names = synonyms_of(
        "We time fast radio bursts (FRBs).", "A fast radio burst (FRB) repeats.", "Few FRB hosts exist."
    )
    assert names.forms("fast radio bursts") == ("fast radio bursts", "FRB")
    assert names.forms("fast radio burst hosts") == ("fast radio burst hosts", "FRB hosts")
    assert names.key("FRBs") == names.key("Fast radio burst")


def test_an_abbreviation_with_two_meanings_or_that_is_a_word_is_no_alternative():
    names = synonyms_of(
        *["On machine learning (ML).", "On maximum likelihood (ML)."] * 2,
        *["On a controller area network (CAN)."] * 2,
        *["We can count."] * 20,
    )
    assert names.long_forms == {}


def test_only_spellings_of_the_past_are_forms():
    names = synonyms_of("Reionisation ends.", "A pretrained model.", later=["Reionization starts.", "Tumours grow."])
    assert names.forms("reionization") == ("reionization", "reionisation")
    assert names.forms("reionisation") == ("reionisation",)
    assert names.forms("pre-trained models") == ("pre-trained models", "pretrained models")
    assert names.forms("tumor") == ("tumor",)


def test_one_phrase_is_split_as_a_search_splits_it():
    phrases = ["Galaxies' masses", 'Schr\\"odinger boxes', "Gödel-like gas", "H_0 {\\it tensions}", ""]
    split = pl.select(words_of(pl.lit(pl.Series(phrases)))).to_series().to_list()
    assert [list(searched_words(phrase)) for phrase in phrases] == split
