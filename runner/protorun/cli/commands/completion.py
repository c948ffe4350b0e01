import click

from protorun.cli.output import emit


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete in a shell.

    It completes commands, options, protocols, runs, runtimes, formats, inputs and gate choices.

    \b
    bash, in ~/.bashrc:                   eval "$(protorun completion bash)"
    zsh, in ~/.zshrc after compinit:      eval "$(protorun completion zsh)"
    fish, in ~/.config/fish/config.fish:  protorun completion fish | source
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    emit(completer(context.find_root().command, {}, "protorun", "_PROTORUN_COMPLETE").source())
