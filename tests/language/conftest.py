import pytest

from protorun import hookimpl
from protorun.errors import InvalidFileError


class Tally:
    settings_schema = {
        "type": "object",
        "properties": {"field": {"type": "string", "format": "output-path"}},
        "additionalProperties": False,
    }
    result_schema = {"type": "object", "properties": {"unanimous": {"type": "boolean"}}}

    def __init__(self, settings):
        pass

    def judge(self, poll, context):
        return {"unanimous": False}


class Undeclared:
    def __init__(self, settings):
        pass

    def judge(self, poll, context):
        return {"anything": 1}


class Cites:
    settings_schema = {
        "type": "object",
        "properties": {
            "views": {"type": "array", "format": "view"},
            "source": {"type": "string", "format": "input-or-view"},
        },
    }

    def validate(self, draft, context):
        return None


class Plugin:
    @hookimpl
    def protorun_judges(self):
        return {"tally": Tally, "undeclared": Undeclared}

    @hookimpl
    def protorun_validators(self):
        return {"cites": Cites}


@pytest.fixture
def faults(stage):
    """The problems of a protocol, given its body."""
    stage.plugins.append(Plugin())
    (stage.folder / "roles").mkdir()
    (stage.folder / "roles" / "guest.md").write_text("You are a guest.")
    runner = stage.runner()

    def check(body):
        try:
            runner.protocol(stage.write(body))
        except InvalidFileError as error:
            return error.problems
        return []

    return check
