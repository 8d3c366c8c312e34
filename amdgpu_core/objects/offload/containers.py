"""Selects code objects from a container: an offload bundle or binary, a host file, an archive, or one code object."""

from collections.abc import Iterator
from contextlib import suppress

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.targets import Target
from amdgpu_core.objects.archive import iterate_archive_members
from amdgpu_core.objects.elf import structures as elf
from amdgpu_core.objects.elf.model import SHT_NOBITS
from amdgpu_core.objects.elf.reader import FileContent, is_amdgpu_elf, read_host_sections
from amdgpu_core.objects.magic import BUNDLE_MAGIC, PACKAGER_MAGIC, is_archive, is_binary, is_bundle
from amdgpu_core.objects.offload.bundles import HOST_SECTION, Bundle, BundleEntry, iterate_bundles
from amdgpu_core.support import limits
from amdgpu_core.support.records import Record
lazy from amdgpu_core.objects.code_object import CodeObject, is_compatible_target
lazy from amdgpu_core.objects.offload.packager import iterate_images
lazy from amdgpu_core.objects.symbol_names import select_name
lazy from amdgpu_core.registry.manager import get_registry

LISTING_HINT = "`amdgpu info` lists the code objects and their kernels"
_MAX_LISTED_MEMBERS = 12
_MAX_NESTING_DEPTH = 4
_PACKAGER_SECTION = ".llvm.offloading"
_BITCODE_MAGIC = b"BC\xc0\xde"
_UNKNOWN_TARGET = "unknown"


class ContainerMember(Record):
    member_index: int
    """The zero-based index among all the code objects in the file."""
    target: str
    """The target ID, or empty if the file is a single code object."""
    data: FileContent
    bundle: Bundle | None = None
    entry: BundleEntry | None = None
    """The entry of `bundle` that contains `data`."""

    def resolve_target_id(self, selected_target: Target | None) -> str:
        """Return `target`, or else the ID in the ELF header. Raise Rejected if that contradicts `selected_target`."""
        return self.target or CodeObject(self.data, selected_target).target.id


def iterate_members(data: FileContent, target: Target | None = None) -> Iterator[ContainerMember]:
    """Yield the code objects in `data`, filtered by `target` if set. Raise Rejected if there are none.

    As in HIP's runtime, a generic code object matches `target` unless its bundle has one for the processor itself.
    Code objects outside bundles count as one bundle.
    """
    if is_amdgpu_elf(data):
        yield ContainerMember(0, "", data)
        return
    if not is_binary(data):
        hint = "to read raw machine code, use --raw with a target"
        raise Rejected("this is not a code object, an offload bundle, an archive or a HIP program", hint, code="format")
    reader, has_match = _ContainerReader(), False
    target_ids: dict[str, None] = {}
    unbundled_members: list[ContainerMember] = []
    for members in reader.iterate_groups(memoryview(data), 0, 0):
        target_ids |= dict.fromkeys(member.target for member in members)
        if target and members and members[0].bundle is None:
            unbundled_members += members
        elif selected_members := _select_members(members, target):
            has_match = True
            yield from selected_members
    yield from (selected_members := _select_members(unbundled_members, target))
    if not (has_match or selected_members):
        hint = (
            f"it contains code objects for {format_list(list(target_ids))}"
            if target_ids
            else "it contains LLVM bitcode, which is compiled when the program is linked"
            if reader.has_bitcode
            else f"a host file has its code objects in {HOST_SECTION} or {_PACKAGER_SECTION}"
        )
        raise Rejected(f"the file contains no code object{f' for {target.id}' if target else ''}", hint, code="target")


