"""Translates clang's arguments to llvm-mc's options, and to the additional options of the driver."""

import os
from collections.abc import Iterator

from amdgpu_core.cli.compat.options import read_option_value
from amdgpu_core.cli.compat.response_files import expand_response_files
from amdgpu_core.cli.console import STANDARD_STREAM, UsageError
from amdgpu_core.diagnostics import nearest
from amdgpu_core.support.records import Record
lazy from amdgpu_core.cli.compat.ignored_flags import IGNORED_VALUE_FLAGS, is_ignored_flag

LANGUAGE_ASSEMBLER, LANGUAGE_ASSEMBLER_WITH_CPP, LANGUAGE_NONE = "assembler", "assembler-with-cpp", "none"
LINKER_ARGUMENT = "linker"
"""The `language` of an argument for the linker, whose position among the input files matters."""

type _Flag = tuple[str, str]
"""An option name and a value."""

_VALUE_FLAGS = {
    **dict.fromkeys(["-target", "--target="], "triple"),
    "-mcpu=": "mcpu",
    "-mcode-object-version=": "amdhsa-code-object-version",
    **dict.fromkeys(["-o", "--output=", "--output"], "o"),
    **dict.fromkeys(["-I", "--include-directory=", "--include-directory"], "I"),
    **dict.fromkeys(["-x", "--language=", "--language"], "language"),
    "-MF": "depfile",
    "-MT": "literal-goal",
    "-MQ": "goal",
    "-Xassembler": "assembler",
    **dict.fromkeys(["-Xclangas=", "-Xclangas"], "cc1as"),
    **dict.fromkeys(["-mllvm=", "-mllvm"], "llvm"),
    "-Xpreprocessor": "preprocessor",
    "-Xlinker": LINKER_ARGUMENT,
    **dict.fromkeys(["-fdebug-prefix-map=", "-ffile-prefix-map="], "fdebug-prefix-map"),
    **dict.fromkeys(["-fdebug-compilation-dir=", "-ffile-compilation-dir="], "fdebug-compilation-dir"),
    "-fdebug-compilation-dir": "fdebug-compilation-dir",
    "-fdebug-default-version=": "dwarf-version",
    "--allow=": "allow",
}
"""The option name of each flag. The value is joined to the flag, or is the next argument if the flag has no `=`."""
_MACRO_FLAGS = ("-D", "-U")
_PATH_FLAGS = ("-include", "-imacros", "-isystem", "-iquote", "-idirafter")
_LINKER_FLAGS = ("-L", "-l", "-u", "-z")
_FORWARDED_FLAGS = (*_MACRO_FLAGS, *_PATH_FLAGS, *_LINKER_FLAGS)
"""The flags with a value that the preprocessor or the linker receives unchanged."""

_FEATURES = {name: name for name in ("xnack", "sramecc", "cumode", "tgsplit", "wavefrontsize64")}
_FEATURES["sram-ecc"] = "sramecc"
_DEBUG_FLAGS = ("", "1", "2", "3", "gdb", "gdb1", "gdb2", "gdb3", "lldb", "dwarf", "dwarf32", "full", "used", "mlt")
_SWITCHES = {
    **{f"-m{flag_name}": ("mattr", f"+{name}") for flag_name, name in _FEATURES.items()},
    **{f"-mno-{flag_name}": ("mattr", f"-{name}") for flag_name, name in _FEATURES.items()},
    **{f"-g{suffix}": ("debug", "on") for suffix in (*_DEBUG_FLAGS, "line-tables-only", "line-directives-only")},
    **{f"-gdwarf-{version}": ("debug", version) for version in "2345"},
    **dict.fromkeys(["-g0", "-ggdb0"], ("debug", "")),
    **dict.fromkeys(["-c", "--compile"], ("c", "")),
    **dict.fromkeys(["-E", "--preprocess"], ("E", "")),
    **dict.fromkeys(["-M", "-MM"], ("M", "")),
    "-fsyntax-only": ("syntax-only", ""),
    "-s": (LINKER_ARGUMENT, "-s"),
    **{flag: ("preprocessor", flag) for flag in ("-P", "-C", "-CC", "-dM", "-dD", "-undef", "-trigraphs")},
    **dict.fromkeys(["-w", "--no-warnings"], ("no-warn", "")),
    **dict.fromkeys(["-MD", "-MMD"], ("write-depfile", "")),
    **dict.fromkeys(["-Qunused-arguments", "-Wno-unused-command-line-argument"], ("quiet", "")),
    **dict.fromkeys(["-v", "--verbose"], ("verbose", "")),
    **dict.fromkeys(["--help", "-help"], ("print", "help")),
    "--version": ("print", "version"),
    "-dumpversion": ("print", "version-number"),
    **dict.fromkeys(["-dumpmachine", "-print-target-triple", "--print-target-triple"], ("print", "triple")),
}

