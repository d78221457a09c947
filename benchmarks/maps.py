"""One run and a batch of 1,000 scenarios beside FCMpy, on random maps with four links a concept.

python -m benchmarks maps
"""

import contextlib
import io
import sys

import numpy as np
import pandas as pd
from fcmpy import FcmSimulator

import apstudio as ap
from benchmarks.timing import fastest

SCENARIOS = 1000
# FCMpy has no batch, so its time for one is that of this many scenarios, scaled up.
PEER_SCENARIOS = 10
RECIPE = {"rule": "modified_kosko", "squash": "sigmoid", "tolerance": 1e-3, "max_steps": 50}


def compare(count: int) -> str:
    rng = np.random.default_rng(count)
    names = [f"C{number}" for number in range(count)]
    matrix = np.zeros((count, count))
    for cause in range(count):
        matrix[cause, rng.choice(count, 4, replace=False)] = rng.uniform(-1, 1, 4)
    initial = rng.random(count)
    scenarios = [{names[rng.integers(count)]: rng.random()} for _ in range(SCENARIOS)]
    cognitive_map = ap.CognitiveMap(names, matrix)

    def peer_input(clamps: dict[str, float]) -> tuple[dict[str, float], pd.DataFrame]:
        # FCMpy freezes a concept without causes, which is how it is made to clamp one.
        frame = pd.DataFrame(matrix.copy(), columns=names)
        frame[list(clamps)] = 0.0
        return dict(zip(names, initial, strict=True)) | clamps, frame

    def peer(state: dict[str, float], frame: pd.DataFrame) -> np.ndarray:
        with contextlib.redirect_stdout(io.StringIO()):
            steps = FcmSimulator.simulate(state, frame, "sigmoid", "mKosko", thresh=1e-3, iterations=50, l=1)
        return steps.to_numpy()[-1]

    free, clamped = peer_input({}), [peer_input(each) for each in scenarios[:PEER_SCENARIOS]]
    contenders = (
        lambda: peer(*free),
        lambda: cognitive_map.infer(initial, freeze_drivers=True, **RECIPE).final,
        lambda: [peer(*each) for each in clamped],
        lambda: cognitive_map.infer_many(scenarios, initial, freeze_drivers=True, **RECIPE).finals[
            :PEER_SCENARIOS
        ],
    )
    results = [np.array(contender()) for contender in contenders]
    gap = max(np.abs(results[0] - results[1]).max(), np.abs(results[2] - results[3]).max())
    peer_one, our_one = fastest(*contenders[:2], rounds=25)
    peer_some, our_batch = fastest(*contenders[2:])
    peer_batch = peer_some * SCENARIOS / PEER_SCENARIOS
    return (
        f"{count} concepts (results differ by {gap:.0e})\n"
        f"  one run  FCMpy {peer_one * 1e3:8.2f} ms  apstudio {our_one * 1e3:7.3f} ms  "
        f"{peer_one / our_one:5.0f} times\n"
        f"  batch    FCMpy {peer_batch * 1e3:8.0f} ms  apstudio {our_batch * 1e3:7.1f} ms  "
        f"{peer_batch / our_batch:5.0f} times"
    )


if __name__ == "__main__":
    for size in sys.argv[1:] or ["20", "200", "1000"]:
        print(compare(int(size)))
