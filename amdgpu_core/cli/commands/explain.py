"""`amdgpu explain`."""

from typing import Annotated

from amdgpu_core.cli.console import STANDARD_STREAM, print_diagnostics, write_output
from amdgpu_core.cli.options import parse_target_option
from amdgpu_core.cli.parameters import CliArgument, CliOption
lazy from amdgpu_core.explanation import explain_instruction


def run_explain(
    text: Annotated[list[str], CliArgument(help="An instruction, its bytes or dwords in hex, or a mnemonic.")],
    target: Annotated[
        str | None, CliOption("--target", "-t", metavar="ID", help="The target ID. Optional for a mnemonic.")
    ] = None,
    wave: Annotated[int | None, CliOption(metavar="32|64", help="The wave size. Default: from the target.")] = None,
) -> None:
    """Show an instruction's encoding as bit fields, or show a mnemonic's forms and the targets that have it."""
    explanation = explain_instruction(" ".join(text), parse_target_option(target, wave), wave, print_diagnostics)
    write_output(STANDARD_STREAM, explanation)
