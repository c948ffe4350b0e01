"""However a valid protocol is damaged, it loads or gives faults that each have a place."""

import json
import shutil

import pytest
from hypothesis import given, settings, strategies as st

from protorun import InvalidFileError, Runner, UsageError
from protorun.language.loading.yaml import parse_yaml
from protorun.text.paths import lookup
from support.command_line import REPOSITORY

NAMES = sorted(path.name for path in (REPOSITORY / "protocols").glob("*.yaml"))
SLIPS = [
    *(b"", b"\t", b"\n", b": ", b"- ", b'"', b"'", b"{", b"]", b"{{", b"{% if", b"}}", b"|", b"#"),
    *(
        b"&a ",
        b"*a",
        b"<<: ",
        b"? ",
        b"!!python/object ",
        b"\n---\n",
        b"\0",
        b"\xff",
        b"\x07",
        b".",
    ),
    *(mark.encode() for mark in "“\xa0\u2028\ufeff："),
]
STRAYS = [
    *(
        None,
        True,
        0,
        -1,
        1.5,
        10**30,
        "",
        "x",
        "x" * 300,
        "a.b",
        "\0",
        "self",
        "ledger",
        [],
        {},
        [[]],
        [None],
    ),
    *({"x": {}}, [{"use": "x"}], {"include": "x.md"}, {"$ref": "#"}, {"$ref": 1}, {"type": "x"}),
    *(
        "{{",
        "{{ x.y }}",
        "{{ 1 / 0 }}",
        "{% include 1 %}",
        "{{ " + "(" * 300 + " }}",
        "{{ 1" + " + 1" * 900 + " }}",
    ),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(REPOSITORY / "protocols", tmp_path_factory.mktemp("copy") / "protocols")


def loads_or_says_where(file, content):
    file.write_bytes(content)
    try:
        Runner().protocol(file)
    except InvalidFileError as error:
        assert error.problems
        for problem in error.problems:
            assert problem.location and problem.location.line >= 1, problem
    except UsageError as error:
        # It could not be read as text.
        assert error.message.startswith(str(file)) and error.hint


def places(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


@settings(max_examples=40)
@given(name=st.sampled_from(NAMES), chance=st.randoms(use_true_random=True))
def test_slips_of_the_keyboard(folder, name, chance):
    content = (folder / name).read_bytes()
    for _ in range(chance.randint(1, 2)):
        start = chance.randrange(len(content) + 1)
        end = start + chance.choice([0, 0, 1, 1, 8, 80, len(content)])
        content = content[:start] + chance.choice(SLIPS) + content[end:]
    loads_or_says_where(folder / "mutant.yml", content)


@settings(max_examples=40)
@given(name=st.sampled_from(NAMES), chance=st.randoms(use_true_random=True))
def test_parts_removed_replaced_moved_or_renamed(folder, name, chance):
    document = parse_yaml((folder / name).read_text("utf-8"), name).value
    for _ in range(chance.randint(1, 3)):
        path, other = chance.choices(list(places(document)), k=2)
        owner, key = lookup(document, path[:-1]), path[-1]
        match chance.choice(["remove", "replace", "replace", "move", "rename"]):
            case "replace":
                owner[key] = json.loads(json.dumps(chance.choice(STRAYS)))
            case "move":
                owner[key] = json.loads(json.dumps(lookup(document, other)))
            case "rename" if isinstance(owner, dict):
                owner[str(other[-1])] = owner.pop(key)
            case _:
                del owner[key]
    loads_or_says_where(
        folder / "mutant.yml", json.dumps(document, indent=1, ensure_ascii=False).encode()
    )
