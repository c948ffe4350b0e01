"""Cross-validate the offline replacement test, one brief left out at a time. Needs numpy."""

import json
from pathlib import Path

import numpy as np

from protorun_plugins.validators.anti_slop.offline import WEIGHTS, features

RIDGE = 0.1


def fit(x, keep):
    """Logistic regression by Newton's method."""
    weights, penalty = np.zeros(x.shape[1]), RIDGE * np.diag([0] + [1] * (x.shape[1] - 1))
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ weights))
        slope = x.T @ (p - keep) + penalty @ weights
        weights -= np.linalg.solve((x.T * (p * (1 - p))) @ x + penalty, slope)
    return weights


def balanced_accuracy(right, keep):
    return (right[keep].mean() + right[~keep].mean()) / 2


def main():
    lines = Path(__file__).with_name("angles.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [{**case, **angle} for case in map(json.loads, lines) for angle in case["angles"]]
    x = np.array([(1, *features(row["brief"], row["text"])) for row in rows])
    keep, brief, language, kind = (
        np.array([row[name] for row in rows]) for name in ("keep", "id", "lang", "kind")
    )
    right = np.zeros(len(rows), bool)
    for held_out in (brief == one for one in np.unique(brief)):
        weights = fit(x[~held_out], keep[~held_out])
        right[held_out] = (x[held_out] @ weights >= 0) == keep[held_out]
    by_brief = [balanced_accuracy(right[brief == b], keep[brief == b]) for b in np.unique(brief)]
    error = np.std(by_brief, ddof=1) / len(by_brief) ** 0.5
    print(f"Balanced accuracy: {balanced_accuracy(right, keep):.2f} (standard error {error:.2f})")
    for one in np.unique(language):
        print(f"  {one}: {balanced_accuracy(right[language == one], keep[language == one]):.2f}")
    for one in np.unique(kind):
        print(f"  {one}: {right[kind == one].sum()} of {(kind == one).sum()} right")
    print("Weights fitted on all briefs:", tuple(fit(x, keep).round(2).tolist()))
    print("Weights in use:              ", WEIGHTS)


if __name__ == "__main__":
    main()
