"""The public files of every kind that is imported, and how each must be read."""

import json

# These may be refused, with a message that holds these words.
REFUSALS = {
    "causal_loop.mdl": "Vensim",
    "context.cxt": "Burmeister",
    "experts.json": "Mental Modeler",
    "loopy.loopy": "Loopy",
    "short_header.csv": "wider than the header",
    "sign_column_of_numbers.csv": "“weight”, “edge_value”",
    "triangular_weights.csv": "fuzzy",
}


def collected_files(public_data):
    """Yield each file with what its folder's expected.json says of it."""
    for folder in (public_data / "imports", public_data / "tables" / "uci"):
        expected = json.loads((folder / "expected.json").read_text("utf-8"))
        assert {path.name for path in folder.iterdir()} == {*expected, "expected.json"}
        for name, facts in expected.items():
            assert name not in REFUSALS or "or_else" in facts
            yield folder / name, facts


def check_table(table, expected):
    if "missing_cells" in expected:
        found = {
            "rows": len(table.rows),
            "columns": len(table.columns),
            "missing_cells": sum(row.count("") for row in table.rows),
            "classes": len({row[table.columns.index(expected["target"])] for row in table.rows}),
        }
    else:
        found = json.loads(json.dumps({"objects": table.objects(), **vars(table)}))
    shared = found.keys() & expected.keys()
    assert shared
    assert {key: found[key] for key in shared} == {key: expected[key] for key in shared}


def check_maps(maps, expected):
    """`maps` has the concepts and the links of each map."""
    (concepts, links), *others = maps
    assert len(others) + 1 == expected.get("maps", 1)
    assert list(concepts) == expected["concepts"]
    assert sorted(map(list, links)) == sorted(expected["links"])
