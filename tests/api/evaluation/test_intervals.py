"""Coverage is summed over every possible result, so it is exact."""

from math import comb

import pytest

from protorun.api.evaluation.intervals import Pairs, proportion


def binomial(hits, total, chance):
    return comb(total, hits) * chance**hits * (1 - chance) ** (total - hits)


@pytest.mark.parametrize("rows", [20, 50, 200])
def test_the_interval_of_an_accuracy_covers_the_truth(rows):
    intervals = [proportion(hits, rows) for hits in range(rows + 1)]
    coverages = [
        sum(binomial(k, rows, p) for k, one in enumerate(intervals) if one.low <= p <= one.high)
        for p in (n / 20 for n in range(1, 20))
    ]
    print(f"{min(coverages):.3f} to {max(coverages):.3f}")
    assert min(coverages) > 0.92 and 0.94 < sum(coverages) / len(coverages) < 0.96


@pytest.mark.parametrize("rows", [20, 50, 200])
def test_the_paired_interval_covers_the_true_difference(rows):
    results = [(a, b) for a in range(rows + 1) for b in range(rows + 1 - a)]
    intervals = {pair: Pairs(rows, *pair).difference() for pair in results}
    coverages = [
        sum(
            binomial(a, rows, gain) * binomial(b, rows - a, loss / (1 - gain))
            for (a, b), one in intervals.items()
            if one.low <= gain - loss <= one.high
        )
        for gain, loss in [(0.05, 0.05), (0.1, 0.02), (0.2, 0.2), (0.15, 0.3), (0.4, 0.05)]
    ]
    print(f"{min(coverages):.3f} to {max(coverages):.3f}")
    assert min(coverages) > 0.93 and sum(coverages) / len(coverages) < 0.98


def test_agreement_on_a_few_rows_is_not_certainty():
    assert proportion(5, 5).low < 0.6 and proportion(0, 5).low == 0
    same = Pairs(5).difference()
    assert same.low < -0.3 and same.value == 0 and same.high > 0.3
