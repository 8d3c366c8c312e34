"""Formats kernel descriptors and ELF notes as directives."""

from contextlib import suppress
from functools import lru_cache
from itertools import repeat
from typing import Any
lazy import re

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.disasm import formatting
from amdgpu_core.isa.descriptors import ENTRY_FIELD_OFFSET, DescriptorLayout
from amdgpu_core.isa.targets import LLVM24, Target
from amdgpu_core.objects.code_object import CodeObject, FunctionInfo
from amdgpu_core.objects.elf import model, notes
from amdgpu_core.objects.elf.header import OS_ABIS, build_header
from amdgpu_core.registry.manager import get_registry
lazy from amdgpu_core.objects.elf.isa_note import pack_isa_note, unpack_isa_version
lazy from amdgpu_core.objects.metadata.document import format_metadata, pack_document
lazy from amdgpu_core.objects.metadata.pal import parse_pal_metadata
lazy from amdgpu_core.objects.metadata.unpacking import unpack_document
lazy from amdgpu_core.objects.metadata.v2 import format_v2_metadata, pack_v2, unpack_v2, unpack_v2_leniently
lazy from amdgpu_core.objects.metadata.yaml_writer import format_yaml
lazy from amdgpu_core.registry.triples import format_architecture

_TARGET_KEY = b"amdhsa.target"


def format_end_padding(target: Target) -> str:
    """Return the lines that must follow the last instruction of a section, past which the hardware prefetches."""
    values, key = get_registry().get_cached_values(target.name), ("end_padding", *target)
    if key not in values:
        abi = get_registry().get_instruction_set(target).kernel_abi
        values[key] = "".join(f"\t{line}\n" for line in (abi.end_padding if abi else ()))
    return str(values[key])


def needs_llvm24_triple(code_object: CodeObject) -> bool:
    """Return whether the target, the ELF header or else the metadata shows that the file is LLVM 24's."""
    target, header = code_object.target, code_object.header
    if target.has(LLVM24):
        return True
    if target.llvm22_switches:
        old_header, new_header = (
            build_header(target.select_encodings(is_llvm24=is_llvm24), header.os_abi, code_object.version)
            for is_llvm24 in (False, True)
        )
        if old_header != new_header:
            return header == new_header
    for kind, content in code_object.elf.iterate_notes():
        if kind == notes.METADATA and (offset := content.rfind(_TARGET_KEY)) >= 0:
            return b"amdgpu" in content[offset + len(_TARGET_KEY) :][:8]  # after the string's length
    return False


def format_target_directives(code_object: CodeObject, is_llvm24: bool) -> str:
    """Return the directives that select the code object version and the target."""
    os_abi = code_object.header.os_abi
    os_name = next((name for name in OS_ABIS if OS_ABIS[name] == os_abi), "unknown")
    version = f"\t.amdhsa_code_object_version {code_object.version}\n" if os_abi == model.OSABI_HSA else ""
    architecture = format_architecture(code_object.target) if is_llvm24 else "amdgcn"
    return f'{version}\t.amdgcn_target "{architecture}-amd-{os_name}--{code_object.target.id}"\n'


def format_descriptor(kernel: FunctionInfo, name: str, version: int) -> str:
    """Return the descriptor block of `kernel`. Raise Rejected if no block assembles to its bytes."""
    assert kernel.layout is not None
    descriptor = kernel.descriptor
    if kernel.symbol.kind == model.STT_AMDGPU_HSA_KERNEL:
        settings = kernel.layout.decode(descriptor, version).items()
        fields = "".join([f"\t\t{field} = {kernel.layout.format_value(field, value)}\n" for field, value in settings])
        return f"\t.amd_kernel_code_t\n{fields}\t.end_amd_kernel_code_t\n"
    without_entry = descriptor[:ENTRY_FIELD_OFFSET] + bytes(8) + descriptor[ENTRY_FIELD_OFFSET + 8 :]
    return f"\t.amdhsa_kernel {name}\n{_format_settings(kernel.layout, without_entry, version)}\t.end_amdhsa_kernel\n"


@lru_cache(256)  # many kernels of a library have identical settings
def _format_settings(layout: DescriptorLayout, descriptor: bytes, version: int) -> str:
    settings = layout.decode(descriptor, version)
    return "".join(map(_format_setting, repeat(layout), settings, settings.values()))


@lru_cache(1024)
def _format_setting(layout: DescriptorLayout, name: str, value: int) -> str:
    return f"\t\t{name} {layout.format_value(name, value)}\n"


