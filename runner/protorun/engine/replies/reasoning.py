"""Telling an open model's reasoning from its answer, where the server left both in the text."""

import re

_TAGS = ("think", "thinking", "thought", "reasoning", "seed:think", "mm:think")
# What opens and what closes the reasoning.
_MARKERS = (
    *((f"<{tag}>", f"</{tag}>") for tag in _TAGS),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
    ("<|channel>thought", "<channel|>"),
)
_ESCAPED = [(re.escape(start), re.escape(end)) for start, end in _MARKERS]
BLOCK = "|".join(rf"{start}.*?(?:{end}|\Z)" for start, end in _ESCAPED)
_FLAGS = re.DOTALL | re.IGNORECASE
# How gpt-oss writes it with its special tokens stripped, and how `ollama run` prints it.
_IN_WORDS = r"analysis.*?assistantfinal|Thinking\.{3}\n.*?\n\.{3}done thinking\."
_LEADING = re.compile(rf"\s*+(?:{BLOCK}|{_IN_WORDS})", _FLAGS)
# A reply may show a marker as code or in quotation marks, or use it as a word of a sentence.
_SHOWN = r"""```.*?(?:```|\Z)|`[^`\n]*+`|(?<=["'“‘「(])[<\[◁][^\s"'”’」)]{1,40}+["'”’」)]"""
_MARKER = r"[<\[◁][^\s>\]▷]{1,40}+[>\]▷]"
_HAN = r"[\u4e00-\u9fff]"
_AS_A_WORD = (
    rf"(?<=\w ){_MARKER}(?= (?-i:[a-z])|[,.])|(?<={_HAN}) ?{_MARKER}(?= ?{_HAN}|[，。、])"
    rf"|^(?: {{4}}|\t)[ \t]*+{_MARKER}"
)
_LATER = re.compile(
    rf"{_SHOWN}|(?P<line>^<think>.*?</think>\n*+)|{BLOCK}|{_AS_A_WORD}"
    rf"|(?P<end>{'|'.join(end for _, end in _ESCAPED)})",
    _FLAGS | re.MULTILINE,
)
_AROUND_THE_ANSWER = re.compile(
    r"\A\s*+<\|(?:begin_of_solution|START_RESPONSE)\|>"
    r"|<\|(?:end_of_solution|END_RESPONSE|return)\|>\s*+\Z"
)


def without_leading_reasoning(text: str) -> str:
    start = 0
    while found := _LEADING.match(text, start):
        start = found.end()
    return _AROUND_THE_ANSWER.sub("", text[start:])


def without_later_reasoning(text: str) -> str:
    """Some chat templates open the block themselves, so that only its end is in the reply."""
    ends = [found.end() for found in _LATER.finditer(text) if found["end"]]
    return without_leading_reasoning(text[ends[-1] :]) if ends else text


def without_blocks(text: str) -> str:
    return re.sub(BLOCK, "", text, flags=_FLAGS)


def without_inner_reasoning(text: str) -> str:
    """Between two lines of prose. A prompt may well ask for the other tags there, so they stay."""
    return _LATER.sub(lambda found: "" if found["line"] else found[0], text)
