import pytest

from vbias.studies.judge.published import PRINTED, TABLE


@pytest.mark.parametrize("arm", ["clean", "leaked"])
def test_the_published_rates_follow_from_the_published_counts(arm):
    rate = 100 * PRINTED[f"agreed-{arm}"] / PRINTED["scored"]
    assert round(rate, 1) == PRINTED[f"agreement-{arm}"]


def test_each_number_stands_once_and_says_where_it_is_printed():
    assert TABLE.index.is_unique
    assert TABLE[["printed", "source"]].notna().all(axis=None)
