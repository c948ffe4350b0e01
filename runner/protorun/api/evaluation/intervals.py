"""95% confidence intervals that hold for few rows and for rates near 0 or 1."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def proportion(hits: int, total: int) -> Estimate:
    """Wilson's score interval."""
    middle = (hits + _Z**2 / 2) / (total + _Z**2)
    half = _Z * sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    value = hits / total
    # Rounding must not put a rate of 0 or 1 outside its own interval.
    return Estimate(value, max(0, min(value, middle - half)), min(1, max(value, middle + half)))


@dataclass
class Pairs:
    """Two yes-or-no findings on each of the same rows. Only the disagreements tell them apart."""

    total: int = 0
    only_first: int = 0
    only_second: int = 0

    def add(self, first: bool, second: bool) -> None:
        self.total += 1
        self.only_first += first and not second
        self.only_second += second and not first

    def difference(self) -> Estimate | None:
        """The first rate minus the second, with Bonett and Price's adjusted Wald interval."""
        if not self.total:
            return None
        padded = self.total + 2
        gain, loss = (self.only_first + 1) / padded, (self.only_second + 1) / padded
        half = _Z * sqrt((gain + loss - (gain - loss) ** 2) / padded)
        value = (self.only_first - self.only_second) / self.total
        return Estimate(value, max(-1, gain - loss - half), min(1, gain - loss + half))
