from collections.abc import Mapping, Sequence
from typing import Any

from protorun_plugins.judges import shapes
from protorun_plugins.judges.ballots import Ballot
from protorun_plugins.judges.counting import Counting, Result, share_from


class Threshold(Counting):
    """The most frequent vote wins if a `share` of all who were asked cast it. 1 is unanimity."""

    settings_schema = shapes.record_of({**shapes.CHOICE_SETTINGS, "share": shapes.SHARE}, "share")
    result_schema = shapes.result_schema(
        agreement=shapes.described("number", "The leading vote's share of those asked.")
    )

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.share = share_from(settings["share"])

    def conclude(self, result: Result, ballots: Sequence[Ballot]) -> Result:
        votes = result["tally"][0]["votes"] if ballots else 0
        reached = result["unanimous"] if self.share == 1 else votes >= self.share * result["asked"]
        return {
            "winner": result["winner"] if reached else None,
            "agreement": votes / result["asked"] if votes else 0,
        }
