import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import apstudio as ap
from tests.networks.learning.samples import bars, parcels


@pytest.mark.filterwarnings("ignore:Estimator Classifier does not inherit")
def test_it_passes_scikit_learns_checks():
    results = check_estimator(ap.Classifier(neurons=2048), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


def test_it_works_in_a_pipeline_and_a_search():
    points = np.random.default_rng(0).normal(size=(200, 2))
    inside = np.hypot(*points.T) < 1.1
    pipeline = make_pipeline(StandardScaler(), ap.Classifier(neurons=4096, margin=2))
    search = GridSearchCV(pipeline, {"classifier__spans": [0.001, 2]}, cv=3, scoring="roc_auc").fit(
        points, inside
    )
    assert (search.best_params_, search.best_score_ > 0.95) == ({"classifier__spans": 2}, True)
    assert cross_val_score(ap.Classifier(neurons=4096), *bars(), cv=2).mean() > 0.9


def test_frames_and_dicts_are_matched_by_name_and_the_saved_structure_answers_alike(tmp_path):
    frame = pd.DataFrame(parcels().records()).convert_dtypes().astype({"route": "category"})
    classes = frame.pop("price")
    model = ap.Classifier().fit(frame[:180], classes[:180])
    answers = model.predict(frame[180:]).tolist()
    assert model.score(frame[180:], classes[180:]) > 0.85
    assert model.predict(frame[180:][frame.columns[::-1]]).tolist() == answers
    records = parcels().records()[180:]
    assert model.predict(records).tolist() == answers
    ap.save(model.simulation_, tmp_path / "model.aps")
    sim = ap.resume(tmp_path / "model.aps")
    assert [sim.run("classify", row) for row in records] == answers
    with pytest.raises(ValueError, match="no column “route”"):
        model.predict(frame.drop(columns="route"))


def test_it_needs_neither_scikit_learn_nor_pandas():
    code = """
import sys
sys.modules.update(sklearn=None, pandas=None)
import apstudio as ap
model = ap.Classifier().fit([{"x": x} for x in range(30)], [x > 14 for x in range(30)])
print(*model.predict([{"x": 2}, {"x": 28}]))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False True\n"


def test_the_keys_of_dicts_are_matched_or_refused():
    records, y = [{0: x % 3, "Mass": x % 7} for x in range(60)], [x % 3 for x in range(60)]
    model = ap.Classifier(neurons=2048).fit(records, y)
    assert model.score(records, y) == 1
    assert model.predict([{0: 2}]).tolist() == model.predict([{0: 2, "mass": 3}]).tolist() == [2]
    with pytest.raises(ValueError, match="no column “Mass”"):
        model.predict([{0: 2, "weight": 3}])


def test_missing_classes_of_pandas_are_left_out_of_fit_and_score():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"x": pd.array([None, *[0, 1] * 20], "Int64")})
    y = pd.Series([None, *"ab" * 20], dtype="string")
    model = ap.Classifier(neurons=2048).fit(frame.to_numpy(object), y)
    assert (model.classes_.tolist(), model.score(frame, y)) == (["a", "b"], 1)
    with pytest.raises(ValueError, match="41 examples but 1 labels"):
        model.score(frame, ["a"])


def test_durations_are_numbers():
    waits = pd.DataFrame({"wait": pd.to_timedelta(range(40), "h")})
    model = ap.Classifier().fit(waits, ["short"] * 20 + ["long"] * 20)
    new = pd.DataFrame({"wait": pd.to_timedelta([3.5, 36.5], "h")})
    assert model.predict(new).tolist() == ["short", "long"]
