"""Input tokens that the bundled protocols send, and how many a provider's cache could serve."""

import argparse
import asyncio
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from pathlib import Path

from huggingface_hub import hf_hub_download
from replies import BRIEF, Table, reply_to
from tables import print_table
from tokenizers import Tokenizer

from protorun import Record, Reply, Request, Runner, hookimpl, outline
from protorun_plugins.runtimes.openai import OpenAI

# The instructions that the pasted method puts at the head of each chat.
PASTED_INSTRUCTIONS = 3900
# The shortest prefix that OpenAI caches. Anthropic's depends on the model.
SHORTEST_CACHED = 1024
ROLES = ["steve-jobs", "dhh", "alan-kay", "zhuangzi", "han-fei"]
TOPIC = "Should a team of eight split its five-year-old monolith into services this year?"

Encode = Callable[[str], list[int]]


@dataclass(frozen=True)
class Sent:
    """One call, in tokens. `marked` is the start of `text` that Anthropic is told to cache."""

    id: str
    purpose: str
    text: list[int]
    schema: list[int]
    marked: int

    @property
    def wave(self) -> tuple[str, str]:
        return self.id.partition(".")[0], self.purpose

    @property
    def size(self) -> int:
        return len(self.text) + len(self.schema)


def play(
    protocol: str, inputs: dict, answer: Callable[[dict, str], dict], encode: Encode
) -> tuple[Record, list[Sent]]:
    sent, wording = [], OpenAI({})

    class Counting:
        def __init__(self, settings: dict) -> None: ...

        async def complete(self, request: Request) -> Reply:
            schema = json.dumps(wording.subset(request, request.schema), separators=(",", ":"))
            marked = f"{request.system}\n\n{request.messages[0].content[: request.stable_prefix]}"
            parts = encode(request.as_text()), encode(schema), len(encode(marked))
            sent.append(Sent(request.id, request.purpose, *parts))
            return Reply(json.dumps(answer(request.schema, request.seat)))

    class Plugin:
        @hookimpl
        def protorun_runtimes(self) -> dict:
            return {"counting": Counting}

    async def run(config: Path) -> Record:
        async with Runner(config=config, plugins=[Plugin()], store=":memory:") as runner:
            return await runner.start(protocol, inputs, runtime="counting", yes=True).advance()

    with tempfile.NamedTemporaryFile(suffix=".yaml") as empty:
        record = asyncio.run(run(Path(empty.name)))
    if record.status != "completed" or any(turn.repairs for turn in record.turns):
        raise SystemExit(f"The replies no longer fit {protocol}. {record.error or ''}")
    return record, sent


def pasted(record: Record, encode: Encode) -> int:
    """Two chats that resend all they hold. Replies count as plain text, and asking is free."""
    said = {(turn.round, turn.seat): turn.output for turn in record.turns}
    total = 0
    for seat, other in ("ab", "ba"):
        history = PASTED_INSTRUCTIONS + len(encode(record.inputs["brief"]))
        for round_ in ("frame", "position", "cross_read", "synthesis"):
            if round_ == "cross_read":
                context = {key: said["frame", other][key] for key in ("intent", "assumptions")}
                history += len(encode(outline({**context, **said["position", other]})))
            total += history
            history += len(encode(outline(said[round_, seat])))
    return total


def _shared(first: list[int], second: list[int]) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def cached(calls: Sequence[Sent], prompt: Callable[[Sent], list[int]], shortest: int) -> str:
    """The share that repeats the start of a call in an earlier wave."""
    waves = list(dict.fromkeys(call.wave for call in calls))
    served = 0
    for call in calls:
        earlier = (one for one in calls if waves.index(one.wave) < waves.index(call.wave))
        shared = (_shared(prompt(call), prompt(one)) for one in earlier)
        served += max((length for length in shared if length >= shortest), default=0)
    return f"{served / sum(len(prompt(call)) for call in calls):.0%}"


def _cache_row(title: str, calls: list[Sent]) -> tuple[str, ...]:
    marked = [call.marked for call in calls if call.purpose == "turn"]
    return (
        title,
        f"{min(marked):,} to {max(marked):,}",
        cached(calls, lambda call: call.text, 0),
        cached(calls, lambda call: call.text, SHORTEST_CACHED),
        cached(calls, lambda call: call.schema + call.text, SHORTEST_CACHED),
    )


def _dual_rows(calls: list[Sent], baseline: int) -> Iterator[tuple[str, ...]]:
    turns = sum(len(call.text) for call in calls if call.purpose == "turn")
    guards = sum(len(call.text) for call in calls if call.purpose != "turn")
    schemas = sum(len(call.schema) for call in calls)
    for title, count in (
        ("The pasted method's 8 calls", baseline),
        ("dual-llm's 8 turns", turns),
        ("Its 2 anti-slop calls", guards),
        ("The schemas sent beside those 10 prompts", schemas),
        ("dual-llm in all", turns + guards + schemas),
    ):
        yield title, f"{count:,}", f"{count / baseline:.1%}"


def _table_row(title: str, calls: list[Sent]) -> tuple[str, ...]:
    third, tenth, closing = (
        next(call.size for call in calls if call.id.startswith(start))
        for start in ("speak:3.", "speak:10.", "closing.")
    )
    return title, f"{third:,}", *(f"{n:,} ({n / third:.2f} ×)" for n in (tenth, closing))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = "HuggingFaceTB/SmolLM2-135M-Instruct"
    parser.add_argument("--tokenizer", default=default, help="a hub model, or a tokenizer.json")
    name = parser.parse_args().tokenizer
    file = name if os.path.isfile(name) else hf_hub_download(name, "tokenizer.json")
    tokenizer = Tokenizer.from_file(file)

    def encode(text: str) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=False).ids)

    def table(seats: int, speech: int, in_short: int, context: str = "") -> list[Sent]:
        inputs = {"brief": TOPIC, "context": context, "roles": ROLES[:seats], "min_rounds": 10}
        return play("round-table", inputs, Table(speech, in_short), encode)[1]

    print(f"Tokenizer: {name}")
    brief = BRIEF.read_text(encoding="utf-8")
    record, dual = play("dual-llm", {"brief": brief}, reply_to, encode)
    print_table(("Input", "Tokens", "Share"), _dual_rows(dual, pasted(record, encode)))
    shapes = [(seats, *lengths) for lengths in ((225, 25), (150, 30)) for seats in (3, 5)]
    print_table(
        ("Seats, words in a speech and in its summary", "Third speech", "Tenth speech", "Closing"),
        (_table_row("{}, {}, {}".format(*shape), table(*shape)) for shape in shapes),
    )
    runs = {"dual-llm": dual, "round-table": table(5, 225, 25)}
    runs["round-table, with the payroll brief as background"] = table(5, 225, 25, brief)
    print_table(
        ("Run", "Marked prefix", "Repeated", "From 1,024 tokens", "And the schema first"),
        (_cache_row(title, calls) for title, calls in runs.items()),
    )


if __name__ == "__main__":
    main()
