"""The console scripts. Under `amdgpu server` they import nothing but the client."""

import _frozen_importlib
import _thread
import gc
import os
import sys

lazy from amdgpu_core.cli.console import run_command
lazy from amdgpu_core.cli.main import run_program
lazy from amdgpu_core.cli.module_cache import ModuleCache
lazy from amdgpu_core.cli.server.client import run_on_server
lazy from amdgpu_core.support import disk_cache

SOCKET_VARIABLE = "AMDGPU_SERVER_SOCKET"
_LOCAL_COMMANDS = ("server", "plugin", "lsp")
"""These start processes or load code of their own, which must not stay in a worker."""


def _start_program(program: str) -> None:
    gc.disable()  # almost all objects stay reachable until the process exits
    _skip_import_locks()
    # `sys.path` lists a zip archive that rarely exists, and plugin discovery would import `zipfile` to open it.
    sys.path[:] = [entry for entry in sys.path if not entry.endswith(".zip") or os.path.exists(entry)]
    socket_path = os.environ.get(SOCKET_VARIABLE)
    if socket_path and not (program == "amdgpu" and "".join(sys.argv[1:2]) in _LOCAL_COMMANDS):
        run_on_server(socket_path, program)
    if None in (sys.stdout, sys.stderr):
        _replace_closed_streams()
    module_cache = ModuleCache()
    sys.meta_path.insert(0, module_cache)
    disk_cache.exit_actions = []
    exit_status = run_command(lambda: run_program(program))
    if exit_status == 0:
        disk_cache.run_exit_actions()
    module_cache.save_modules()
    os._exit(exit_status)  # interpreter finalization would add a fifth to a short run


def _skip_import_locks() -> None:
    """Import without locks while there is one thread. They take a twentieth of a short run."""
    if sys.version_info[:2] != (3, 15):  # the functions are private, so another version may differ
        return
    bootstrap = vars(_frozen_importlib)
    load_with_locks, load_without_locks = bootstrap["_find_and_load"], bootstrap["_find_and_load_unlocked"]

    def load_module(name: str, import_parent: object, **options: object) -> object:
        load = load_with_locks if name in sys.modules or _thread._count() else load_without_locks
        return load(name, import_parent, **options)

    bootstrap["_find_and_load"] = load_module


def _replace_closed_streams() -> None:
    """Open each closed output stream read-only, so that writes fail and no other file gets its descriptor."""
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        if getattr(sys, name) is None:
            if (null_descriptor := os.open(os.devnull, os.O_RDONLY)) != descriptor:
                os.dup2(null_descriptor, descriptor)
                os.close(null_descriptor)
            setattr(sys, name, os.fdopen(descriptor, "w", errors="backslashreplace", closefd=False))


def start_amdgpu() -> None:
    _start_program("amdgpu")


def start_cc() -> None:
    _start_program("cc")


def start_mc() -> None:
    _start_program("mc")
