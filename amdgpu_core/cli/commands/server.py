"""`amdgpu server`."""

import sys
from typing import Annotated
lazy import subprocess

from amdgpu_core.cli.parameters import CliArgument
lazy from amdgpu_core.cli.server.launcher import run_with_server


def run_server(
    command: Annotated[list[str], CliArgument(metavar="-- COMMAND...", help="The build to run, such as make -j16.")],
) -> None:
    """Run a command, and execute its amdgpu, amdgpu-cc and amdgpu-mc calls in persistent worker processes."""
    sys.exit(run_with_server(command) if sys.platform == "linux" else subprocess.call(command))
