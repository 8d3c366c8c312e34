"""`amdgpu link`."""

from typing import Annotated

from amdgpu_core.cli.console import get_input_name, read_input_view, write_binary
from amdgpu_core.cli.parameters import CliArgument, CliOption
lazy from amdgpu_core.api import link_files
lazy from amdgpu_core.linker.inputs import LinkInput
lazy from amdgpu_core.linker.options import LinkOptions


def run_link(
    objects: Annotated[list[str], CliArgument(help="Relocatable objects and static archives.")],
    output: Annotated[str, CliOption("--output", "-o", metavar="OUT", help="The code object to write.")],
    build_id: Annotated[bool, CliOption("--build-id", help="Add a note with a hash of the contents.")] = False,
    whole_archive: Annotated[
        bool, CliOption("--whole-archive", help="Link every member of an archive, not only the referenced ones.")
    ] = False,
) -> None:
    """Link relocatable objects into one loadable code object."""
    files = [LinkInput(get_input_name(path), read_input_view(path), whole_archive) for path in objects]
    write_binary(output, link_files(files, LinkOptions("sha1" if build_id else "")))
