"""`amdgpu lsp`."""

import os
from typing import Annotated
lazy from importlib.util import find_spec

from amdgpu_core.cli.parameters import CliOption
from amdgpu_core.diagnostics import Rejected
lazy from amdgpu_core.cli.module_cache import disable_caches
lazy from amdgpu_core.lsp.server import serve_standard_streams


def run_lsp(
    stdio: Annotated[bool, CliOption("--stdio", help="Has no effect. Some editors pass it.")] = False,
) -> None:
    """Run the language server for an editor, on standard input and output."""
    if find_spec("pygls") is None:
        hint = "install the extra `lsp`: run pip install '.[lsp]' in amdgpu's source directory, or pip install pygls"
        raise Rejected("the language server needs the package pygls", hint, code="unsupported")
    disable_caches()
    os.environ["AMDGPU_CACHE_DIR"] = ""  # Neither the server nor its worker writes a file.
    os._exit(serve_standard_streams())  # An ordinary return would save the start-up cache.
