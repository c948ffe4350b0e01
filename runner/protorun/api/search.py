"""Finding runs by the words of their briefs and answers.

Only the two ends of a journal are decoded, since its middle holds every prompt. A run that has no
outputs has its seats' replies for answers.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from protorun.errors import StoreError
from protorun.journal.lines import first_member
from protorun.journal.record import RunSummary
from protorun.journal.stores.base import Store
from protorun.text.paths import texts_in

# What the line of an accepted turn has near its start.
_TURN = b'"type":"turn.accepted"'
_HEAD = 120
_ACCENT = re.compile("[\u0300-\u036f]")


def matching(store: Store, runs: list[RunSummary], search: str) -> set[str]:
    """The ids of the runs that have every word. A question's words count for its debate."""
    words = _folded(search).split()
    missing = dict.fromkeys((run.asked_of or run.run for run in runs), words)
    for run in runs:
        owner, texts = run.asked_of or run.run, _texts(store, run)
        while missing[owner] and (text := next(texts, None)) is not None:
            folded = _folded(text)
            missing[owner] = [word for word in missing[owner] if word not in folded]
    return {run_id for run_id, left in missing.items() if not left}


def _folded(text: str) -> str:
    """Without case, accents or the difference between apostrophes."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'").casefold()


def _texts(store: Store, run: RunSummary) -> Iterator[str]:
    """The cheapest first. A run that cannot be read is found by its id and subject."""
    yield f"{run.run}\n{run.subject}\n{run.decision}"
    with suppress(StoreError, LookupError, TypeError, ValueError):
        first, last = store.ends(run.run)
        inputs = first_member(first.rpartition(b'"snapshot":')[0], "inputs")
        # The rest of a question's inputs is the whole debate.
        yield "\n".join(texts_in(inputs["question"] if run.asked_of else inputs))
        if outputs := first_member(last, "outputs"):
            yield "\n".join(texts_in(outputs))
        else:
            turns = (line for line in store.read(run.run) if _TURN in line[:_HEAD])
            yield "\n".join(texts_in([first_member(line, "output") for line in turns]))
