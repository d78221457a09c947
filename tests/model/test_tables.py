import pytest

from apstudio.errors import ActionError
from apstudio.model.tables import Table


def column(*cells):
    return Table(("name", "c"), tuple((f"r{index}", cell) for index, cell in enumerate(cells)))


def features(*cells):
    return [found for _name, found in column(*cells).objects()]


def values(*cells):
    return [record["c"] for record in column(*cells).records()]


def test_objects_keep_every_row_and_the_order_of_columns():
    rows = (("frog", "4", "no", ""), ("frog", "4", "yes", "green"))
    assert Table(("animal", "legs", "venom", "colour"), rows).objects() == [
        ("frog", ["legs=4"]),
        ("frog", ["legs=4", "venom", "colour=green"]),
    ]


@pytest.mark.parametrize(
    "pair", ["1/0", "TRUE/False", "Yes/no", "y/N", "+/-", "+/−", "X/", "х/", "Да/НЕТ", "1.0/0.0", "yes/0"]
)
def test_a_yes_no_column_gives_its_header_where_yes(pair):
    assert features(*pair.split("/"), "") == [["c"], [], []]


def test_one_other_value_makes_it_a_column_of_values():
    assert features("0", "1", "2") == [["c=0"], ["c=1"], ["c=2"]]
    assert features("x", "y") == [["c=x"], ["c=y"]]


def test_spellings_of_one_value_give_one_feature():
    assert features("Red", "red", "red") == [["c=red"]] * 3
    assert features("4", "4.0", "4,5") == [["c=4"], ["c=4"], ["c=4.5"]]
    assert features("Aa", "aa") == [["c=Aa"], ["c=aa"]]


def test_a_row_without_a_name_is_named_in_the_error():
    with pytest.raises(ActionError, match="Row 2 "):
        Table(("name", "c"), (("cat", "1"), ("", "1"))).objects()


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (("4", "-2", ""), [4, -2, None]),
        (("0.5", "1e3", "−.25", "1.250"), [0.5, 1000.0, -0.25, 1.25]),
        (("0,5", "1,250"), [0.5, 1.25]),
        (("1 250,5", "1.250,5", "1,250.5", "1,000,000"), [1250.5, 1250.5, 1250.5, 1000000]),
    ],
)
def test_records_give_numbers_for_a_column_of_numbers(cells, numbers):
    assert repr(values(*cells)) == repr(numbers)


@pytest.mark.parametrize(
    "cells", [("4", "many"), ("007", "12"), ("1,250", "3"), ("1.250", "0,5"), ("nan", "inf"), ("yes", "")]
)
def test_records_leave_as_text_what_is_not_surely_a_number(cells):
    assert values(*cells) == list(cells)


def test_a_table_may_have_no_rows():
    assert column().objects() == column().records() == []
