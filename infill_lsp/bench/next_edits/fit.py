"""Prints the weights for `next_edit.likelihood` that suit some repositories' histories.

python -m infill_lsp.bench.next_edits.fit REPOSITORY…
"""

import random
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from infill_lsp.bench.next_edits.cases import ChangedFile, is_changed, sample_cases
from infill_lsp.bench.next_edits.replay import Replay
from infill_lsp.next_edit.proposer import Proposer
from infill_lsp.next_edit.repeats import Evidence
from infill_lsp.text.snapshot import Snapshot
from infill_lsp.workspace.workspace import Workspace

_FILES, _SITES_OF_A_RULE = 400, 3
_PENALTY, _ROUNDS = 1.0, 25

Sample = tuple[Evidence, bool]


def samples_of(case: ChangedFile) -> Iterator[Sample]:
    replay, proposer = Replay(case), Proposer(Workspace())
    snapshot = Snapshot(replay.text, "file", language=case.language)
    # Always from the top, it would learn that nothing above the cursor is ever wanted.
    changed = [row for row, pair in enumerate(case.rows) if is_changed(pair)]
    first_row = random.Random(case.commit).choice([0, random.Random(case.file).choice(changed)])
    while step := replay.next_by_hand(first_row):
        edit, lines = step
        replay.apply(lines)
        proposer.catch_up([snapshot := snapshot.edited(edit)])
        history, changes = proposer.histories["file"], proposer.recent_changes()
        if changes and changes[-1].teaches:
            teaching = [change for change in changes if change.teaches]
            for repeat in proposer.lessons(history, edit.new_end, teaching).repeats:
                for site, evidence in islice(repeat.weigh(history), _SITES_OF_A_RULE):
                    yield evidence, bool(replay.judge(site.edit))


def fit(files: Sequence[Sequence[Sample]]) -> dict[str, float]:
    """By Newton's method. A file with many samples counts for less than their number."""
    samples = [sample for file in files for sample in file]
    names = list(samples[0][0])
    x = np.array([[evidence[name] for name in names] for evidence, _ in samples], dtype=float)
    y = np.array([is_right for _, is_right in samples], dtype=float)
    share = np.array([min(1, (30 / len(file)) ** 0.5) for file in files for _ in file])
    weights = np.zeros(len(names))
    for _ in range(_ROUNDS):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (share * p * (1 - p))) @ x + _PENALTY * np.eye(len(names))
        weights += np.linalg.solve(curvature, x.T @ (share * (y - p)) - _PENALTY * weights)
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


if __name__ == "__main__":
    cases = [case for folder in sys.argv[1:] for case in sample_cases(Path(folder), _FILES, 1)]
    print(fit([list(samples_of(case)) for case in cases]))
