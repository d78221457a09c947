import pytest

import apstudio as ap
from apstudio.networks.maps.files.series import read_series


def levels(tmp_path, header, times):
    cells = times.split("|" if "|" in times else None)
    rows = [f"{time};{number}" for number, time in enumerate(cells, 1)]
    (path := tmp_path / "series.csv").write_text("\n".join([f"{header};A", *rows]), "utf-8")
    return read_series(path).runs[0].ravel().tolist()


@pytest.mark.parametrize(
    ("header", "times", "expected"),
    [
        ("Месяц", "11.2020 12.2020 01.2021 2.2021", [1, 2, 3, 4]),
        ("Когда", "01.2021 12.2020 11.2020", [3, 2, 1]),
        ("Дата", "1.02.2021 31.01.2021 15.12.2020", [3, 2, 1]),
        ("Month", "2021-01 2020-11 2020-12", [2, 3, 1]),
        ("Month", "3 2 1", [3, 2, 1]),
        ("Time", "2.0125 1.2500 1.5000", [2, 3, 1]),
        ("Month", "Feb 2021|Jan 2021|December 2020", [3, 2, 1]),
        ("Month", "Jan-21 Nov-20 Dec-20", [2, 3, 1]),
        ("Месяц", "фев.21 янв.21 дек.20", [3, 2, 1]),
        ("Период", "янв. 2021|Март 2020 г.|сент. 2020", [2, 3, 1]),
        ("Дата замера", "2 мая 2021|12 марта 2020 г.|1 мая 2021", [2, 3, 1]),
        ("", "12 March 2020|Mar 2nd, 2020|05-Mar-20", [2, 3, 1]),
        ("Date", "1/1/21 12/1/20 11/1/20", [3, 2, 1]),
        ("Date", "2021-01-31 12:00:00|2021-01-31 09:30:00|2021-02-01 00:00:00", [2, 1, 3]),
        ("Date", "20210201 20210131 20210130", [3, 2, 1]),
        ("Дата", "30.01 31.01 01.02", [1, 2, 3]),
        ("Quarter", "Q1 2021|Q4 2020|Q3 2020", [3, 2, 1]),
        ("Year", "2021/22 2020/21 2019/20", [3, 2, 1]),
        ("Year", "2013-14 2012-13 2011-12 2010-11 2009-10", [5, 4, 3, 2, 1]),
        ("Month", "Mar Feb Jan", [3, 2, 1]),
        ("Month", "Nov Dec Jan", [1, 2, 3]),
        ("Год;Месяц", "2021;январь 2020;декабрь ;ноябрь", [3, 2, 1]),
        ("№;Date", "1;2021-03-01 2;2021-02-01 3;2021-01-01", [3, 2, 1]),
        (";Year", "7;2021 4;2020 2;2019", [3, 2, 1]),
        ("Time", "Before 1 2 After", [1, 2, 3, 4]),
        ("Date", "30. März 2020|1. April 2020|2. April 2020", [1, 2, 3]),
    ],
)
def test_rows_are_ordered_by_their_time(tmp_path, header, times, expected):
    assert levels(tmp_path, header, times) == expected


@pytest.mark.parametrize(
    ("header", "times"), [("Month", "11 12 1 2"), ("День", "30 31 1"), ("Month", "2 1 12 11")]
)
def test_months_or_days_that_start_again_are_not_sorted(tmp_path, header, times):
    with pytest.raises(ap.FileError, match=f"“{header}” starts again"):
        levels(tmp_path, header, times)


@pytest.mark.parametrize(
    ("header", "times", "message"),
    [
        ("Date", "01/02/2021 02/01/2021 03/01/2021", "day or the month"),
        ("Date", "Jan-30 Jan-31 Feb-01", "a day or a year"),
        ("Month", "Mar 2021|Fbe 2021|Jan 2021", "“Fbe 2021” in “Month” is not a time"),
        ("Year;Quarter", "2021;I 2020;IV 2020;III", "“I” in “Quarter” is not a time"),
    ],
)
def test_rows_whose_order_is_in_doubt_are_refused(tmp_path, header, times, message):
    with pytest.raises(ap.FileError, match=message):
        levels(tmp_path, header, times)
