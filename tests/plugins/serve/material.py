"""Small protocols, and the steps that several tests take."""

import json
from pathlib import Path

import yaml

BRIEF = "Should the library rent its lending system?"
HOSTILE = '<img src=x onerror="alert(1)"></textarea><script>alert(2)</script>'
MODEL = {"runtime.*": "openai", "model.*": "m"}
PAIR = {
    "protorun": 1,
    "name": "pair",
    "inputs": {"brief": {"type": "string"}},
    "seats": {"a": {}, "b": {}},
    "preamble": "{{ inputs.brief }}",
    "rounds": [
        {"id": "first", "ask": ["a", "b"], "prompt": "Say what you think."},
        {"id": "check", "prompt": "Go on?", "gate": {"choices": ["go", "halt"], "default": "go"}},
        {"id": "last", "ask": "a", "sees": {"said": {"from": "first"}}, "prompt": "{{ said }}"},
    ],
    "outputs": {"answer": "{{ rounds.last.output }}"},
}


def install(cli, protocol=PAIR):
    folder = Path(cli.env["HOME"], ".config", "protorun", "protocols")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{protocol['name']}.yaml").write_text(yaml.safe_dump(protocol), encoding="utf-8")


def fill_in(page, brief=BRIEF, runtime="openai", model="m"):
    page.locator("#input-brief").fill(brief)
    page.locator("[name='runtime.*']").select_option(runtime)
    page.locator("[name='model.*']").fill(model)


def press(page, name):
    page.get_by_role("button", name=name).click()


def stored(cli, run="last"):
    return json.loads(cli("export", run, "--format", "json").out)


def runs(cli):
    return cli("runs", "--json").json
