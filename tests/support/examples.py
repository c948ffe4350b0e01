"""Schema-valid sample replies whose every string can be traced to its call."""

import itertools

from protorun.language.schemas.samples import Sampler


def example_of(schema, marker="sample", *, items=1):
    """A value that fits the schema. No two texts share enough words to be linked in the ledger."""
    counter = itertools.count(1)

    def text(path):
        number = next(counter)
        return f"{marker} w{number}x{marker} y{number}z{marker}"

    return Sampler(schema, text, items).sample()
