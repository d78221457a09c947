"""`Classifier`, which offers scikit-learn's estimator interface without importing scikit-learn."""

import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.learning import data, table_columns
from apstudio.networks.learning.data import DataError, Dataset, Inputs
from apstudio.networks.learning.evidence import Evidence
from apstudio.networks.learning.perceptron import Answers
from apstudio.networks.learning.project_setup import create_project
from apstudio.networks.learning.training import train
from apstudio.simulation.simulation import Simulation


@dataclass(eq=False, kw_only=True)
class Classifier:
    """A scikit-learn classifier of rows or pictures, which trains the same nodes as `apstudio learn` does.

    `X` is a 2-D array, a list of dicts or a DataFrame; a 3-D array is pictures. The parameters are the
    project's `seed` and `neurons` and the options of the nodes. None leaves an option at its default.

    Attributes:
        classes_: The sorted classes.
        model_: The trained coder and classifier, whose `settings` include those that training chose.
    """

    seed: int = 1
    neurons: int = 16384
    margin: float | None = None
    passes: int | None = None
    spans: float | None = None
    fill: float | None = None
    weighting: str | None = None
    window: int | None = None
    points: int | None = None
    tolerance: int | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's parameters by name. `deep` has no effect."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        """Set constructor parameters and return the classifier. Raise `ValueError` for an unknown name."""
        for name in params.keys() - self.get_params().keys():
            raise ValueError(f"Invalid parameter {name!r} for Classifier.")
        vars(self).update(params)
        return self

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        """Train on the examples `X` with the classes `y`. Raise `ValueError` for unusable data."""
        table, target = _as_table(X), getattr(y, "name", None)
        if isinstance(table, dict):
            declared = _declared_kinds(X)
            kinds = {
                name: table_columns.guess_kind(name, cells, declared.get(name))
                for name, cells in table.items()
            }
            inputs: Inputs = table_columns.column_rows(table, kinds)
        else:
            inputs = table_columns.array_inputs(table)
        labels = _as_labels(y)
        dataset = Dataset.labelled(inputs, labels, target if isinstance(target, str) else "class")
        options = {name: value for name, value in self.get_params().items() if value is not None}
        try:
            project = create_project(dataset, options)
        except ModelError as error:
            raise DataError(str(error)) from None
        self.model_ = train(project, dataset)
        self.classes_ = np.unique(labels[dataset.origins])
        self._names = list(table) if isinstance(table, dict) else [f"x{at}" for at in range(table.shape[1])]
        self.n_features_in_ = len(self._names)
        self._has_names = isinstance(table, dict)
        self._simulation: Simulation | None = None
        return self

    @property
    def simulation_(self) -> Simulation:
        """A simulation of the trained coder and classifier, which `apstudio.save` can write as a project."""
        self._check_fitted()
        if self._simulation is None:
            self._simulation = Simulation(self.model_.project)
            self.model_.install(self._simulation)
        return self._simulation

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        """Return the predicted class of each example. Raise `ValueError` if `X` does not fit the model."""
        answers = self._answer(X)
        return self.classes_[self._positions()[answers.indices]]

    def decision_function(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """Return the score of each of `classes_`, or with two classes how far the second one leads."""
        answers = self._answer(X)
        scores = np.full((len(answers.indices), len(self.classes_)), -np.inf)
        scores[:, self._positions()] = answers.scores
        # The predicted class wins any tie, so that the greatest score agrees with `predict`.
        scores[np.arange(len(scores)), self._positions()[answers.indices]] += 1e-9
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:  # noqa: N803
        """Return the accuracy of the predictions for `X`. Examples with a missing class are skipped."""
        predicted = self.predict(X)
        labels = _as_labels(y)
        known = Dataset.labelled(data.Rows({"answer": predicted}), labels).origins
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average(predicted[known] == labels[known], weights=weights))

    def explain(self, X: Any, index: int = 0) -> Evidence:  # noqa: N803
        """Return which cells or pixels of an example favoured the prediction, and which the runner-up."""
        inputs = self._inputs(X)
        return self.model_.explain(inputs, index)

    def __getstate__(self) -> dict[str, Any]:
        return {name: None if name == "_simulation" else value for name, value in vars(self).items()}

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(three_d_array=True, allow_nan=True, string=True, dict=True),
        )

    def _check_fitted(self) -> None:
        if not hasattr(self, "model_"):
            error = _sklearn_class("NotFittedError", AttributeError)
            raise error(_("The classifier is not fitted yet. Call fit first."))

    def _answer(self, examples: Any) -> Answers:
        inputs = self._inputs(examples)
        return self.model_.predict(inputs)

    def _positions(self) -> NDArray[np.int64]:
        """Return, for each of the trained model's classes, its index in the sorted `classes_`."""
        positions = {data.cell_text(label): at for at, label in enumerate(self.classes_.tolist())}
        return np.array([positions[name] for name in self.model_.classes])

    def _inputs(self, examples: Any) -> Inputs:
        self._check_fitted()
        table, kinds = _as_table(examples), self.model_.columns
        if isinstance(table, dict):
            if isinstance(examples, Sequence) and table and table.keys() <= set(self._names):
                # Dicts may omit missing cells. But if a key is unknown, an omitted one may be misspelt.
                table = {name: [None] * len(examples) for name in kinds} | table
            elif not self._has_names and len(table) == len(self._names) and table.keys().isdisjoint(kinds):
                table = dict(zip(self._names, table.values(), strict=True))
            return table_columns.column_rows(table, kinds)
        if table.ndim != 2 or not kinds:
            return table_columns.array_inputs(table)
        if table.shape[1] != self.n_features_in_:
            # scikit-learn's estimator checks expect this wording of the error.
            raise DataError(
                f"X has {table.shape[1]} features, "
                f"but Classifier is expecting {self.n_features_in_} features as input."
            )
        return table_columns.column_rows(dict(zip(self._names, table.T, strict=True)), kinds)


