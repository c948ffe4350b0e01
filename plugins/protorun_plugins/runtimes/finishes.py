"""What the reasons that services give for ending a reply mean."""

from typing import Literal

from protorun import Request

Finish = Literal["stop", "truncated", "refused"]

_REASONS: dict[Finish, str] = {
    "stop": "stop end_turn stop_sequence eos eos_token end complete completed normal",
    "truncated": "length max_tokens max_output_tokens model_length model_context_window_exceeded"
    " pause_turn",
    "refused": "refusal content_filter content_filtered sensitive safety recitation"
    " guardrail_intervened schema_enforcement_failed",
}
KNOWN_FINISHES = {word: finish for finish, words in _REASONS.items() for word in words.split()}


def finish_of(reason: object, request: Request) -> Finish:
    """Services keep adding reasons, and a new one is nearly always a way of stopping early."""
    if not reason:
        # Some small servers end a reply properly and give none.
        request.notice(
            "The service does not say why a reply ended, so a cut one may pass as whole."
        )
        return "stop"
    if finish := KNOWN_FINISHES.get(str(reason).lower()):
        return finish
    request.warn(f"A reply ended with the unknown reason `{reason}`, so it counts as cut off.")
    return "truncated"
