"""Training and evaluation of a classifier. Both use a copy of the project, so cancelling changes nothing."""

import time
from concurrent.futures import Future
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from apstudio.app import dialogs
from apstudio.app.services import CommandRegistry, Document, LiveRun
from apstudio.i18n import _
from apstudio.model.arranging.layout import node_spacing
from apstudio.model.changes import Change, NodeChange, SettingChange
from apstudio.model.project import Project
from apstudio.networks.learning.data import Dataset
from apstudio.networks.learning.pathway import Pathway
from apstudio.networks.learning.project_setup import add_structure, coded_columns, set_columns
from apstudio.networks.progress import Progress
from apstudio.panels.learn.controller import Experiment, LearnController
from apstudio.panels.learn.job import JobRunner
from apstudio.panels.learn.sources import Examples, TableData, record_source
from apstudio.runtime.revisions import Revision
from apstudio.runtime.state import RunState
from apstudio.simulation.edit_effects import same_structure
from apstudio.simulation.simulation import Simulation

if TYPE_CHECKING:
    from apstudio.networks.learning.evaluation import Evaluation
    from apstudio.networks.learning.trained_model import Model


@dataclass(frozen=True)
class TrainingResult:
    experiment: Experiment
    project: Project
    """The copy of the user's project, edited for training, on which the classifier was evaluated."""
    changes: list[Change]
    evaluation: "Evaluation"
    held_out: Examples


