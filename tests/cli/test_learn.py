import csv
import json

import numpy as np
import pytest

import apstudio as ap
from tests.networks.learning.samples import bars, parcels


def write(path, rows, **options):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **options).writerows(rows)
    return path


@pytest.fixture
def table(tmp_path):
    return write(tmp_path / "parcels.csv", [parcels().columns, *parcels().rows])


def test_learn_predict_and_sweep(cli, table, tmp_path):
    model = tmp_path / "model.aps"
    done = cli("learn", table, "--target", "price", "--ignore", "noise", "-o", model, "--json")
    report = json.loads(done.out)
    assert "left out: parcel." in done.err
    assert (report["rows"], report["classes"]) == (240, ["cheap", "dear", "fair"])
    assert report["accuracy"] == np.trace(report["confusion"]) / 240 > 0.9
    assert report["baseline"] == np.sum(report["confusion"], axis=1).max() / 240

    rows = [
        ("note", "route", "weight, kg"),
        ("=1+1", "air", "7,5"),
        ("NA", "дорога", "-0,5"),
        ("007", "sea", "8"),
    ]
    new = write(tmp_path / "new.csv", rows, delimiter=";")
    for name in ("answers.csv", "answers.xlsx"):
        assert cli("predict", model, new, "-o", tmp_path / name).status == 0
        answers = ap.read_table(tmp_path / name, missing=False)
        assert answers.columns == (*rows[0], "predicted")
        assert [(row[0].lstrip("'"), row[-1]) for row in answers.rows] == [
            ("=1+1", "dear"),
            ("NA", "cheap"),
            ("007", "fair"),
        ]
    assert "'=1+1" in cli("predict", model, new).out
    assert "replace an input" in cli("predict", model, new, "-o", new).err
    lacking = write(tmp_path / "lacking.csv", [("rout", "weight, kg"), ("air", 1)])
    assert (
        "no column “route”. The columns are rout, weight, kg. Did you" in cli("predict", model, lacking).err
    )

    swept = cli(
        "sweep", model, "evaluate", "--table", f"data={table}", "--set", "Class.margin=0,1000", "--workers", 1
    )
    automatic, wide = (float(row["accuracy"]) for row in csv.DictReader(swept.out.splitlines()))
    assert automatic == report["accuracy"] != wide


@pytest.mark.parametrize("colour", [False, True])
def test_a_sweep_takes_pictures(cli, tmp_path, colour):
    (pictures, labels), path, model = bars(), tmp_path / "bars.npz", tmp_path / "bars.aps"
    np.savez(path, X=np.stack([pictures[:, 3:]] * 3, axis=3) if colour else pictures[:, 3:], y=labels)
    report = json.loads(cli("learn", path, "--set", "neurons=512", "-o", model, "--json").out)
    words = "--table", f"data={path}", "--set", "Picture.points=4,16", "--workers", 1
    usual, many = csv.DictReader(cli("sweep", model, "evaluate", *words).out.splitlines())
    assert float(usual["accuracy"]) == report["accuracy"] > float(many["accuracy"])


def test_learning_replaces_a_classifier_but_no_other_project(cli, table, tmp_path):
    design, model = tmp_path / "design.aps", tmp_path / "model.aps"
    ap.save(ap.Project(title="Mine"), design)
    assert "has no classifier" in cli("learn", table, "--target", "price", "-o", design).err
    assert ap.load(design).title == "Mine"
    for seed in (1, 2):
        assert cli("learn", table, "--target", "price", "--seed", seed, "-o", model).status == 0
    assert ap.load(model).seed == 2


def test_a_test_file_and_pictures(cli, table, tmp_path):
    test = write(tmp_path / "test.csv", [row[::-1] for row in (parcels().columns, *parcels(30, 1).rows)])
    assert "held-out examples: 30." in cli("learn", table, "--target", "price", "--test", test).out
    (pictures, labels), path = bars(), tmp_path / "bars.npz"
    np.savez(path, x_train=pictures[9:], y_train=labels[9:], x_test=pictures[:9], y_test=labels[:9])
    done = cli("learn", path, "--test", path, "--set", "neurons=4096", "-o", tmp_path / "bars.aps", "--json")
    assert json.loads(done.out)["rows"] == 9
    assert cli("predict", tmp_path / "bars.aps", path).out.split()[:3] == [
        "name,predicted",
        "1,lying",
        "2,standing",
    ]
    assert "takes pictures, not rows" in cli("predict", tmp_path / "bars.aps", table).err


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("a,b\n1,x\n2,y\n", [], "Name the column to predict with --target. The columns are a, b."),
        ("a,kind\n1,x\n2,y\n", ["--target", "knid"], "Did you mean “kind”?"),
        ("a,b\n1,x\n2,y\n", ["--target", "b", "--ignore", "c"], "There is no column “c”"),
        ("a,b\n1,x\n2,y\n", ["--target", "b", "--ignore", "a"], "No column is left"),
        ("a,b\n1,x\n2,x\n", ["--target", "b"], "only one class, “x”"),
        ("a,b\n1,\n2,\n", ["--target", "b"], "no examples with a class"),
        ("a,b\n", ["--target", "b"], "The table has no rows."),
        ("", ["--target", "b"], "empty"),
        ("a,b\n" + "".join(f"{n % 5},{n}.5\n" for n in range(50)), ["--target", "b"], "holds measurements"),
        ("a,b\n1,x\n2,y\n", ["--target", "b", "--set", "margn=1"], "Did you mean “margin”?"),
        ("a,b\n1,x\n2,y\n", ["--target", "b", "--folds", "1"], "from 2 to 100"),
    ],
    ids=range(11),
)
def test_bad_input_is_named(cli, tmp_path, text, words, message):
    (tmp_path / "a.csv").write_text(text)
    done = cli("learn", tmp_path / "a.csv", *words)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize(
    ("known", "cells", "flags", "read", "note"),
    [
        ((300, 1800), ["1.950"], (), ["1950"], "read as 1950."),
        ((300, 1800), ["1,950", "400"], (), ["1950", "400"], "read as 1950."),
        ((0, 1800), ["1.650"], (), ["1650"], "read as 1650."),
        ((0.5, 1800), ["1.650"], (), ["1.650"], "read as 1.65."),
        ((300, 1800), ["1.950"], ("--decimal", "."), ["1.950"], "Outside the training range"),
        ((300, 1800), ["1.950", "400.5"], (), ["1.950", "400.5"], ""),
        ((10.125, 900.5), ["1.950", "20"], (), ["1.950", "20"], ""),
        ((18, 90), ["17.500", "20"], (), ["17.500", "20"], ""),
    ],
)
def test_the_training_range_tells_thousands_from_a_fraction(cli, tmp_path, known, cells, flags, read, note):
    rows = [("price", "size"), *[(known[0], "small"), (known[1], "large")] * 8]
    cli("learn", write(tmp_path / "old.csv", rows), "--target", "size", "-o", tmp_path / "model.aps")
    new = write(tmp_path / "new.csv", [("price", "shop"), *((cell, "a") for cell in cells)])
    done = cli("predict", tmp_path / "model.aps", new, *flags)
    answers = list(csv.DictReader(done.out.splitlines()))
    assert [row["price"] for row in answers] == read
    assert answers[0]["predicted"] == ("large" if read[0].isdecimal() else "small")
    assert note in done.err if note else not done.err