_ASSEMBLER_SWITCHES = {
    **dict.fromkeys(["-W", "--no-warn", "-massembler-no-warn"], ("no-warn", "")),
    **dict.fromkeys(["--fatal-warnings", "-massembler-fatal-warnings"], ("fatal-warnings", "")),
    **{flag: option for flag, option in _SWITCHES.items() if flag.startswith("-gdwarf-") or flag == "-g"},
}
_ASSEMBLER_VALUE_FLAGS = {
    **dict.fromkeys(["-defsym", "--defsym"], "defsym"),
    "-target-feature": "mattr",
    "-target-cpu": "mcpu",
    "-triple": "triple",
    "-mllvm": "llvm",
}
_IGNORED_ASSEMBLER_FLAGS = (
    *("--noexecstack", "-mnoexecstack", "-mrelax-all", "-mrelax-relocations=no", "-mrelax-relocations=yes"),
    *("--nocompress-debug-sections", "-nocompress-debug-sections", "--compress-debug-sections=none"),
)
_IGNORED_LLVM_PREFIXES = (
    "amdgpu-",
    "enable-",
    "disable-",
    "inline",
    "unroll-",
    "pragma-",
    "greedy-",
    "lsr-",
    "misched",
)

_LANGUAGES_BY_SUFFIX = {
    ".s": LANGUAGE_ASSEMBLER,
    ".asm": LANGUAGE_ASSEMBLER,
    ".S": LANGUAGE_ASSEMBLER_WITH_CPP,
    ".sx": LANGUAGE_ASSEMBLER_WITH_CPP,
}
_COMPILED_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".cl", ".cu", ".hip", ".ll", ".bc")
_UNSUPPORTED_FLAG_HINTS = {
    "-mno-code-object-v3": "code object version 2 is inferred from the source's directives",
    "--offload-arch": "specify the processor with -mcpu",
    "-march": "specify the processor with -mcpu",
    "-r": "put the objects in a static archive, or run ld.lld -r",
}


class InputFile(Record):
    path: str
    language: str


def parse_clang_arguments(command_line: list[str]) -> tuple[dict[str, list[str]], list[InputFile]]:
    """Return the values of each option by name, and the inputs. Raise UsageError for an unsupported flag."""
    options: dict[str, list[str]] = {"dwarf-version": ["5"]}
    inputs = []
    language = LANGUAGE_NONE

    def add_options(flags: Iterator[_Flag]) -> None:
        for name, value in flags:
            options.setdefault(name, []).append(value)

    for name, value in _parse_driver_flags(expand_response_files(command_line)):
        if name == "language":
            language = value
        elif name == "input":
            inputs.append(InputFile(value, _get_input_language(value, language)))
        elif name == LINKER_ARGUMENT:
            inputs.append(InputFile(value, LINKER_ARGUMENT))
        else:
            options.setdefault(name, []).append(value)
    add_options(_parse_assembler_flags(iter([*options.get("assembler", ()), *options.get("cc1as", ())])))
    add_options(_parse_llvm_flags(options.get("llvm", [])))
    add_options(_parse_preprocessor_flags(iter(options.get("preprocessor", ()))))
    debug_values = options.get("debug", [""])
    options["dwarf-version"] += filter(str.isdigit, debug_values)
    if debug_values[-1]:
        options["g"] = []
    return options, inputs


