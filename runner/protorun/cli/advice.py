"""What to type next, by an error's code. The errors themselves name no flag and no command."""

from collections.abc import Mapping

from protorun.errors import ProtorunError

_OTHER_MODEL = "To use another model: --runtime SEAT=NAME[:MODEL]"
_ADVICE = {
    "awaits_gate": "Use: protorun answer {run} CHOICE",
    "awaits_reply": "Use: protorun reply {run} FILE",
    "bad_input": "Give it with --input {input}=VALUE.",
    "bad_setting": "Use --setting NAME=VALUE.",
    "batch_busy": "Use: protorun resume {run}",
    "call_failed": _OTHER_MODEL,
    "damaged_run": "What is intact can still be read with: protorun show {run}",
    "export_failed": "Try again with: protorun export {run} --format NAME",
    "fork_refused": "That is, fork with --from {round}.",
    "max_calls": "The limit is --max-calls, or `budget` in the configuration.",
    "max_cost": "The limit is --max-cost, or `budget` in the configuration.",
    "max_tokens": "The limit is --max-tokens, or `budget` in the configuration.",
    "missing_column": "For all the rows: --input {input}=VALUE\n"
    "If the column has another name: --column {input}=COLUMN",
    "missing_expected": "If the column has another name: --column expected=COLUMN",
    "missing_config": "Give the file with --config, or another runtime with --runtime.",
    "missing_field": "Add --field {field}=VALUE.",
    "missing_plugin": "Give the file with --plugin. For a runtime, --runtime can name another.",
    "missing_text": 'Add --text "...".',
    "needs_resume": "Use: protorun resume {run}",
    "no_config": "The flag for it is --config.",
    "no_decision": 'Use: protorun decide {run} "What was decided."',
    "no_model": "Use --runtime NAME:MODEL.",
    "no_output": "Use: protorun show {run}",
    "no_queue": "Or give it with --store.",
    "no_run": "List the runs with: protorun runs",
    "no_runtime": """\
  --runtime openai:MODEL   an OpenAI-compatible service (OPENAI_API_KEY, OPENAI_BASE_URL)
  --runtime claude         an agent CLI that you are logged in to; also codex and pi
  --runtime manual         paste each prompt into a chat window yourself
`protorun setup` shows what this machine has, and saves your choice.""",
    "no_subject": "If it needs a subject, add --brief FILE.",
    "no_tests": "`protorun new protocol NAME` writes a protocol with its test.",
    "not_waiting": "Use: protorun show {run}",
    "prompt_too_long": _OTHER_MODEL,
    "protocol_clash": "To see the paths: protorun protocols --json",
    "run_busy": "Look at it with: protorun show {run}",
    "run_exists": "Or carry on with: protorun resume {run}",
    "several_requests": "Say which with --to ID.",
    "store_unusable": "PROTORUN_HOME or --store names another place for runs.",
    "template": "Use: protorun fork {run} --from {round} --protocol FILE",
    "unknown_choice": 'For free text, use: {choice} --text "..."',
    "unknown_columns": "If they have other names: --column NAME=COLUMN",
    "unknown_cost": "In place of --max-cost, use --max-tokens or --max-calls.",
    "unknown_role": "To see the roles: protorun roles",
    "unknown_tokens": "Use --max-calls.",
    "unusable_replies": _OTHER_MODEL,
}


def advised(text: str, code: str | None, about: Mapping[str, str] | None = None) -> str:
    """The text, then the advice, unless that needs a particular which is not known."""
    try:
        advice = _ADVICE[code or ""].format_map(about or {})
    except KeyError:
        return text
    if code == "bad_input":
        advice = advice.replace("--input brief=VALUE", "--brief TEXT|FILE")
    return f"{text}\n{advice}" if text else advice


def explained(error: ProtorunError) -> str:
    return advised(str(error), error.code, error.about)