def _sklearn_class(name: str, fallback: type[Exception]) -> Any:
    """Return the class `name` of `sklearn.exceptions` if that is already imported, or else `fallback`."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, fallback)


def _as_table(examples: Any) -> dict[str, Any] | NDArray[Any]:
    """Return a DataFrame or a list of dicts as cells by column name, and anything else as an array."""
    if hasattr(examples, "iloc") and examples.ndim == 2:
        if examples.columns.has_duplicates:
            raise DataError(_("A column needs a header that no other column has."))
        return {str(name): _series_cells(column) for name, column in examples.items()}
    if hasattr(examples, "toarray"):
        raise DataError(_("A sparse matrix is not supported. Pass X.toarray()."))
    if isinstance(examples, Sequence) and examples and all(isinstance(row, Mapping) for row in examples):
        names = dict.fromkeys(name for row in examples for name in row)
        return {str(name): [row.get(name) for row in examples] for name in names}
    try:
        array = np.asarray(examples)
    except ValueError:
        raise DataError(_("The rows or pictures are not all of the same size.")) from None
    if array.dtype.kind == "c":
        raise DataError("Complex data not supported.")
    if array.ndim == 2 and not array.shape[1]:
        raise DataError(f"Found 0 feature(s) (shape={array.shape}) while a minimum of 1 is required.")
    # Converting a list of mixed cells to text would turn NaN into the word "nan".
    return np.array(examples, object) if array.dtype.kind == "U" else array


def _declared_kinds(examples: Any) -> dict[str, str]:
    """Map each numeric column of a DataFrame to "numeric", and each categorical one to "nominal"."""
    return {
        str(name): "numeric" if dtype.kind in "iuf" else "nominal"
        for name, dtype in getattr(examples, "dtypes", {}).items()
        if dtype.kind in "iuf" or dtype.name == "category"
    }


def _series_cells(series: Any) -> NDArray[Any]:
    if series.dtype.kind == "m":
        series = series.dt.total_seconds()
    if series.dtype.kind in "iuf":
        return np.asarray(series.to_numpy(float, na_value=np.nan))
    return np.asarray(series.astype(object).where(series.notna(), None))


def _as_labels(classes: Any) -> NDArray[Any]:
    if classes is None:
        raise DataError("Classifier requires y to be passed, but the target y is None.")
    labels = np.asarray(classes)
    if labels.shape[1:] == (1,):
        category = _sklearn_class("DataConversionWarning", UserWarning)
        warnings.warn("A column-vector y was passed when a 1d array was expected.", category, stacklevel=3)
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise DataError(_("y must hold one class for each example."))
    if labels.dtype.kind == "f" and not (np.isfinite(labels).all() and (labels == labels.round()).all()):
        raise DataError(
            "Unknown label type: y is continuous, or holds NaN or infinity. It must hold classes."
        )
    return labels