def _parse_driver_flags(arguments: Iterator[str]) -> Iterator[_Flag]:
    for argument in filter(None, arguments):
        if argument == "--":
            yield from (("input", path) for path in arguments)
        elif argument == STANDARD_STREAM or not argument.startswith("-"):
            yield "input", argument
        elif argument in _SWITCHES:
            yield _SWITCHES[argument]
        elif name := {"-Wa,": "assembler", "-Wl,": LINKER_ARGUMENT, "-Wp,": "preprocessor"}.get(argument[:4]):
            yield from ((name, part) for part in argument[4:].split(",") if part)
        elif flag := next((flag for flag in _VALUE_FLAGS if argument.startswith(flag)), ""):
            yield _VALUE_FLAGS[flag], _parse_flag_value(flag, argument, arguments)
        elif argument in IGNORED_VALUE_FLAGS:
            read_option_value(argument, arguments)
        elif is_ignored_flag(argument):
            continue
        elif flag := next((flag for flag in _FORWARDED_FLAGS if argument.startswith(flag)), ""):
            name = LINKER_ARGUMENT if flag in _LINKER_FLAGS else "preprocessor"
            yield from ((name, flag), (name, _parse_flag_value(flag, argument, arguments)))
        else:
            name = argument.partition("=")[0]
            raise _make_unsupported_error(
                "option", argument, _UNSUPPORTED_FLAG_HINTS.get(name) or nearest(name, [*_VALUE_FLAGS, *_SWITCHES])
            )


def _parse_flag_value(flag: str, argument: str, arguments: Iterator[str]) -> str:
    if argument == flag and not flag.endswith("="):
        return read_option_value(argument, arguments)
    return argument.removeprefix(flag)


def _parse_assembler_flags(arguments: Iterator[str]) -> Iterator[_Flag]:
    """Parse the values of `-Wa` and of `-Xclangas`."""
    for argument in arguments:
        flag, separator, value = argument.partition("=")
        if flag in _ASSEMBLER_VALUE_FLAGS:
            yield _ASSEMBLER_VALUE_FLAGS[flag], value if separator else read_option_value(argument, arguments)
        elif argument.startswith("-I"):
            yield "I", _parse_flag_value("-I", argument, arguments)
        elif argument in _ASSEMBLER_SWITCHES:
            yield _ASSEMBLER_SWITCHES[argument]
        elif argument not in _IGNORED_ASSEMBLER_FLAGS:
            hint = nearest(flag, [*_ASSEMBLER_VALUE_FLAGS, *_ASSEMBLER_SWITCHES])
            raise _make_unsupported_error("assembler option", argument, hint)


def _parse_llvm_flags(arguments: list[str]) -> Iterator[_Flag]:
    for argument in arguments:
        name, _, value = argument.lstrip("-").partition("=")
        if name == "amdhsa-code-object-version":
            yield name, value
        elif not name.startswith(_IGNORED_LLVM_PREFIXES):
            raise _make_unsupported_error("LLVM option", argument, "")


def _parse_preprocessor_flags(arguments: Iterator[str]) -> Iterator[_Flag]:
    """Yield cpp's arguments as the option `cpp`, with each macro joined to its flag."""
    for argument in arguments:
        flag = next((flag for flag in (*_MACRO_FLAGS, *_PATH_FLAGS, "-I") if argument.startswith(flag)), "")
        if flag in _MACRO_FLAGS:
            yield "cpp", flag + _parse_flag_value(flag, argument, arguments)
        elif flag:
            yield from (("cpp", flag), ("cpp", _parse_flag_value(flag, argument, arguments)))
        elif argument in ("-MD", "-MMD"):
            yield from (("write-depfile", ""), ("depfile", read_option_value(argument, arguments)))
        elif _SWITCHES.get(argument) == ("preprocessor", argument):
            yield "cpp", argument
        else:
            raise _make_unsupported_error("preprocessor option", argument, "")


def _make_unsupported_error(category: str, argument: str, hint: str) -> UsageError:
    return UsageError(f"the {category} {argument} is not supported", hint)


def _get_input_language(path: str, explicit_language: str) -> str:
    suffix = os.path.splitext(path)[1]
    if explicit_language not in (LANGUAGE_ASSEMBLER, LANGUAGE_ASSEMBLER_WITH_CPP, LANGUAGE_NONE) or (
        explicit_language == LANGUAGE_NONE and suffix in _COMPILED_SUFFIXES
    ):
        raise UsageError(f"cannot compile {path}: this command only assembles and links", "compile it with clang")
    if explicit_language != LANGUAGE_NONE:
        return explicit_language
    return LANGUAGE_ASSEMBLER if path == STANDARD_STREAM else _LANGUAGES_BY_SUFFIX.get(suffix, LANGUAGE_NONE)
