"""`amdgpu extract`."""

import os
from typing import Annotated

from amdgpu_core.cli.console import STANDARD_STREAM, format_table, write_binary, write_output
from amdgpu_core.cli.inputs import BinaryFileArgument, TargetIdOption, open_binary
from amdgpu_core.cli.options import parse_target_option
from amdgpu_core.cli.parameters import CliOption
from amdgpu_core.diagnostics import Rejected, make_file_error
lazy from amdgpu_core.objects.offload.containers import iterate_members

_FILE_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789+-"


def run_extract(
    file: BinaryFileArgument,
    output: Annotated[
        str | None, CliOption("--output", "-o", metavar="DIR", help="Write the code objects to this directory.")
    ] = None,
    target: TargetIdOption = None,
) -> None:
    """List the code objects in a container, such as a bundle or a HIP library, and write them to a directory."""
    selected_target = parse_target_option(target)
    stem = "stdin" if file == STANDARD_STREAM else os.path.basename(file).partition(".")[0]
    rows = [["INDEX", "TARGET", "BYTES", "FILE"]]
    with open_binary(file) as data:
        for member in iterate_members(data, selected_target):
            target_id = member.resolve_target_id(selected_target)
            # The index makes the file name unique. The target ID is untrusted, and could contain a path separator.
            sanitized_id = "".join(char if char in _FILE_NAME_CHARACTERS else "_" for char in target_id[:64])
            path = os.path.join(output or "", f"{stem}-{member.member_index}-{sanitized_id}.hsaco")
            if output is not None:
                _create_directory(output)
                write_binary(path, [member.data])
            rows.append([str(member.member_index), target_id, str(len(member.data)), path])
    write_output(STANDARD_STREAM, format_table([row[: 3 if output is None else 4] for row in rows]))


def _create_directory(path: str) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise make_file_error(Rejected(f"cannot create the directory: {error.strerror}", code="file"), path) from None
