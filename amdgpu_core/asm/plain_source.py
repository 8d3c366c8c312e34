"""Writes a source as plain assembly, which llvm-mc turns into the same object: the format `asm`."""

from amdgpu_core.asm.listing import format_listing
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.objects.elf.model import OSABI_HSA

_MIN_TARGET_ID_VERSION = 4
"""Earlier code object versions have another syntax for the target."""


def format_plain_source(parser: AsmParser) -> str:
    """Format the source map of `parser`, after directives that state what the options have selected."""
    context, lines = parser.context, []
    options, body = context.options, format_listing(parser, show_encodings=False, is_plain_source=True)
    if context.os_abi == OSABI_HSA and not context.declared_version:
        lines.append(f".amdhsa_code_object_version {context.code_object_version}")
    has_target_id = context.os_abi == OSABI_HSA and context.code_object_version >= _MIN_TARGET_ID_VERSION
    if has_target_id and "\t.amdgcn_target" not in body:
        lines.append(f'.amdgcn_target "amdgcn-amd-amdhsa--{context.get_target().id}"')
    lines += [f".set {name}, {value}" for name, value in options.defines]
    return "".join(f"\t{line}\n" for line in lines) + body
