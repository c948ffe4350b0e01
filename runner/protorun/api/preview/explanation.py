"""A protocol explained, in words and as a diagram."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from protorun.api.preview.diagram import diagram
from protorun.api.preview.forecast import Forecast, known_inputs
from protorun.api.preview.outline import explanation
from protorun.language.model import Protocol
from protorun.plugin.registry import Registry


@dataclass(frozen=True)
class Explanation:
    text: str
    mermaid: str


def explain(protocol: Protocol, given: Mapping[str, Any], registry: Registry) -> Explanation:
    inputs = known_inputs(protocol, given)
    forecast = Forecast(protocol, inputs, registry.templates(protocol.includes))
    return Explanation(explanation(forecast, inputs), diagram(protocol))
