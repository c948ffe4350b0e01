import pytest

from protorun import Runner
from support.command_line import REPOSITORY


@pytest.mark.parametrize("name", ["waves", "loop", "judged-loop", "crowd"])
def test_the_benchmarks_protocols_still_load(name):
    file = REPOSITORY / "benchmarks" / "speed" / "protocols" / f"{name}.yaml"
    assert Runner().protocol(file).name == name
