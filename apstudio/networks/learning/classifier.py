"""The runtime of a classifier node: it predicts a class from its input pattern, and learns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import N_, _
from apstudio.model.actions import NO_NEURONS, Action, Neurons
from apstudio.networks.learning import kernels
from apstudio.networks.learning.data import MAX_CLASSES
from apstudio.networks.learning.perceptron import DEFAULT_MARGIN, Answers, ClassWeights
from apstudio.networks.learning.project_setup import project_dataset
from apstudio.networks.learning.training import train
from apstudio.runtime import rng
from apstudio.runtime.explanation import Cause, Explanation
from apstudio.runtime.fields.batches import PatternBatch
from apstudio.runtime.fields.drivers import ClockContext, Driver, DriverStep, LinkSource

_NOTHING_ARRIVED = N_("“{id}” was taught in a clock in which nothing reached it, so it learned nothing.")


class Vote(NamedTuple):
    """The pattern that reached a classifier in the last clock, and the class that it predicted."""

    code: Neurons
    answers: Answers


class ClassifierDriver(Driver):
    memory: ClassWeights | None
    activity: Vote | None

    def step(self, actions: Sequence[Action], received: Neurons, context: ClockContext) -> DriverStep:
        """Classify the input pattern with the weights from before this clock, and then learn."""
        step = DriverStep(NO_NEURONS)
        if self.memory and len(received):
            step.activity = Vote(received, self.memory.answer(PatternBatch.single(received)))
            step.names = (step.activity.answers.names[0],)
            step.output = context.mask(step.names[0])
        if len(actions) > 1:
            message = _("“{id}” cannot both {one} and {other} in one clock. Use two clocks.")
            raise ActionError(message.format(id=self.node.id, one=actions[0].verb, other=actions[1].verb))
        for verb, _node, details in actions:
            if verb == "teach":
                self._teach(step, received, *details)
            elif verb == "train":
                dataset = project_dataset(self.project, self.node.id, *details)
                step.memories = dict(
                    train(self.project, dataset, self.node.id, state=context.state()).memories
                )
                step.anew = True
            elif verb == "forget":
                step.memories[self.node.id] = None
            elif self.memory:
                step.memories[self.node.id] = replace(self.memory, passes=self.memory.passes + 1)
                step.update = partial(_add_pass, self.memory)
        return step

    def explain(self, neuron: int, actions: Sequence[Action], sources: Sequence[LinkSource]) -> Explanation:
        if self.activity is None:
            if self.memory is None:
                return Explanation("untrained", _("It is silent: the classifier has learned nothing yet."))
            return Explanation("no_input", _("It is silent: nothing excited it in this clock."))
        answers, project = self.activity.answers, self.project
        best, second = answers.indices[0], answers.runners_up[0]
        fired = neuron in rng.mask(project.seed, answers.names[0], project.neurons, project.assembly)
        text = (
            _("It fires because it is in the mask of the answer, “{name}”.")
            if fired
            else _("It is silent: it is not in the mask of the answer, “{name}”.")
        )
        sums = _("The sum of “{name}” is {sum}, and that of the runner-up “{rival}” is {rival_sum}.").format(
            name=answers.names[0],
            sum=answers.sums[0, best],
            rival=answers.classes[second],
            rival_sum=answers.sums[0, second],
        )
        causes = (Cause(sums), *self._strongest_inputs(sources, answers))
        return Explanation("answer" if fired else "not_answer", text.format(name=answers.names[0]), causes)

    def load(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.memory = ClassWeights.from_arrays(self.project.neurons, arrays)

    def _strongest_inputs(self, sources: Sequence[LinkSource], answers: Answers) -> list[Cause]:
        """Return, for each source node, the neuron that most favoured the prediction over the runner-up."""
        if self.memory is None or self.activity is None or self.memory.classes != answers.classes:
            return []
        causes = []
        for source in sources:
            if (arrived := np.flatnonzero(np.isin(source.arriving, self.activity.code))).size:
                rows = self.memory.summed[source.arriving[arrived]]
                strongest = arrived[(rows[:, answers.indices[0]] - rows[:, answers.runners_up[0]]).argmax()]
                neuron, node = int(source.neurons[strongest]), source.link.source
                text = _("Neuron {neuron} of “{source}” spoke most for the answer.")
                causes.append(Cause(text.format(neuron=neuron, source=node), node, neuron, source.clock))
        return causes

    def _teach(self, step: DriverStep, code: Neurons, name: str) -> None:
        if not len(code):
            step.warning = _NOTHING_ARRIVED
            return
        weights = self.memory or ClassWeights.blank(self.project.neurons, [name], DEFAULT_MARGIN)
        if name not in weights.classes:
            if len(weights.classes) >= MAX_CLASSES:
                raise ActionError(
                    _("A classifier can have at most {most:,} classes.").format(most=MAX_CLASSES)
                )
            weights = weights.with_class(name)
        if self.settings["margin"] not in (0, weights.margin):
            weights = replace(weights, margin=self.settings["margin"])
        if weights is not self.memory:
            step.memories[self.node.id] = weights
        label, sums = weights.classes.index(name), np.empty(weights.current.shape[1], np.int64)
        rival = kernels.find_rival(weights.current, code, label, len(weights.classes), weights.margin, sums)
        if rival >= 0:
            step.update = partial(_correct, weights, code, label, rival)


def _correct(weights: ClassWeights, code: Neurons, label: int, rival: int, direction: int) -> None:
    for matrix in (weights.current, weights.summed):
        kernels.move_weights(matrix, code, label, rival, direction)


def _add_pass(weights: ClassWeights, direction: int) -> None:
    (np.add if direction > 0 else np.subtract)(weights.summed, weights.current, out=weights.summed)