def format_notes(code_object: CodeObject, kernel: str | None) -> str:
    """Format all notes but the build ID. With `kernel`, omit the metadata of the other kernels."""
    selected_notes = [(kind, content) for kind, content in code_object.elf.iterate_notes() if kind != notes.BUILD_ID]
    return "".join(f"\n{_format_note(code_object, kind, content, kernel)}" for kind, content in selected_notes)


def _format_note(code_object: CodeObject, kind: notes.NoteKind, content: bytes, kernel: str | None) -> str:
    reason = ""
    try:
        if text := _format_note_directive(code_object, kind, content, kernel):
            return text
    except Rejected as error:
        if kernel is not None:
            raise
        reason = formatting.format_comment(f"This note is printed as raw data: {error.message}.")
    flags = "a" * (code_object.header.os_abi == model.OSABI_HSA)
    is_text = kind in (notes.V2_METADATA, notes.ISA_NAME)
    body = _format_text_note(kind, content) if is_text else formatting.format_data(notes.pack_note(kind, content))
    return f'{reason}\t.pushsection .note,"{flags}",@note\n{formatting.format_alignment(4)}{body}\t.popsection\n'


def _format_text_note(kind: notes.NoteKind, content: bytes) -> str:
    """The note's size is a difference of labels, so its text can be edited."""
    lines = "".join(f"\t.ascii {formatting.quote_string(line)}\n" for line in content.splitlines(keepends=True))
    header = f"\t.long {len(kind.owner) + 1}, 2f - 1f, {kind.number}\n\t.asciz {formatting.quote_string(kind.owner)}\n"
    return f"{header}{formatting.format_alignment(4)}1:\n{lines}2:\n{formatting.format_alignment(4)}"


def _format_note_directive(code_object: CodeObject, kind: notes.NoteKind, content: bytes, kernel: str | None) -> str:
    os_abi = code_object.header.os_abi
    if os_abi == model.OSABI_HSA and code_object.version == 2:
        return _format_v2_note(code_object, kind, content, kernel)
    if kind != notes.METADATA:
        return ""
    if os_abi == model.OSABI_PAL:
        return _format_block("amdgpu_pal_metadata", format_metadata(content, parse_pal_metadata))
    if kernel is not None:
        content = pack_document(_filter_kernels(unpack_document(content), "amdhsa.kernels", ".symbol", f"{kernel}.kd"))
    return _format_block("amdgpu_metadata", format_metadata(content)) if os_abi == model.OSABI_HSA else ""


def _format_v2_note(code_object: CodeObject, kind: notes.NoteKind, content: bytes, kernel: str | None) -> str:
    if kind == notes.V2_VERSION and len(content) == 8:
        major, minor = (int.from_bytes(content[offset : offset + 4], "little") for offset in (0, 4))
        return f"\t.hsa_code_object_version {major},{minor}\n"
    if kind == notes.V2_ISA and (layout := code_object.get_instruction_set().descriptor):
        version, header_layout = unpack_isa_version(content), layout.kernel_code()
        if content == pack_isa_note(header_layout.noted_version(code_object.target.version)):
            return "\t.hsa_code_object_isa\n"
        if content == pack_isa_note(header_layout.noted_version(version)):
            return '\t.hsa_code_object_isa {},{},{},"AMD","AMDGPU"\n'.format(*version)
    return _format_v2_metadata(content, kernel) if kind == notes.V2_METADATA else ""


def _format_v2_metadata(content: bytes, kernel: str | None) -> str:
    """Return an empty string if `content` has bytes that are invalid in a metadata block."""
    directive = "amd_amdgpu_hsa_metadata"
    with suppress(Rejected):
        selected = (
            content if kernel is None else pack_v2(_filter_kernels(unpack_v2(content), "Kernels", "Name", kernel))
        )
        return _format_block(directive, format_v2_metadata(selected))
    if kernel is not None:
        content = format_yaml(_filter_kernels(unpack_v2_leniently(content), "Kernels", "Name", kernel)).encode()
    if not re.fullmatch(rb"[\t\n -~]*\n", content) or f".end_{directive}".encode() in content:
        return ""
    return f"\t.{directive} verbatim\n{content.decode()}\t.end_{directive}\n"


def _format_block(directive: str, text: str) -> str:
    return f"\t.{directive}\n{text}\t.end_{directive}\n"


def _filter_kernels(document: Any, kernels_key: str, name_key: str, name: str) -> Any:
    """Return `document` with only the kernel entries whose `name_key` is `name`."""
    if not isinstance(document, dict) or not isinstance(document.get(kernels_key), list):
        return document
    entries = [entry for entry in document[kernels_key] if isinstance(entry, dict) and entry.get(name_key) == name]
    return document | {kernels_key: entries}
