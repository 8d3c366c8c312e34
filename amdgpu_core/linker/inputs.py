"""Reads the input files of a link: relocatable objects and static archives."""

from collections.abc import Iterable

from amdgpu_core.diagnostics import AssemblyError, Diagnostic, Rejected, make_file_error
from amdgpu_core.objects.archive import iterate_archive_members
from amdgpu_core.objects.elf.model import ObjectFile
from amdgpu_core.objects.elf.reader import FileContent, is_amdgpu_elf, read_object
from amdgpu_core.objects.magic import is_archive
from amdgpu_core.support.records import Record
lazy from amdgpu_core.linker.archives import select_needed_inputs


class LinkInput(Record):
    name: str
    """The file name in diagnostics."""
    content: FileContent
    is_whole_archive: bool = False
    """Whether every member is linked, if the file is an archive."""


def read_link_inputs(files: Iterable[LinkInput], required_symbols: Iterable[str]) -> list[tuple[str, ObjectFile]]:
    """Return the name and contents of each object to link. Raise AssemblyError with every error."""
    inputs: list[tuple[str, ObjectFile]] = []
    lazy_indices: set[int] = set()
    errors: list[Diagnostic] = []
    name = ""
    for name, content, is_whole_archive in files:
        object_name = name
        try:
            if not is_archive(content):
                inputs.append((name, read_object(content)))
                continue
            for member_name, member in iterate_archive_members(content):
                if is_amdgpu_elf(member):
                    if not is_whole_archive:
                        lazy_indices.add(len(inputs))
                    object_name = f"{name}({member_name})"
                    inputs.append((object_name, read_object(member)))
                    object_name = name
        except Rejected as error:
            errors += make_file_error(error, object_name).diagnostics
    if errors:
        raise AssemblyError(errors)
    if lazy_indices:
        inputs = select_needed_inputs(inputs, lazy_indices, required_symbols)
    if not inputs:
        hint = "an archive supplies only the members that are referenced; pass --whole-archive to link all of them"
        raise make_file_error(Rejected("there is no AMD GPU object to link", hint, code="undefined"), name)
    return inputs