class Trainer(QObject):
    """Trains and evaluates a classifier in the background, and adds the trained one to the project."""

    finished = Signal()
    """Emitted when `outcome`, the result of the latest training or evaluation, is replaced or cleared."""

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        controller: LearnController,
        jobs: JobRunner,
        window: QWidget,
    ) -> None:
        super().__init__()
        self._document, self._run, self._commands, self._window = document, run, commands, window
        self._controller, self._jobs = controller, jobs
        self.outcome: TrainingResult | None = None
        self.previous_accuracy: float | None = None
        """The accuracy of the previous evaluation, if it had the same data, target column and test method."""
        self._measured = Project()
        """The user's project as it was at the time of the latest evaluation."""
        self._installed: dict[str | None, Revision] = {}
        """For each classifier ID, the revision of its weights that training on the open data produced."""
        controller.data_changed.connect(self._clear)

    @property
    def is_stale(self) -> bool:
        """Whether the project's nodes and links, or the panel's choices, differ from those last evaluated."""
        if self.outcome is None:
            return False
        has_same_choices = self._controller.experiment == self.outcome.experiment
        return not (has_same_choices and same_structure(self._measured, self._document.project))

    def learn(self) -> None:
        classifier = self._controller.classifier
        # Learning again from the same data loses nothing, unless the classifier was taught more since.
        is_repeatable = self._installed.get(classifier) in self._run.snapshot.revisions
        at_risk = [each for each in self._run.unsaved_manual_nodes if each == classifier]
        if is_repeatable or not at_risk or dialogs.confirm_loss(self._window, at_risk):
            self._start(_("Learning…"), trains=True)

    def evaluate(self) -> None:
        self._start(_("Evaluating…"), trains=False)

    def _clear(self) -> None:
        self.outcome = self.previous_accuracy = None
        self._installed = {}
        self.finished.emit()

    def _start(self, title: str, trains: bool) -> None:
        self._document.finish_typing()
        if (experiment := self._controller.experiment) is None:
            return
        if isinstance(experiment.test, TableData) and experiment.test.error:
            # A test file that was opened together with the data has had no chance to ask how to read it.
            self._controller.open_test(experiment.test.source, partial(self._start, title, trains))
            return
        project, run = self._document.project, self._run
        before = project.copy()
        needs_state = any(
            node.kind.name == "associative" and node.id in run.snapshot.learned for node in project.nodes
        )
        state = run.query_state(deepcopy) if needs_state else None
        work = partial(self._work, experiment, project.copy(), state, trains)
        self._jobs.run(title, work, partial(self._finish, before))

    def _work(
        self,
        experiment: Experiment,
        project: Project,
        state: Future[RunState] | None,
        trains: bool,
        progress: Progress,
    ) -> TrainingResult:
        dataset, test = experiment.datasets()
        with project.transaction() as changes:
            classifier = _prepare_structure(project, experiment, dataset)
        self._wait_for_kernels(progress)
        from apstudio.networks.learning.evaluation import evaluate

        evaluation = evaluate(
            project,
            dataset,
            classifier,
            folds=experiment.folds,
            test=test,
            state=state.result() if state else None,
            with_final_model=trains,
            progress=progress,
        )
        tested = experiment.test or experiment.data
        held_out = Examples.of(evaluation.dataset, tested.table if isinstance(tested, TableData) else None)
        return TrainingResult(
            experiment._replace(classifier=classifier), project, changes, evaluation, held_out
        )

    def _wait_for_kernels(self, progress: Progress) -> None:
        """Wait until the simulation has loaded numba's kernels, so that they are not compiled twice."""
        title = self._jobs.title
        progress(0)
        while self._run.starting_up:
            if self._run.snapshot.status == "compiling":
                self._jobs.title = _("Compiling for this computer first…")
            time.sleep(0.1)
            progress(0)
        self._jobs.title = title

    def _finish(self, before: Project, outcome: TrainingResult) -> None:
        model = outcome.evaluation.final_model
        if model and not self._apply(before, outcome, model):
            return
        self._measured = outcome.project if model else before
        last, self.outcome = self.outcome, outcome
        is_comparable = last and _test_of(last.experiment) == _test_of(outcome.experiment)
        self.previous_accuracy = last.evaluation.accuracy if last and is_comparable else None
        self.finished.emit()

    def _apply(self, before: Project, outcome: TrainingResult, model: "Model") -> bool:
        """Apply `outcome.changes` to the user's project, and install the model in the window's simulation.

        Return False if the structure or tables were edited meanwhile, or the user declined a confirmation.
        """
        document, project = self._document, self._document.project
        document.finish_typing()
        if not same_structure(before, project) or before.tables != project.tables:
            self._jobs.failed.emit(_("The project was edited while it was learning. Press Learn again."))
            return False
        if not self._run.confirm_dropping_future():
            return False
        document.enter_node(None)
        self._run.stop()
        edited = {each.before.id for each in outcome.changes if isinstance(each, NodeChange) and each.before}
        with self._run.replacing_learning({model.classifier, *edited}), document.editor.edit(_("Learn")):
            for change in outcome.changes:
                # A setting that the user edited during training, such as the program, is not overwritten.
                if not isinstance(change, SettingChange) or getattr(project, change.name) == change.before:
                    project.apply(change)
        if not same_structure(outcome.project, project):
            return False
        self._run.change(
            partial(_install, model),
            partial(self._installed.__setitem__, model.classifier),
            self._jobs.failed.emit,
        )
        self._controller.set_classifier(model.classifier)
        if len(project.nodes) > len(before.nodes):
            self._commands["view.fit"].trigger()
        return True


def _test_of(experiment: Experiment) -> object:
    return experiment.target, experiment.folds, experiment.test


def _install(model: "Model", simulation: Simulation) -> Revision:
    model.install(simulation)
    return simulation.engine.revisions.present[model.classifier]


def _prepare_structure(project: Project, experiment: Experiment, dataset: Dataset) -> str:
    """Add coders and a classifier for the dataset, or adapt the chosen ones. Return the classifier's ID."""
    classifier = experiment.classifier
    recorded = project.node(classifier).all_options() if classifier else {}
    data = record_source(project, experiment.data, recorded.get("data", ""))
    if classifier:
        # The user may have divided the columns among several coders. That stays unless a kind changed.
        kinds = coded_columns(Pathway(project, classifier).coders)
        if (recorded["target"], kinds) != (dataset.target, dataset.column_kinds):
            set_columns(project, classifier, dataset)
    else:
        row_height = node_spacing(project)[1]
        top = max((node.at[1] + row_height for node in project.nodes if node.at), default=0)
        classifier = add_structure(project, dataset, (0, top), data if data in project.tables else None)
    # The earlier test table may have become the training data, and then it must not be overwritten.
    replaced = recorded.get("test", "") if recorded.get("test") != data else ""
    test = record_source(project, experiment.test, replaced) if experiment.test else ""
    project.edit(classifier, data=data, test=test)
    return classifier