class _ContainerReader:
    def __init__(self) -> None:
        self.has_bitcode = False
        self._member_count = 0
        self._unpacked_bytes_left = limits.UNPACKED_BYTES

    def iterate_groups(self, view: memoryview, file_offset: int, depth: int) -> Iterator[list[ContainerMember]]:
        """Yield the code objects of each bundle in `view`, and each other code object alone. Skip other formats."""
        if depth > _MAX_NESTING_DEPTH:
            raise limits.LimitExceededError(f"containers are nested more than {_MAX_NESTING_DEPTH} deep")
        children: Iterator[memoryview] = iter(())
        if self._is_code_object(view):
            yield [self._create_member(_read_target_id(view), view)]
        elif is_bundle(view):
            yield from self._iterate_bundles(view, file_offset)
        elif is_archive(view):
            children = (content for _, content in iterate_archive_members(view))
        elif view[:4] == PACKAGER_MAGIC:
            children = iterate_images(view, PACKAGER_MAGIC)
        elif view[: len(elf.MAGIC)] == elf.MAGIC:
            for name, header in read_host_sections(view):
                content = view[header.offset : header.offset + header.size * (header.kind != SHT_NOBITS)]
                if name == HOST_SECTION:
                    yield from self._iterate_bundles(content, header.offset)
                elif name.startswith((_PACKAGER_SECTION, BUNDLE_MAGIC.decode())):
                    yield from self.iterate_groups(content, header.offset, depth + 1)
        for child in children:
            yield from self.iterate_groups(child, 0, depth + 1)

    def _iterate_bundles(self, view: memoryview, file_offset: int) -> Iterator[list[ContainerMember]]:
        for bundle in iterate_bundles(view, file_offset, self._unpacked_bytes_left):
            self._unpacked_bytes_left -= len(bundle.content) if bundle.compression else 0
            yield [
                self._create_member(entry.target, content)._replace(bundle=bundle, entry=entry)
                for entry in bundle.entries
                if self._is_code_object(content := bundle.content[entry.offset : entry.offset + entry.size])
            ]

    def _is_code_object(self, view: memoryview) -> bool:
        self.has_bitcode |= view[:4] == _BITCODE_MAGIC
        return is_amdgpu_elf(view)

    def _create_member(self, target_id: str, content: memoryview) -> ContainerMember:
        self._member_count += 1
        return ContainerMember(self._member_count - 1, target_id, content)


def _read_target_id(content: memoryview) -> str:
    """Return _UNKNOWN_TARGET for an invalid code object, so that the container's other members can still be read."""
    with suppress(Rejected):
        return CodeObject(content).target.id
    return _UNKNOWN_TARGET


def _select_members(members: list[ContainerMember], target: Target | None) -> list[ContainerMember]:
    if target is None:
        return members
    exact_members = [member for member in members if member.target.partition(":")[0] == target.name]
    return [member for member in exact_members if _matches_target(member, target)] or [
        member for member in members if "generic" in member.target and _matches_target(member, target)
    ]


def _matches_target(member: ContainerMember, target: Target) -> bool:
    with suppress(Rejected):
        return is_compatible_target(get_registry().get_target(member.target), target)
    return False


def iterate_selected_members(
    data: FileContent, target: Target | None, kernel: str | None, index: int | None
) -> Iterator[ContainerMember]:
    """Yield the code objects that match `target`, `kernel` and `index`. Raise Rejected if there are none."""
    has_match = False
    for member in iterate_members(data, target):
        if index in (None, member.member_index) and (
            kernel is None or not member.target or _has_kernel(member, kernel)
        ):
            has_match = True
            yield member
    if not has_match and kernel is not None:
        members = (member for member in iterate_members(data, target) if index in (None, member.member_index))
        names = [function.name for member in members for function in CodeObject(member.data).functions]
        scope = f"code object {index}" if index is not None else f"the code for {target.id}" if target else "the file"
        if names and (name := select_name(names, kernel, scope)) != kernel:
            yield from iterate_selected_members(data, target, name, index)
            return
    if not has_match:
        criteria = [f"has the index {index}"] * (index is not None) + [f"has a kernel named {kernel}"] * bool(kernel)
        message = f"no code object{f' for {target.id}' if target else ''} in the file {' and '.join(criteria)}"
        raise Rejected(message, LISTING_HINT, code="target")


def select_code_object(data: FileContent, target: Target | None, kernel: str | None, index: int | None) -> FileContent:
    """Return the code object that matches `target`, `kernel` and `index`. Raise Rejected unless exactly one does."""
    first_match: FileContent = b""
    match_descriptions = []
    for member in iterate_selected_members(data, target, kernel, index):
        first_match = first_match or member.data
        match_descriptions.append(f"{member.member_index} ({member.target})")
    if len(match_descriptions) > 1:
        hint = f"select one with --target, --kernel or --index: {format_list(match_descriptions)}"
        raise Rejected(f"the file contains {len(match_descriptions)} matching code objects", hint, code="target")
    return first_match


def _has_kernel(member: ContainerMember, kernel: str) -> bool:
    data = bytes(member.data)
    return kernel.encode(errors="surrogateescape") in data and kernel in CodeObject(data).symbols_by_name


def format_list(items: list[str]) -> str:
    omitted_count = len(items) - _MAX_LISTED_MEMBERS
    return ", ".join(items[:_MAX_LISTED_MEMBERS]) + (f" and {omitted_count} more" if omitted_count > 0 else "")
