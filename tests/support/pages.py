"""The fenced blocks of a page in docs/, and following them as a reader would.

After its language, a fence may say `title="FILE"` to be saved, with `append` to be added to the
file. A `console` block is run, and may say `exit=N` where its commands may end so. In the output
that it shows, `...` stands for any text.
"""

import re
import shlex
import subprocess
from dataclasses import dataclass

from markdown_it import MarkdownIt

from support.command_line import REPOSITORY


@dataclass
class Block:
    place: str
    language: str
    options: dict
    text: str


def blocks_of(page):
    blocks = []
    for token in MarkdownIt().parse((REPOSITORY / "docs" / page).read_text(encoding="utf-8")):
        if token.type == "fence":
            language, *words = shlex.split(token.info) or [""]
            options = dict(word.partition("=")[::2] for word in words)
            blocks.append(Block(f"{page}:{token.map[0] + 1}", language, options, token.content))
    return blocks


def follow(page, cli):
    """Save the page's files and run its commands, in order. Returns the commands."""
    commands = []
    for block in blocks_of(page):
        if "title" in block.options:
            mode = "a" if "append" in block.options else "w"
            with (cli.folder / block.options["title"]).open(mode, encoding="utf-8") as file:
                file.write(block.text)
        elif block.language == "console":
            commands += _run(block, cli)
        else:
            assert block.language == "sh", f"{block.place}: nothing checks this example"
    return commands


def _run(block, cli):
    steps = re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", block.text, re.MULTILINE)
    codes = set()
    for typed, shown in steps:
        done = subprocess.run(
            typed.replace("\n> ", "\n"),
            shell=True,
            cwd=cli.folder,
            env=cli.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )
        codes.add(done.returncode)
        where = f"{block.place}: {typed}{done.stdout}"
        assert done.returncode in (0, int(block.options.get("exit", 0))), where
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.(?!\.)", shown.strip())))
        assert not shown or re.fullmatch(pattern, done.stdout.strip(), re.DOTALL), where
    assert int(block.options.get("exit", 0)) in codes, block.place
    return [typed for typed, _ in steps]
