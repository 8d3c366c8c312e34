"""Builds a bundle from code objects, and replaces a code object in a container."""

from collections.abc import Iterable

from amdgpu_core.diagnostics import Diagnostic, Location, Rejected, make_file_error
from amdgpu_core.objects.code_object import CodeObject
from amdgpu_core.objects.elf import structures as elf
from amdgpu_core.objects.elf.model import OSABI_HSA
from amdgpu_core.objects.elf.reader import FileContent, is_amdgpu_elf
from amdgpu_core.objects.magic import is_binary, is_bundle
from amdgpu_core.objects.offload.bundle_writer import (
    BUNDLE_ALIGNMENT,
    DEFAULT_COMPRESSION,
    build_bundle,
    replace_bundle_entry,
)
lazy from amdgpu_core.objects.offload.host_writer import replace_host_bundle
lazy from amdgpu_core.objects.symbol_names import select_name
lazy from amdgpu_core.patching.interface import find_interface_changes
lazy from amdgpu_core.patching.kernels import replace_kernel
lazy from amdgpu_core.patching.selection import ReplacedMember, list_kernel_names, select_replaced_member

type NamedFile = tuple[str, FileContent]
"""A file's name in diagnostics, and its contents."""

_MIN_TARGET_ID_VERSION = 4
"""For earlier code object versions, the runtime takes the target from the ELF header instead of the entry's name."""


def bundle_code_objects(files: Iterable[NamedFile], is_compressed: bool) -> bytes:
    """Return an offload bundle for HIP. Raise AssemblyError if an input is invalid, or if two targets conflict."""
    contents_by_name: dict[str, FileContent] = {}
    earlier_files: dict[str, list[tuple[str, dict[str, bool]]]] = {}
    name = "<code objects>"
    try:
        for name, content in files:
            code_object = _read_code_object(content)
            target, settings = code_object.target, dict(code_object.target.settings)
            if code_object.header.os_abi != OSABI_HSA:
                raise Rejected("HIP loads only code objects for amdhsa", "assemble it for that triple", code="target")
            for other_name, other_settings in earlier_files.setdefault(target.name, []):
                if settings == other_settings or settings.keys() != other_settings.keys():
                    hint = "link code objects for one target together; otherwise they must set the same features"
                    raise Rejected(f"the target {target.id} conflicts with that of {other_name}", hint, code="target")
            earlier_files[target.name].append((name, settings))
            kind = "hipv4" if code_object.version >= _MIN_TARGET_ID_VERSION else "hip"
            contents_by_name[f"{kind}-amdgcn-amd-amdhsa--{target.id}"] = content
        if not contents_by_name:
            raise Rejected("there is no code object to bundle")
        return build_bundle(contents_by_name, DEFAULT_COMPRESSION if is_compressed else None)
    except Rejected as error:
        raise make_file_error(error, name) from None


def replace_code_object(
    container_file: NamedFile, new_file: NamedFile, index: int | None, kernel: str | None
) -> tuple[FileContent | bytearray, list[Diagnostic]]:
    """Return the container with the new code object, or only its `kernel`, and warnings. Raise AssemblyError."""
    (container_name, container), (new_name, content) = container_file, new_file
    try:
        new = _read_code_object(content)
        if kernel is not None:
            kernel = select_name(sorted(list_kernel_names(new)), kernel)
    except Rejected as error:
        raise make_file_error(error, new_name) from None
    try:
        replaced = select_replaced_member(container, new, index, kernel)
        messages = list(find_interface_changes(replaced.code_object, new, kernel))
        if kernel is not None:
            content, variable_messages = replace_kernel(replaced.code_object, new, kernel)
            messages += variable_messages
        result = _write_container(container, replaced, content)
    except Rejected as error:
        raise make_file_error(error, container_name) from None
    return result, [Diagnostic("warning", "interface", message, Location(new_name)) for message in messages]


def _read_code_object(content: FileContent) -> CodeObject:
    if not is_amdgpu_elf(content):
        hint = (
            "extract its code objects with `amdgpu extract`" if is_binary(content) else "assemble it with `amdgpu asm`"
        )
        raise Rejected("this is not a code object", hint, code="format")
    code_object = CodeObject(content)
    if not code_object.elf.is_linked:
        raise Rejected("this is a relocatable object", "link it with `amdgpu link`", code="format")
    return code_object


def _write_container(data: FileContent, replaced: ReplacedMember, content: FileContent) -> FileContent | bytearray:
    if is_amdgpu_elf(data):
        return content
    bundle, entry = replaced.member.bundle, replaced.member.entry
    if not (bundle and entry and (is_bundle(data) or data[: len(elf.MAGIC)] == elf.MAGIC)):
        hint = "for an archive, extract the member with `ar`, and patch that"
        raise Rejected("only a code object in an offload bundle or in .hip_fatbin can be replaced", hint, code="format")
    if not replaced.code_object.elf.is_linked:
        raise Rejected("the old code object is relocatable", "patch the linked program or library", code="format")
    new_bundle = replace_bundle_entry(bundle, entry, content)
    if not is_bundle(data):
        return replace_host_bundle(data, bundle.file_offset, new_bundle)
    end = bundle.file_offset + bundle.stored_size
    if end < len(data):  # Concatenated bundles keep their alignment.
        new_bundle += bytes((bundle.stored_size - len(new_bundle)) % BUNDLE_ALIGNMENT)
    return b"".join([data[: bundle.file_offset], new_bundle, data[end:]])
