"""Held-out results and the explanation of answers."""

from dataclasses import replace

import numpy as np
import pytest

import apstudio as ap
from apstudio.networks.learning import data, table_columns
from apstudio.networks.learning.evaluation import evaluate, find_originals
from apstudio.networks.learning.training import train
from tests.networks.learning.samples import bars, parcels, structure


def test_results_agree_with_scikit_learns_metrics():
    metrics = pytest.importorskip("sklearn.metrics")
    shares = []
    result = evaluate(*structure(parcels()), progress=shares.append)
    assert result.accuracy > 0.9 > 0.6 > result.baseline == np.bincount(result.truth).max() / 240
    assert (result.confusion == metrics.confusion_matrix(result.truth, result.predicted)).all()
    assert result.precision == pytest.approx(
        metrics.precision_score(result.truth, result.predicted, average=None)
    )
    assert result.recall == pytest.approx(metrics.recall_score(result.truth, result.predicted, average=None))
    assert result.errors_by_pass[-1] == pytest.approx(1 - result.accuracy)
    assert len(result.rows_in(1, 1)) == result.confusion[1, 1]
    assert np.ptp(np.bincount(result.folds[result.truth == 1])) <= 1
    assert shares == sorted(shares)
    assert 0.9 < shares[-1] <= 1


def test_shuffled_classes_score_no_better_than_chance():
    project, dataset = structure(parcels(600))
    labels = np.random.default_rng(1).permutation(np.arange(600) % 3)
    assert evaluate(project, replace(dataset, labels=labels)).accuracy < 1 / 3 + 0.05


def test_test_rows_do_not_affect_the_model_and_may_bring_a_new_class():
    project, dataset = structure(parcels())
    table = parcels(40, seed=5).with_cells(0, 1, [["1000", "tube", "0", "free"]])
    result = evaluate(project, dataset, test=table_columns.table_dataset(table, "price"))
    alone = train(project, dataset)
    assert (result.model_for(0).predict(dataset.inputs).sums == alone.predict(dataset.inputs).sums).all()
    assert (result.classes[-1], result.recall[-1], result.confusion.sum()) == ("free", 0, 40)


def test_the_users_wiring_is_what_is_measured():
    project, dataset = structure(parcels())
    project.link("Code", "Class", effect="inhibit")
    result = evaluate(project, dataset)
    assert result.accuracy <= result.baseline
    project.remove("Code")
    with pytest.raises(ap.ModelError, match="No row coder or picture coder leads to “Class”"):
        evaluate(project, dataset)


def test_progress_can_cancel():
    def cancel(done):
        if done > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        evaluate(*structure(parcels()), progress=cancel)


def test_the_cells_that_decide_the_class_speak_for_it():
    model = train(*structure(parcels()))
    row = table_columns.record_rows([{"weight, kg": 6, "route": "air", "noise": 0.1}], model.columns)
    evidence = model.explain(row, 0)
    weights = {cell.column: cell.weight for cell in evidence.cells}
    assert (evidence.answer, evidence.runner_up, evidence.cells[0][:2]) == ("dear", "fair", ("route", "air"))
    assert weights["route"] > 4 * abs(weights["noise"])


def test_columns_that_repeat_each_other_share_the_lead():
    sign = np.arange(200) % 2 * 2 - 1
    rows = sign[:, None] + np.random.default_rng(1).normal(0, 0.3, (200, 6))
    model = ap.Classifier(neurons=4096).fit(rows, sign)
    evidence = model.explain(np.ones((1, 6)))
    assert min(cell.weight for cell in evidence.cells) > 0.05
    assert abs(evidence.remainder) < 0.25 < evidence.lead
    assert model.explain(np.full((1, 6), np.nan)).cells == ()


def test_the_heat_of_a_picture_lies_on_its_bar():
    model = ap.Classifier(neurons=4096).fit(*bars(150))
    pictures, labels = bars(30, seed=1)
    assert model.score(pictures, labels) > 0.9
    heat, bar = model.explain(pictures).heat, pictures[0] == 250
    assert heat[bar].mean() > 3 * abs(heat[~bar]).mean()


def test_copies_of_a_row_do_not_leak_into_its_test():
    project, dataset = structure(parcels(120))
    noise = replace(dataset, labels=np.random.default_rng(1).permutation(np.arange(120) % 3))
    result = evaluate(project, noise.take(np.tile(np.arange(120), 3)))
    assert (result.folds.reshape(3, -1) == result.folds[:120]).all()
    assert result.accuracy < 0.45


def test_repeated_pictures_are_copies_but_rows_that_agree_by_chance_are_not():
    pictures, labels = bars(30)
    twice = data.Dataset.labelled(data.Pictures(pictures), labels).take(np.arange(60) % 30)
    assert find_originals(twice).tolist() == [*range(30)] * 2
    answers = np.random.default_rng(1).integers(0, 2, (200, 6))
    survey = data.Dataset.labelled(table_columns.array_inputs(answers), answers[:, 0])
    assert find_originals(survey).tolist() == [*range(200)]
