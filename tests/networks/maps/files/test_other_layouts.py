import pytest

import apstudio as ap
from apstudio.networks.maps.files import import_pasted

FARM = {("Rain", "Crops", 0.5), ("Crops", "Price", -1)}
HEADER, ROWS = ",Rain,Crops,Price\n", ["Rain,0,0.5,0\n", "Crops,0,0,-1\n", "Price,0,0,0\n"]
MATRIX = HEADER + "".join(ROWS)


def read(text):
    return {chart.name: set(chart.named_links()) for chart in import_pasted(text).maps}


@pytest.mark.parametrize(
    "text",
    [
        "From,To,Type,Strength\nRain,Crops,same,0.5\nCrops,Price,opposite,1",
        "Source,Relationship,Target,Weight\nRain,increases,Crops,0.5\nCrops,decreases,Price,1",
        "Source,Target,Direction,Weight\nRain,Crops,positive,0.5\nCrops,Price,negative,1",
        "Source,Target,Weight,Reference\nRain,Crops,0.5,-\nCrops,Price,-1,-",
        "Откуда;Куда;Вес\nRain;Crops;умеренно усиливает\nCrops;Price;очень сильно ослабляет",
        "Vertex 1,Vertex 2,Edge Weight\nRain,Crops,0.5\nCrops,Price,-1",
        "Rain\t0.5\tCrops\nCrops\t-1\tPrice",
        "To \\ From,Rain,Crops,Price\nRain,0,0,0\nCrops,0.5,0,0\nPrice,0,-1,0",
        "From / To" + MATRIX,
        MATRIX + "Начальное значение,1,0,0",
        MATRIX + ",,,\nRain,in millimetres,,\nCrops,in tonnes,,",
    ],
)
def test_signs_and_directions_are_kept(text):
    assert list(read(text).values()) == [FARM]


@pytest.mark.parametrize(
    "text",
    [
        f"Expert 1,,,\n{MATRIX},,,\nExpert 2,,,\n,Sun,Rain,\nSun,0,-1,\nRain,0,0,",
        "From,To,Expert 1,Expert 2\nRain,Crops,0.5,\nCrops,Price,-1,\nSun,Rain,,-1",
    ],
)
def test_several_experts_on_one_sheet(text):
    assert read(text) == {"Expert 1": FARM, "Expert 2": {("Sun", "Rain", -1)}}


def test_the_type_of_a_link_may_be_a_minus_or_undirected():
    assert list(read("From,To,Type,Weight\nA,B,-,2").values()) == [{("A", "B", -2)}]
    both = "Source,Target,Type,Weight\nA,B,Undirected,2\nB,C,Directed,1"
    assert list(read(both).values()) == [{("A", "B", 2), ("B", "A", 2), ("B", "C", 1)}]


def test_a_repeated_header_does_not_cut_one_matrix_in_two():
    text = ",A,B,C,D\nA,0,1,0,0\nB,0,0,1,0\n,,,,\n,A,B,C,D\nC,0,0,0,1\nD,1,0,0,0"
    assert list(map(len, read(text).values())) == [4]


@pytest.mark.parametrize(
    ("header", "cause", "effect"),
    [
        (",Well.being,Yield..t.ha.", "Well-being", "Yield (t/ha)"),
        (",Учёба,Доход", "Учеба", "Доход"),
        (",C1,C2", "\N{CYRILLIC CAPITAL LETTER ES}1", "\N{CYRILLIC CAPITAL LETTER ES}2"),
    ],
)
def test_a_header_spelled_a_little_unlike_its_rows(header, cause, effect):
    assert list(read(f"{header}\n{effect},0,0\n{cause},0,0.5").values()) == [{(cause, effect, 0.5)}]


def test_comments_above_a_matrix_divided_by_spaces():
    found = import_pasted("# from the survey\n0 0.5\n-1 0")
    assert found.maps[0].weights.tolist() == [[0, 0.5], [-1, 0]]
    assert "from the survey" in found.notes[0]


def test_a_column_of_signs_with_a_slip_is_an_error():
    with pytest.raises(ap.Error, match="negtive"):
        read("From,To,Type,Weight\nA,B,positive,1\nB,C,negative,1\nC,A,negtive,1")
