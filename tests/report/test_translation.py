import ast
import re

import yaml

from protorun import CallError, translate
from support.command_line import REPOSITORY

SENTENCES = yaml.safe_load((REPOSITORY / "runner/protorun/report/messages.yaml").read_text())
# Where the source puts a sentence together from parts.
JOINTS = r"\{}|\. |(?<=drove the run )|(?<=Sent back )|(?<=} on )|(?<=, so )| 1 "
JOINTS += r"|(?<=^ calls)|(?=, cost \{)|(?=\)$)(?<= tokens)|(?<=^The cost is unknown: )|(?<=^; )"


def test_every_translated_sentence_is_still_one_that_the_source_says():
    sources = [*REPOSITORY.glob("runner/**/*.py"), *REPOSITORY.glob("plugins/**/*.py")]
    nodes = (node for file in sources for node in ast.walk(ast.parse(file.read_text())))
    said = " ".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    pieces = (piece for english, *_ in SENTENCES for piece in re.split(JOINTS, english))
    assert [piece for piece in pieces if piece.strip(" .`:,") not in said] == []


def test_no_sentence_is_spoiled_by_a_shorter_one_or_loses_a_name():
    for english, *others in SENTENCES:
        names = [f"N{n}" for n in range(english.count("{}"))]
        for language, other in zip(("fr", "zh"), others, strict=True):
            assert translate(english.format(*names), language) == other.format(*names)


def test_a_chinese_round_table_warns_and_describes_its_speakers_in_chinese(stage):
    stage.script({"dhh": CallError("503")})
    inputs = {"brief": "是否需要独立的框架？", "roles": ["steve-jobs", "dhh", "alan-kay"]}
    record = stage.run("round-table", {**inputs, "min_rounds": 1}, yes=True)
    report = stage.runner().export(record, "markdown")
    assert "未询问任何人" in report and "想要小团队能掌控" in report
    assert not re.search("Nobody was asked|Wants |gave no", report)
