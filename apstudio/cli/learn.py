"""The commands `apstudio learn` and `apstudio predict`."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import apstudio
from apstudio.cli import console
from apstudio.cli.arguments import check_output, is_project, parse_assignments, parse_value
from apstudio.cli.read_options import with_read_options
from apstudio.errors import Error
from apstudio.formats.cells.options import DATA_OPTIONS, GUESS, ReadOptions
from apstudio.formats.cells.table_file import TableReading, read_table_file
from apstudio.formats.cells.writing import format_csv
from apstudio.formats.files import as_file_errors, file_error
from apstudio.i18n import _
from apstudio.networks.learning import picture_files, prediction_export, table_columns
from apstudio.networks.learning.data import DataError, Dataset
from apstudio.networks.learning.kinds import CLASSIFIER
from apstudio.networks.learning.project_setup import create_project
from apstudio.networks.progress import Progress
from apstudio.simulation.load_save import save_without_warning
from apstudio.text_utils import join_names, truncate

if TYPE_CHECKING:
    from apstudio.networks.learning.evaluation import Evaluation

_MAX_CLASSES_IN_MATRIX = 30
_MAX_NAME_WIDTH = 24


def _columns_option(flag: str, help_text: str) -> Any:
    return typer.Option(flag, metavar="COLUMN", help=help_text)


@with_read_options(DATA_OPTIONS)
def learn(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="DATA",
            help=_("A table, a folder of pictures by class, or an IDX (MNIST format) or NPZ (NumPy) file."),
        ),
    ],
    target: Annotated[str | None, _columns_option("--target", _("The column that holds the class."))] = None,
    ignored: Annotated[list[str] | None, _columns_option("--ignore", _("Leave this column out."))] = None,
    numbers: Annotated[
        list[str] | None, _columns_option("--number", _("Read this column as numbers."))
    ] = None,
    categories: Annotated[
        list[str] | None, _columns_option("--category", _("Read this column as categories."))
    ] = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help=_("Measure on these examples, not on folds."))
    ] = None,
    folds: Annotated[
        int | None, typer.Option(metavar="K", help=_("Measure on K stratified folds, not 4."))
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", help=_("The seed of the codes, the folds and the order."))
    ] = 1,
    values: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help=_("Set neurons, or a node's option such as margin.")
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("-o", "--out", metavar="OUT.aps", help=_("Save a structure trained on all of DATA.")),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help=_("Print the results as one object."))] = False,
    read_options: ReadOptions = GUESS,
) -> None:
    if test and folds is not None:
        raise Error(_("Give either --test or --folds, not both."))
    if out and not is_project(out):
        raise file_error(out, _("The name of a project must end in .aps."))
    if out and out.exists() and all(node.kind is not CLASSIFIER for node in apstudio.load(out).nodes):
        raise file_error(out, _("This project has no classifier, so it is not replaced. Give another name."))
    given = {"number": numbers, "category": categories, "ignored": ignored}
    kinds = {name: kind for kind, names in given.items() for name in names or ()}
    dataset = _read_examples(source, target, kinds, read_options)
    held_out = _read_test(test, dataset, read_options) if test else None
    options = {name: parse_value(name, text) for name, text in parse_assignments("--set", values).items()}
    project = create_project(dataset, {"seed": seed, "data": _data_reference(source, out), **options})
    project.configure(title=source.stem)
    console.compile_once()
    from apstudio.networks.learning.evaluation import evaluate

    count = 4 if folds is None else folds
    with _progress_line() as progress:
        result = evaluate(
            project, dataset, folds=count, test=held_out, with_final_model=bool(out), progress=progress
        )
    if as_json:
        console.print_json(_as_json(result))
    else:
        console.print_result(_as_text(result))
    if out and result.final_model:
        simulation = apstudio.Simulation(project)
        result.final_model.install(simulation)
        if backup := save_without_warning(simulation, out):
            console.print_error(str(backup))


@with_read_options(DATA_OPTIONS)
def predict(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=_("A project with a trained classifier."))],
    source: Annotated[
        Path,
        typer.Argument(
            metavar="DATA",
            help=_("A table, a picture, a folder of pictures, or an IDX (MNIST format) or NPZ (NumPy) file."),
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            "-o", "--out", metavar="ANSWERS.csv", help=_("Write a CSV or .xlsx file, not to stdout.")
        ),
    ] = None,
    classifier: Annotated[
        str | None, typer.Option(metavar="ID", help=_("Choose among several classifiers."))
    ] = None,
    read_options: ReadOptions = GUESS,
) -> None:
    check_output(out, file, source)
    console.compile_once()
    from apstudio.networks.learning.trained_model import Model

    with console.exit_on_error(file):
        model = Model.of(apstudio.resume(file), classifier)
    with as_file_errors(DataError, source), _progress_line() as progress:
        if picture_files.holds_pictures(source):
            inputs, names = picture_files.read_pictures(source)
            table = prediction_export.table_of_names(names)
        else:
            # Missing-value marks such as NA are kept, so that the output repeats them. The coder treats them
            # as missing.
            reading = _read_table(source, replace(read_options, missing=read_options.missing or ()))
            table = reading.table
            if reading.may_hold_thousands(read_options):
                table, note = model.read_thousands(table)
                if note:
                    console.print_error(f"{source}: {note}")
            inputs = model.table_inputs(table)
        predicted = model.predict(inputs, progress).names
    if warning := model.range_warning(inputs):
        console.print_error(f"{source}: {warning}")
    if out:
        prediction_export.write_predictions(out, table, predicted)
    else:
        text = format_csv(prediction_export.add_predictions(table, predicted))
        console.print_result(text.removesuffix("\n"))


def _data_reference(source: Path, out: Path | None) -> str:
    """Return the data file's path relative to the saved project's folder, or its name if it is outside."""
    path, folder = source.resolve(), (out or source).resolve().parent
    return path.relative_to(folder).as_posix() if folder in path.parents else path.name


def _read_table(path: Path, options: ReadOptions) -> TableReading:
    reading = read_table_file(path, replace(options, names=False))
    for note in reading.notes:
        console.print_error(f"{path}: {note}")
    return reading


def _read_examples(path: Path, target: str | None, kinds: dict[str, str], options: ReadOptions) -> Dataset:
    with as_file_errors(DataError, path):
        if picture_files.is_picture_dataset(path):
            dataset = picture_files.read_dataset(path)
        else:
            reading = _read_table(path, options)
            table = reading.table
            if target is None:
                message = _("Name the column to predict with --target. The columns are {columns}.")
                raise DataError(message.format(columns=join_names(table.columns, 30)))
            found = table_columns.match_columns([target, *kinds], table.columns)
            target, kinds = found[target], {found[name]: kind for name, kind in kinds.items()}
            dataset = table_columns.table_dataset(
                table, target, {**table_columns.guess_kinds(table, reading.kinds), **kinds}
            )
            if guessed := [name for name in dataset.ignored if name not in kinds]:
                message = _(
                    "Columns that are empty, or hold IDs or texts that all differ, are left out: {columns}."
                )
                console.print_error(message.format(columns=join_names(guessed, 10)))
            if unlabelled := len(table.rows) - len(dataset):
                message = _("Rows left out for lack of a class: {count:,}.")
                console.print_error(message.format(count=unlabelled))
        dataset.check_learnable()
    return dataset


def _read_test(path: Path, dataset: Dataset, options: ReadOptions) -> Dataset:
    with as_file_errors(DataError, path):
        if picture_files.is_picture_dataset(path):
            return picture_files.read_dataset(path, part="test")
        return table_columns.held_out_dataset(_read_table(path, options).table, dataset)


@contextmanager
def _progress_line() -> Iterator[Progress]:
    """Show the percentage done, if standard error is a terminal."""

    def show(text: str) -> None:
        if sys.stderr.isatty():
            print(f"{text:4}", end="\r", file=sys.stderr, flush=True)

    try:
        yield lambda done: show(f"{done:.0%}")
    finally:
        show("")


def _as_json(result: "Evaluation") -> dict[str, Any]:
    return {
        "accuracy": result.accuracy,
        "baseline": result.baseline,
        "rows": len(result.dataset),
        "classes": result.classes,
        "confusion": result.confusion,
        "precision": result.precision,
        "recall": result.recall,
        "errors_by_pass": result.errors_by_pass,
    }


def _as_text(result: "Evaluation") -> str:
    def share(value: float) -> str:
        return "-" if math.isnan(value) else f"{value:.3f}"

    summary = _("Accuracy {accuracy:.3f}, baseline {baseline:.3f}, held-out examples: {rows:,}.").format(
        accuracy=result.accuracy, baseline=result.baseline, rows=len(result.dataset)
    )
    names = [truncate(name, _MAX_NAME_WIDTH) for name in result.classes]
    shown = len(names) if len(names) <= _MAX_CLASSES_IN_MATRIX else 0
    rows = [[_("true \\ answered"), *names[:shown], _("precision"), _("recall")]]
    for name, counts, *shares in zip(names, result.confusion, result.precision, result.recall, strict=True):
        rows.append([name, *map(str, counts[:shown]), *map(share, shares)])
    passes = _("Errors by pass: {errors}").format(errors=" ".join(map(share, result.errors_by_pass)))
    return "\n".join((summary, "", console.format_columns(rows, align_right=True), "", passes))
