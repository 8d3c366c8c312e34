"""Writes the translated modules to a staging directory, and runs Cython on them."""

import sys
from collections.abc import Mapping
from pathlib import Path

from setuptools import Extension

from build_support.primitives import PRIMITIVES, PRIMITIVES_MODULE
from build_support.translate import Mode, Module, TranslationError, get_module_path

STAGING_DIRECTORY = Path("build/native")
_CYTHON_DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,
    "infer_types": True,
    "auto_pickle": False,
    "binding": False,
}


def stage_extensions(
    table: Mapping[str, Mode | Mapping[str, Mode]], directory: Path = STAGING_DIRECTORY
) -> list[Extension]:
    """Translate the modules of `table` (see native.py) into `directory`. Raises TranslationError."""
    members_by_extension = {name: {name: entry} if isinstance(entry, Mode) else entry for name, entry in table.items()}
    pending = {name for members in members_by_extension.values() for name in members}
    _write_if_changed(directory / get_module_path(PRIMITIVES_MODULE).with_suffix(".pxd"), PRIMITIVES)
    modules: dict[str, Module] = {}
    extensions = []
    for extension_name, modes in members_by_extension.items():
        for name, mode in modes.items():
            if name in modules:
                raise TranslationError(f"{name} is listed twice as a compiled module")
            pending.remove(name)
            modules[name] = Module(name, extension_name, mode, modules)
            if later := sorted(modules[name].imported_modules & pending):  # its calls would go through Python
                raise TranslationError(f"{name} imports {later[0]}, so it must be listed after that module")
        members = [modules[name] for name in modes]
        _resolve_name_collisions(members)
        extensions.append(_stage_extension(directory, extension_name, members))
    for module in modules.values():
        if module.extension_name != module.name:
            (directory / module.path.with_suffix(".pxd")).unlink(missing_ok=True)  # from an earlier build
            extensions.append(_stage_source(directory, module.name, _generate_reexport_stub(module), "-O0"))
    return extensions


def run_cython(extensions: list[Extension], directory: Path = STAGING_DIRECTORY) -> list[Extension]:
    """Return the staged `extensions` with C files as their sources."""
    from Cython.Build import cythonize  # an uncompiled install does not need Cython

    translated: list[Extension] = cythonize(  # type: ignore[no-untyped-call]
        extensions, include_path=[str(directory)], compiler_directives=_CYTHON_DIRECTIVES, quiet=True
    )
    return translated


def _write_if_changed(path: Path, content: str) -> None:
    """An unchanged file keeps its modification time, so that it is not compiled again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text("utf-8") != content:
        path.write_text(content, "utf-8")


def _resolve_name_collisions(members: list[Module]) -> None:
    """The members of an extension share one namespace. Give a repeated constant a suffix, and reject other repeats."""
    origins: dict[str, str] = {}
    for index, member in enumerate(members):
        for name, origin in member.global_names:
            if origins.setdefault(name, origin) != origin:
                if origin != member.name or not name.isupper():
                    raise TranslationError(
                        f"{member.name}: the name {name} from {origin} collides with {name} from {origins[name]}"
                        f" in the extension {member.extension_name}; rename one of them"
                    )
                member.renamed_globals[name] = f"{name}_{index}"


def _get_exports(member: Module) -> dict[str, str]:
    """Return the extension's name for each public name that `member` defines."""
    names = [name for name, origin in member.global_names if origin == member.name and not name.startswith("_")]
    return {name: member.renamed_globals.get(name, name) for name in names}


def _generate_reexport_stub(member: Module) -> str:
    exports = _get_exports(member).items()
    return "".join(f"from {member.extension_name} import {global_name} as {name}\n" for name, global_name in exports)


def _generate_registration(members: list[Module]) -> str:
    """The table is one string, because Cython generates C code for each item of a literal."""
    table = ";".join(" ".join([member.name, *map("=".join, _get_exports(member).items())]) for member in members)
    return f"\nfrom {PRIMITIVES_MODULE} import register_unity_members\nregister_unity_members(globals(), {table!r})\n"


def _stage_extension(directory: Path, name: str, members: list[Module]) -> Extension:
    declarations = [line for member in members for line in member.generate_declarations()]
    _write_if_changed(directory / get_module_path(name).with_suffix(".pxd"), "\n".join([*declarations, ""]))
    # Cython does not defer annotations as Python does: without this import it evaluates them.
    header = "from __future__ import annotations\nimport cython\n"
    source = header + "".join(member.generate_source() for member in members)
    if len(members) > 1:
        source += _generate_registration(members)
    is_unchecked = any(member.mode is Mode.UNCHECKED for member in members)
    return _stage_source(directory, name, source, "-O3" if is_unchecked else "-O2")


def _stage_source(directory: Path, name: str, source: str, optimization_flag: str) -> Extension:
    path = get_module_path(name)
    _write_if_changed(directory / path, source)
    for package in path.parents[:-1]:
        _write_if_changed(directory / package / "__init__.py", "")
    flags = [] if sys.platform == "win32" else [optimization_flag, "-g0", "-fwrapv"]
    if sys.platform == "linux":
        flags.append("-fno-plt")
    if flags and optimization_flag == "-O3":  # Python's own flags reserve a register for the frame pointer
        flags.append("-fomit-frame-pointer")
    return Extension(name, [str(directory / path)], extra_compile_args=flags)
