"""Finds the member of a container that a new code object replaces."""

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.targets import Target
from amdgpu_core.objects.code_object import DESCRIPTOR_SUFFIX, CodeObject
from amdgpu_core.objects.elf.reader import FileContent
from amdgpu_core.objects.offload.containers import LISTING_HINT, ContainerMember, format_list, iterate_members
from amdgpu_core.support.records import Record


class ReplacedMember(Record):
    member: ContainerMember
    code_object: CodeObject


def list_kernel_names(code_object: CodeObject) -> set[str]:
    names = {name.removesuffix(DESCRIPTOR_SUFFIX) for name in code_object.descriptor_symbols_by_name}
    return names | {kernel.name for kernel in code_object.kernels}


def select_replaced_member(data: FileContent, new: CodeObject, index: int | None, kernel: str | None) -> ReplacedMember:
    """Return the member of `data` that has `index` and `kernel`, if set. Raise Rejected unless there is exactly one.

    Among the members with a target that `new` runs on, prefer the most kernels in common, and then an equal target ID.
    """
    kernel_names = list_kernel_names(new) if kernel is None else {kernel}
    target_ids: dict[str, None] = {}
    best_match, best_rank = None, (-1, False)
    best_descriptions: list[str] = []
    for member in iterate_members(data):
        if index not in (None, member.member_index):
            continue
        if member.target.partition(":")[0] not in ("", new.target.name):
            target_ids[member.target] = None
            continue
        old = CodeObject(member.data)
        target_ids[old.target.id] = None
        if _can_replace_target(new.target, old.target):
            rank = len(kernel_names & list_kernel_names(old)), old.target.id == new.target.id
            if rank > best_rank:
                best_match, best_rank, best_descriptions = (member, old), rank, []
            if rank == best_rank:
                best_descriptions.append(f"{member.member_index} ({old.target.id})")
    if not target_ids:
        raise Rejected(f"no code object in the file has the index {index}", LISTING_HINT, code="target")
    if best_match is None:
        subject = "the file has code objects for" if index is None else f"code object {index} is for"
        message = f"the new code object is for {new.target.id}, but {subject} {format_list(list(target_ids))}"
        raise Rejected(message, "assemble it for the target of the code object that it replaces", code="target")
    if kernel is not None and not best_rank[0]:
        raise Rejected(f"no code object for {new.target.id} has a kernel named {kernel}", LISTING_HINT, code="target")
    if len(best_descriptions) > 1:
        hint = f"select one with --index: {format_list(best_descriptions)}"
        raise Rejected(f"the file contains {len(best_descriptions)} matching code objects", hint, code="target")
    if best_match[1].header.os_abi != new.header.os_abi:
        message = f"the new code object has OS ABI {new.header.os_abi}, but the old one {best_match[1].header.os_abi}"
        raise Rejected(message, "assemble it for the same triple", code="target")
    return ReplacedMember(*best_match)


def _can_replace_target(new: Target, old: Target) -> bool:
    """Return whether code for `new` runs wherever code for `old` does."""
    return new.name == old.name and set(new.settings) <= set(old.settings)
