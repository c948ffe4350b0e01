"""click's completion for bash and zsh, taught the words that have `=` or `:` in them."""

import re

from click.shell_completion import BashComplete, CompletionItem, ZshComplete, add_completion_class

_BREAKS = ("=", ":")


class _Bash(BashComplete):
    """bash hands over `a=local` as three words, and replaces only what follows the last break."""

    def get_completion_args(self) -> tuple[list[str], str]:
        before, typed = super().get_completion_args()
        words: list[str] = []
        for word in [*before, typed]:
            if words and word and (word in _BREAKS or words[-1].endswith(_BREAKS)):
                words[-1] += word
            else:
                words.append(word)
        return words[:-1], words[-1]

    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        # click has already taken the option off `--option=value`.
        kept = re.sub(r"^--[^=]*=|[^=:]*$", "", incomplete)
        found = super().get_completions(args, incomplete)
        return [CompletionItem(str(item.value).removeprefix(kept), item.type) for item in found]


class _Zsh(ZshComplete):
    """zsh replaces the whole of `--option=value`, so the option is put back."""

    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        option, equals, _ = incomplete.partition("=")
        kept = option + equals if equals and option.startswith("--") else ""
        found = super().get_completions(args, incomplete)
        return [CompletionItem(f"{kept}{item.value}", item.type, item.help) for item in found]


def teach_shells() -> None:
    add_completion_class(_Bash)
    add_completion_class(_Zsh)
