"""The `amdgpu` command. Subcommand NAME is the function `run_NAME` in the module NAME of `commands` or `compat`."""

import sys
from importlib import import_module
from types import FunctionType
from typing import Annotated, Any

lazy import typer

lazy from amdgpu_core.cli.parameters import parse_without_typer, wrap_for_typer
lazy from amdgpu_core.cli.version import format_version

COMMANDS = (
    "asm",
    "link",
    "disasm",
    "info",
    "extract",
    "bundle",
    "replace",
    "explain",
    "check",
    "analyze",
    "diff",
    "targets",
    "plugin",
    "server",
    "lsp",
)
COMPAT_COMMANDS = frozendict(mc="Assemble with llvm-mc's flags.", cc="Assemble and link with clang's flags.")
"""The help text of each command that parses its own arguments, because typer cannot parse their syntax."""


def _load_command(name: str) -> Any:
    package = "compat" if name in COMPAT_COMMANDS else "commands"
    return getattr(import_module(f"amdgpu_core.cli.{package}.{name}"), f"run_{name}")


def build_application() -> typer.Typer:
    application = typer.Typer(
        name="amdgpu",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )

    def show_version(is_requested: bool) -> None:
        if is_requested:
            typer.echo(format_version())
            raise typer.Exit

    @application.callback()
    def handle_global_options(
        version: Annotated[
            bool,
            typer.Option("--version", callback=show_version, is_eager=True, help="Show the version and build type."),
        ] = False,
    ) -> None:
        """An assembler, disassembler and checker for AMD GPUs."""

    for name in COMMANDS:
        command = _load_command(name)
        if isinstance(command, typer.Typer):
            application.add_typer(command, name=name)
        else:
            application.command(name)(wrap_for_typer(command))
    for name, help_text in COMPAT_COMMANDS.items():
        application.command(name, help=help_text)(lambda: None)  # only for --help; `_dispatch_command` runs them
    return application


def _dispatch_command(name: str, arguments: list[str]) -> object:
    if name in COMPAT_COMMANDS:
        return _load_command(name)(arguments)
    if name in COMMANDS and isinstance(command := _load_command(name), FunctionType):
        parameter_values = parse_without_typer(command, arguments)
        if parameter_values is not None:
            return command(**parameter_values)
    return build_application()()


def run_program(program: str) -> object:
    """Run `sys.argv` as the command line of `program`, which is `amdgpu` or one of COMPAT_COMMANDS."""
    if program in COMPAT_COMMANDS:
        return _dispatch_command(program, sys.argv[1:])
    return _dispatch_command("".join(sys.argv[1:2]), sys.argv[2:])
