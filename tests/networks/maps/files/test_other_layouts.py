import numpy as np
import pytest

import apstudio as ap
from apstudio.networks.maps.files import import_pasted

FARM = {("Rain", "Crops", 0.5), ("Crops", "Price", -1)}
HEADER, ROWS = ",Rain,Crops,Price\n", ["Rain,0,0.5,0\n", "Crops,0,0,-1\n", "Price,0,0,0\n"]
MATRIX = HEADER + "".join(ROWS)
NAMES, NUMBERS = ["Rain", "Crops", "Price", "Sun", "Tax"], list("12345")
CODES = [f"V{number}" for number in NUMBERS]


def read(text):
    return {
        cognitive_map.name: set(cognitive_map.named_links()) for cognitive_map in import_pasted(text).maps
    }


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
        "Concept,Influenced by,Weight\nCrops,Rain,0.5\nPrice,Crops,-1",
        "Concept,Cause,Weight\nCrops,Rain,0.5\nPrice,Crops,-1",
        "Dependent,Independent,Beta\nCrops,Rain,0.5\nPrice,Crops,-1",
        "Фактор;Зависит от;Вес\nCrops;Rain;0,5\nPrice;Crops;-1",
        '"","Var1","Var2","value"\n"1","Rain","Crops",0.5\n"2","Crops","Price",-1',
        "№;Фактор;1;2;3;Сумма\n1;Rain;;0,5;;0,5\n2;Crops;;;-1;-1\n3;Price;;;;0\n;Итого;0;0,5;-1;",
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


@pytest.mark.parametrize("nothing", ["0", "NA"])
@pytest.mark.parametrize("separator", [",", ";", " "])
@pytest.mark.parametrize(
    ("across", "down"),
    [(NAMES, NAMES), (NAMES, NUMBERS), (NAMES, None), (None, NAMES), (None, None), (CODES, NUMBERS)],
)
def test_a_matrix_as_r_writes_it(across, down, separator, nothing):
    rng = np.random.default_rng(1)
    for size in [2, 3, 4, 5] * 15:
        weights = rng.choice([0, 0, 0, 0.25, 0.5, 1, -1], (size, size))
        mark = "," if separator == ";" else "."
        rows = [[f"{each:g}".replace(".", mark) if each else nothing for each in row] for row in weights]
        if down:
            rows = [[f'"{label}"', *row] for label, row in zip(down, rows, strict=False)]
        if across:
            corner = [""] if down and separator != " " else []
            rows.insert(0, [f'"{label}"' for label in corner + across[:size]])
        text = "\n".join(map(separator.join, rows))
        assert import_pasted(text).maps[0].weights.tolist() == weights.tolist(), text


@pytest.mark.parametrize(
    "text", [MATRIX.replace(",0,", ",NA,"), "from,to,weight\nRain,Crops,0.5\nCrops,Price,-1\nRain,Price,NA"]
)
def test_missing_weights_are_no_links_and_are_noted(text):
    found = import_pasted(text)
    assert set(found.maps[0].named_links()) == FARM
    assert found.notes == ["Cells that hold “NA” were read as empty."]


def test_a_concept_may_be_called_na():
    assert list(read(",NA,K\nNA,NA,1\nK,-1,0").values()) == [{("NA", "K", 1), ("K", "NA", -1)}]


def test_a_zero_is_a_corner_only_at_the_start_of_its_row():
    assert read("0,1,2,3\n1,0,2,0\n2,0,0,0\n3,0,0,0") == {"Pasted map": {("1", "2", 2)}}
    (cognitive_map,) = import_pasted("0,-1,0,0,1\n-1,2,0,0,0\n0,1,1,0,1\n1,0,0,1,1\n0,-1,1,1,1").maps
    assert len(cognitive_map.concepts) == 5


@pytest.mark.parametrize("text", ["1,2,1\n2,3,-1\n3,1,1", "A,B,C\n1,2,1\n0,3,-1\n3,1,1", "1,2\n2,3"])
def test_a_small_square_of_whole_numbers_is_not_guessed_at(text):
    with pytest.raises(ap.Error, match="a matrix or a list"):
        read(text)


@pytest.mark.parametrize(
    ("cause", "effect"),
    [
        ("Что влияет", "На что влияет"),
        ("Кто влияет?", "На кого влияет?"),
        ("Фактор", "На что влияет"),
        ("От чего зависит", "Что зависит"),
        ("Причины", "Следствия"),
        ("Независимая переменная", "Зависимая переменная"),
        ("Driven by", "Factor"),
        ("influenced_by", "factor"),
        ("Regulator", "Target"),
        ("Input", "Output"),
    ],
)
def test_headers_show_the_direction_in_either_order(cause, effect):
    assert list(read(f"{cause};{effect};Вес\nRain;Crops;0,5\nCrops;Price;-1").values()) == [FARM]
    assert list(read(f"{effect};{cause};Вес\nCrops;Rain;0,5\nPrice;Crops;-1").values()) == [FARM]


@pytest.mark.parametrize("header", ["Event,Followed by", "Resource,Used by", "Цель,Результат"])
def test_other_headers_leave_the_causes_first(header):
    assert list(read(f"{header},Weight\nRain,Crops,0.5\nCrops,Price,-1").values()) == [FARM]
