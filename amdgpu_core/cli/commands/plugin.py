"""`amdgpu plugin`."""

import shlex
import zlib
from itertools import count
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from amdgpu_core.cli.console import STANDARD_STREAM, UsageError, convert_to_usage_error, write_output
from amdgpu_core.diagnostics import Rejected
lazy from amdgpu_core.isa.instruction_set import InstructionSet
lazy from amdgpu_core.registry.discovery import PLUGINS_GROUP
lazy from amdgpu_core.registry.manager import get_registry
lazy from amdgpu_core.registry.validation import TARGET_NAME_SYNTAX, is_target_name

run_plugin = typer.Typer(help="Create plugins, which add targets.", no_args_is_help=True)

_TEMPLATE_DIRECTORY = Path(__file__).with_name("plugin_template")
_EXAMPLE_ENCODING = "VOP3"
_EXAMPLE_HWREG_ID = 63
_RESERVED_PROPERTY_BITS = range(15, 11, -1)
_REQUIRED_DIRECTIVES = (".amdhsa_next_free_vgpr", ".amdhsa_next_free_sgpr", ".amdhsa_accum_offset")
_UNASSIGNED_MACHINES = range(0x80, 0x100)


@run_plugin.command("new")
def create_plugin(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A directory that is empty or does not exist yet.")],
    target: Annotated[str, typer.Option(metavar="NAME", help="The name of the new target.")],
    extends: Annotated[str, typer.Option(metavar="ID", help="The installed target that the new one extends.")],
) -> None:
    """Create a package that adds a target, with example additions and their tests."""
    values = _build_template_values(target.lower(), extends)
    try:
        directory.mkdir(parents=True, exist_ok=True)  # before the check: this can make `new/../old` valid
        if any(directory.iterdir()):
            raise UsageError(f"{directory} is not empty", "specify a new or empty directory")
        for template in sorted(_TEMPLATE_DIRECTORY.rglob("*.in")):
            parts = template.relative_to(_TEMPLATE_DIRECTORY).with_suffix("").parts
            path = directory.joinpath(*(values["package"] if part == "package" else part for part in parts))
            path.parent.mkdir(parents=True, exist_ok=True)
            write_output(str(path), Template(template.read_text(encoding="utf-8")).substitute(values))
    except OSError as error:
        raise Rejected(f"cannot use {directory} as a directory: {error.strerror}", code="file") from None
    # pip would interpret a relative path without a slash as the name of a distribution.
    quoted_path = shlex.quote(str(directory.absolute()))
    write_output(
        STANDARD_STREAM,
        f"Wrote a plugin for {values['target']}. To try it:\n"
        f"  pip install -e {quoted_path} pytest\n"
        f"  pytest {quoted_path}\n"
        "Its README.md shows how to assemble the new instruction.\n",
    )


def _build_template_values(name: str, extends: str) -> dict[str, str]:
    if not is_target_name(name):
        raise UsageError(f"{name!r} is not a valid target name", f"a name is {TARGET_NAME_SYNTAX}")
    with convert_to_usage_error():
        base_target = get_registry().get_target(extends)
    installed_targets = get_registry().list_targets()
    if conflicting_targets := [target for target in installed_targets if name in (target.name, *target.aliases)]:
        raise UsageError(
            f"{get_registry().get_defining_plugin(conflicting_targets[0])} already defines the target {name}",
            "choose another name",
        )
    # The `_plugin` suffix prevents a collision with amdgpu's own packages for any target name.
    identifier = name.replace("-", "_")
    # A hash of `name` selects the ELF machine number, so that independently written plugins rarely collide.
    free_machines = sorted(set(_UNASSIGNED_MACHINES) - {target.machine for target in installed_targets})
    ancestor_count = len(base_target.ancestors)  # the base target may also have been generated from this template
    suffix = str(ancestor_count or "")
    instruction_set = get_registry().get_instruction_set(base_target.configured())
    major, minor, stepping = base_target.version
    return {
        "target": name,
        "extends": base_target.id,
        "distribution": f"amdgpu-{name}-plugin",
        "package": f"amdgpu_{identifier}_plugin",
        "group": PLUGINS_GROUP,
        "machine": f"0x{free_machines[zlib.crc32(name.encode()) % len(free_machines)]:X}",
        "version": str((major, minor, stepping + 1)),
        "suffix": suffix,
        **_select_free_opcode(instruction_set),
        "hwreg": f"HW_REG_EXAMPLE{suffix}",
        "hwreg_id": str(_EXAMPLE_HWREG_ID - ancestor_count),
        "directive": f"example{suffix}",
        "directive_bit": str(_RESERVED_PROPERTY_BITS[ancestor_count % len(_RESERVED_PROPERTY_BITS)]),
        "required_directives": _format_required_directives(instruction_set),
        "hazard": f"example{suffix}-result",
    }


def _select_free_opcode(instruction_set: InstructionSet) -> dict[str, str]:
    """Return the template values for the first unused opcode in the range of the example's table."""
    tables = instruction_set.tables
    table = next((table for table in tables if table.variants[0].format.name == _EXAMPLE_ENCODING), None)
    if table is None or instruction_set.descriptor is None:
        raise UsageError(
            f"the generated plugin extends {_EXAMPLE_ENCODING} and the kernel descriptor, "
            f"and {instruction_set.target.name} does not have both",
            "extend another target, or write the plugin as docs/plugin-tutorial.md describes",
        )
    used_opcodes = {
        variant.opcode_base + row[0]
        for variants, row in instruction_set.iterate_entries()
        for variant in variants
        if variant.format.name == _EXAMPLE_ENCODING
    }
    opcode = next(opcode for opcode in count(min(row[0] for row in table.rows)) if opcode not in used_opcodes)
    position, width = table.variants[0].format.opcode.pieces[0]
    return {"opcode": f"0x{opcode:X}", "opcode_position": str(position), "opcode_mask": f"0x{(1 << width) - 1:X}"}


def _format_required_directives(instruction_set: InstructionSet) -> str:
    directives = instruction_set.descriptor.directives if instruction_set.descriptor else ()
    return "\n".join(f"  {name} 4" for name in _REQUIRED_DIRECTIVES if name in directives)
