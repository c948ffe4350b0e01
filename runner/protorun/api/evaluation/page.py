"""The findings as one HTML file, with no script and nothing to fetch."""

import math
from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from protorun.api.evaluation.findings import Findings, amount, label, percent
from protorun.api.evaluation.scores import Score
from protorun.text.escape import printable

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 690, 20, 320
_COLOURS = 6


def render_page(findings: Findings) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html")
    return (
        printable(page.render(findings=findings, plot=findings.scores and _plot(findings.scores)))
        + "\n"
    )


def _plot(scores: Sequence[Score]) -> dict[str, Any]:
    """Against money where it is known, else tokens, else calls."""
    for figure in ("cost", "tokens", "calls"):
        spent = [score.per_row(figure) for score in scores]
        if None not in spent and any(spent):
            break
    most = max(value or 0 for value in spent) or 1
    magnitude: float = 10.0 ** math.floor(math.log10(most / 5))
    step = next(magnitude * n for n in (1, 2, 5, 10, 20) if magnitude * n * 5 > most)
    steps = math.floor(most / step) + 1

    def x(value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * value / (step * steps), 1)

    def y(share: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)

    points = [
        {
            "label": label(score),
            "kind": score.kind,
            # The single answer comes first, and then each protocol with its vote.
            "colour": index and (index - 1) // 2 % _COLOURS + 1,
            "x": x(value or 0),
            "y": y(score.accuracy.value),
            "low": y(score.accuracy.low),
            "high": y(score.accuracy.high),
            "text": f"{percent(score.accuracy)}, {figure} {amount(value)}",
        }
        for index, (score, value) in enumerate(zip(scores, spent, strict=True))
    ]
    return {
        "figure": figure,
        "points": points,
        "left": _LEFT,
        "right": _RIGHT,
        "bottom": _BOTTOM,
        "across": [(x(step * n), amount(step * n)) for n in range(steps + 1)],
        "up": [(y(n / 4), f"{25 * n}%") for n in range(5)],
    }
