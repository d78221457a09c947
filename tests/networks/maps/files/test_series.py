import pytest

import apstudio as ap
from apstudio.networks.maps.files.series import read_series


def levels(tmp_path, header, times):
    rows = [f"{time};{number}" for number, time in enumerate(times.split(), 1)]
    (path := tmp_path / "series.csv").write_text("\n".join([f"{header};A", *rows]), "utf-8")
    return read_series(path).runs[0].ravel().tolist()


@pytest.mark.parametrize(
    ("header", "times", "expected"),
    [
        ("Месяц", "11.2020 12.2020 01.2021 2.2021", [1, 2, 3, 4]),
        ("Дата", "1.02.2021 31.01.2021 15.12.2020", [3, 2, 1]),
        ("Month", "2021-01 2020-11 2020-12", [2, 3, 1]),
        ("Month", "3 2 1", [3, 2, 1]),
        ("Time", "2.0125 1.2500 1.5000", [2, 3, 1]),
    ],
)
def test_rows_are_ordered_by_their_time(tmp_path, header, times, expected):
    assert levels(tmp_path, header, times) == expected


@pytest.mark.parametrize(("header", "times"), [("Month", "11 12 1 2"), ("День", "30 31 1")])
def test_months_or_days_that_start_again_are_not_sorted(tmp_path, header, times):
    with pytest.raises(ap.FileError, match=f"“{header}” starts again"):
        levels(tmp_path, header, times)
