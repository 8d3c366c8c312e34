"""Translates the arguments that clang passes to ld.lld."""

import os
from collections.abc import Iterator, Sequence

from amdgpu_core.cli.compat.options import read_option_value
from amdgpu_core.cli.console import UsageError
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.linker.options import LinkOptions, parse_build_id
from amdgpu_core.support.records import Record

_IGNORED_FLAGS = frozenset(
    {
        *("shared", "Bshareable", "no-undefined", "Bsymbolic", "Bsymbolic-functions", "Bstatic", "Bdynamic", "static"),
        *("start-group", "end-group", "(", ")", "as-needed", "no-as-needed", "E", "export-dynamic", "no-gc-sections"),
        *("fatal-warnings", "no-fatal-warnings", "warn-common", "color-diagnostics", "no-color-diagnostics"),
        *("demangle", "no-demangle", "eh-frame-hdr", "no-eh-frame-hdr", "enable-new-dtags", "disable-new-dtags"),
        *("allow-shlib-undefined", "no-allow-shlib-undefined", "no-undefined-version", "icf=none", "no-threads"),
        *("compress-debug-sections=none", "relax", "no-relax", "sort-common", "discard-none", "no-pie", "nostdlib"),
    }
)
_IGNORED_PREFIXES = ("O", "lto-", "thinlto-", "threads=", "error-limit=", "hash-style=", "color-diagnostics=")
_IGNORED_VALUE_FLAGS = ("plugin-opt", "mllvm", "m", "rpath", "rpath-link", "sysroot")
_IGNORED_KEYWORDS = (
    *("defs", "now", "lazy", "relro", "norelro", "noexecstack", "execstack", "combreloc", "nocombreloc", "text"),
    *("notext", "separate-code", "noseparate-code"),
)
"""The values of `-z` that do not affect what ROCm's loader reads."""
_STRIP_MODES = {"s": "all", "strip-all": "all", "S": "debug", "strip-debug": "debug"}
_LONG_NAMES = {"L": "library-path", "l": "library", "u": "undefined", "z": "keyword"}


class LinkerInput(Record):
    path: str
    is_whole_archive: bool = False


def parse_linker_arguments(arguments: Sequence[str]) -> tuple[LinkOptions, list[LinkerInput]]:
    """Return the options and the input files in order. Raise UsageError for an unsupported flag.

    An argument that contains NUL is a placeholder for an input file.
    """
    options, is_whole_archive = LinkOptions(), False
    flags = list(_parse_flags(iter(arguments)))
    if any(name != "input" and "\0" in value for name, value in flags):
        raise UsageError("a linker option is followed by an input file instead of its value")
    directories = [value for name, value in flags if name == "library-path"]
    inputs = []
    for name, value in flags:
        if name in ("input", "library"):
            inputs.append(
                LinkerInput(value if name == "input" else _find_library(value, directories), is_whole_archive)
            )
        elif name in ("whole-archive", "no-whole-archive"):
            is_whole_archive = name == "whole-archive"
        elif name == "build-id":
            options = options._replace(build_id=parse_build_id(value))
        elif name == "undefined":
            options = options._replace(required_symbols=(*options.required_symbols, value))
        elif name == "strip" and options.strip != "all":
            options = options._replace(strip=value)
    return options, inputs


def _parse_flags(arguments: Iterator[str]) -> Iterator[tuple[str, str]]:
    for argument in arguments:
        flag = argument.lstrip("-")
        name, separator, value = flag.partition("=")
        if flag == argument or not flag:
            yield "input", argument
        elif flag in ("whole-archive", "no-whole-archive"):
            yield flag, ""
        elif flag in _STRIP_MODES:
            yield "strip", _STRIP_MODES[flag]
        elif name == "build-id":
            yield name, value if separator else "sha1"
        elif name in ("library-path", "library", "undefined", *_IGNORED_VALUE_FLAGS):
            yield name, value if separator else read_option_value(argument, arguments)
        elif flag in _IGNORED_FLAGS or flag.startswith(_IGNORED_PREFIXES):
            continue
        elif argument[1] in _LONG_NAMES and not flag.startswith(("undefined-", "unresolved-", "unique")):
            value = argument[2:] or read_option_value(argument, arguments)
            if argument[1] == "z" and value not in _IGNORED_KEYWORDS:
                raise _make_unsupported_error(f"-z {value}")
            yield _LONG_NAMES[argument[1]], value
        else:
            raise _make_unsupported_error(argument)


def _make_unsupported_error(argument: str) -> UsageError:
    return UsageError(f"the linker option {argument} is not supported", "assemble with -c, and link with ld.lld")


def _find_library(name: str, directories: list[str]) -> str:
    file_name = name[1:] if name.startswith(":") else f"lib{name}.a"
    for directory in directories:
        if os.path.exists(path := os.path.join(directory, file_name)):
            return path
    hint = f"searched {', '.join(directories)}" if directories else "add its directory with -L"
    raise Rejected(f"cannot find {file_name} for -l{name}", hint, code="file")
