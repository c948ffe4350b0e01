"""The quickly defined dataclasses behave as the usual ones do."""

import copy
from dataclasses import FrozenInstanceError, dataclass, field, replace

import pytest

from protorun.values import frozen, mutable


def point_class(decorator):
    @decorator
    class Point:
        x: int
        y: int = 0
        note: str = field(default="", repr=False, compare=False)

    return Point


@pytest.mark.parametrize("decorator", [frozen, dataclass(frozen=True)])
def test_a_frozen_value(decorator):
    point = point_class(decorator)
    one = point(1, note="first")
    assert repr(one).endswith("Point(x=1, y=0)")
    assert {one, point(1), copy.deepcopy(one), replace(one, y=2)} == {point(1, 0), point(1, 2)}
    assert one != (1, 0)
    for name in ("x", "y", "other"):
        with pytest.raises(FrozenInstanceError):
            setattr(one, name, 5)
    with pytest.raises(FrozenInstanceError):
        del one.x


@pytest.mark.parametrize("decorator", [mutable, dataclass])
def test_a_mutable_value(decorator):
    point = point_class(decorator)
    one = point(1)
    one.y = 2
    assert one == point(1, 2) != point(1)
    one.x = [one]
    assert repr(one).endswith("Point(x=[...], y=2)")
    with pytest.raises(TypeError):
        hash(one)
