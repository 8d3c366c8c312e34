"""The public functions `assemble`, `link`, `disassemble`, `check` and `fix`, and the steps that the commands share.

The imports are lazy, so that each function loads only the packages that it runs.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from amdgpu_core.diagnostics import AssemblyError, Lossy, Rejected, make_file_error
lazy from amdgpu_core.asm.options import INSERT_DELAYS, INSERT_NOPS, INSERT_WAITS, AssemblerOptions
lazy from amdgpu_core.asm.passes import AssemblyResult, assemble_text
lazy from amdgpu_core.checker.files import AssembledObject, Selection, check_input
lazy from amdgpu_core.checker.findings import Finding
lazy from amdgpu_core.checker.kernel_blocks import verify_blocks
lazy from amdgpu_core.disasm.kernel_directives import format_notes
lazy from amdgpu_core.disasm.symbolizer import Symbolizer
lazy from amdgpu_core.disasm.writer import SourceWriter
lazy from amdgpu_core.isa.targets import Target
lazy from amdgpu_core.linker.driver import link_objects
lazy from amdgpu_core.linker.inputs import LinkInput, read_link_inputs
lazy from amdgpu_core.linker.options import LinkOptions
lazy from amdgpu_core.objects.code_object import CodeObject, wrap_raw_code
lazy from amdgpu_core.objects.elf.header import require_supported_version
lazy from amdgpu_core.objects.elf.reader import FileContent
lazy from amdgpu_core.objects.elf.structures import Chunks
lazy from amdgpu_core.objects.offload.containers import select_code_object
lazy from amdgpu_core.objects.symbol_names import select_name
lazy from amdgpu_core.program import Program
lazy from amdgpu_core.registry.manager import get_registry
lazy from amdgpu_core.support.argument_validation import (
    validate_bytes,
    validate_defines,
    validate_flag,
    validate_iterable,
    validate_optional_integer,
    validate_optional_string,
    validate_path,
    validate_string,
)
lazy from amdgpu_core.support.native import Text, wrap_i64
lazy from amdgpu_core.transforms.fixing import FixResult, fix_source
lazy from amdgpu_core.transforms.pipeline import apply_transforms

_SYMBOL_PUNCTUATION = str.maketrans(".$?", "___")
"""Maps `.`, `$` and `?` to `_`, so that a valid symbol name becomes a Python identifier."""


def assemble(
    source: str | bytes,
    target: str | None = None,
    *,
    name: str | os.PathLike[str] = "<source>",
    wave: int | None = None,
    code_object_version: int | None = None,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    defines: Mapping[str, int] | None = None,
    allow: Iterable[str] = (),
    debug: bool = False,
    insert_waits: bool = False,
    insert_delays: bool = False,
) -> Program:
    """Assemble the text `source`. Raise AssemblyError with every error, or TypeError for an argument's type.

    `target` is a target ID. If `target`, `wave` or `code_object_version` is None, the source's directives select it.
    `name` is the file name in diagnostics, and its directory is searched for includes after `include_dirs`. `defines`
    are predefined symbols, `allow` has the codes of warnings and kernel checks to suppress, and `debug` adds DWARF line
    information. `insert_waits` adds the missing waits and nops, and `insert_delays` the delay instructions.
    """
    name = validate_path("name", name)
    try:
        options = build_options(target, wave, code_object_version, include_dirs, defines, allow, debug)
        text = _encode_source(source)
    except Rejected as error:
        raise make_file_error(error, name) from None
    result = run_assembler(text, name, select_transforms(options, insert_waits, insert_delays))
    try:
        return build_program(result, name)
    finally:
        result.parser.release_resources()


def link(objects: Iterable[Program | bytes] | Mapping[str, Program | bytes], *, build_id: bool = False) -> bytes:
    """Link programs, relocatable objects and static archives into a code object. Raise AssemblyError on failure.

    If `objects` is a mapping, its keys name the inputs in errors. `build_id` adds a note with a hash of the contents.
    """
    build_id = validate_flag("build_id", build_id)
    if isinstance(objects, Mapping):
        named_objects = [(str(key), _validate_object(value)) for key, value in objects.items()]
    else:
        named_objects = [
            (value.name if isinstance(value, Program) else f"<object {number}>", _validate_object(value))
            for number, value in enumerate(validate_iterable("objects", objects), 1)
        ]
    if not named_objects:
        raise make_file_error(Rejected("objects is empty, so there is nothing to link"), "<objects>")
    # A Program is serialized first, so that passing it twice links two distinct objects.
    files = [
        LinkInput(name, value.to_object() if isinstance(value, Program) else value) for name, value in named_objects
    ]
    return b"".join(link_files(files, LinkOptions("sha1" if build_id else "")))


def disassemble(
    data: bytes,
    target: str | None = None,
    *,
    name: str | os.PathLike[str] = "<bytes>",
    wave: int | None = None,
    raw: bool = False,
    kernel: str | None = None,
    index: int | None = None,
    addresses: bool = False,
) -> str:
    """Return source text that assembles to the code, descriptors and metadata in `data`, or raise AssemblyError.

    `data` is a code object, a relocatable object, or a container from which `target`, `kernel` and `index` select
    exactly one code object. If `raw`, it is bare instructions for `target`. `kernel` restricts the output to that
    kernel and the symbols that it references, `addresses` adds each instruction's address and dwords as a comment, and
    `name` is the file name in errors.
    """
    data, name = validate_bytes("data", data), validate_path("name", name)
    target, kernel = validate_optional_string("target", target), validate_optional_string("kernel", kernel)
    wave, index = validate_optional_integer("wave", wave), validate_optional_integer("index", index)
    raw, addresses = validate_flag("raw", raw), validate_flag("addresses", addresses)
    try:
        resolved_target = get_registry().resolve_target_options(target, wave)
        return b"".join(generate_source(data, resolved_target, wave, raw, kernel, index, addresses)).decode()
    except Rejected as error:
        raise make_file_error(error, name) from None


def check(
    source: str | bytes | Program,
    target: str | None = None,
    *,
    name: str | os.PathLike[str] = "<source>",
    wave: int | None = None,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    defines: Mapping[str, int] | None = None,
    allow: Iterable[str] = (),
    baseline: str | bytes | Program | None = None,
    raw: bool = False,
    kernel: str | None = None,
    index: int | None = None,
    redundant: bool = False,
) -> list[Finding]:
    """Return the errors and warnings in source text, a Program, or the bytes of any file that `disassemble` reads.

    The options are those of `assemble` and `disassemble`; `allow` also takes the codes of findings. The findings that
    the earlier version `baseline` has too are omitted. `redundant` adds a warning for each wait or nop that is
    stronger than needed. Raise AssemblyError if an input cannot be assembled or read.
    """
    name = resolve_input_name(source, "name", name, "<source>")
    selection = build_selection(raw, kernel, index)._replace(lists_redundant=validate_flag("redundant", redundant))
    try:
        options = build_options(target, wave, None, include_dirs, defines, allow, False)
        content = convert_input(source)
        baseline_content = None if baseline is None else convert_input(baseline)
    except Rejected as error:
        raise make_file_error(error, name) from None
    report = check_input(content, name, options, selection)
    if baseline_content is not None:
        baseline_selection = selection._replace(kernel=None, member_index=None)
        report = report.remove_baseline(check_input(baseline_content, "<baseline>", options, baseline_selection))
    return report.list_findings()


def fix(
    source: str | bytes,
    target: str | None = None,
    *,
    name: str | os.PathLike[str] = "<source>",
    wave: int | None = None,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    defines: Mapping[str, int] | None = None,
    allow: Iterable[str] = (),
    insert_delays: bool = False,
) -> FixResult:
    """Return the text `source` with its missing waits and nops, as `check --fix` writes it. No file is changed.

    The options are those of `assemble`. Raise AssemblyError if the source, or the fixed one, cannot be assembled.
    """
    name, insert_delays = validate_path("name", name), validate_flag("insert_delays", insert_delays)
    try:
        options = build_options(target, wave, None, include_dirs, defines, allow, False)
        content = _encode_source(source)
    except Rejected as error:
        raise make_file_error(error, name) from None
    return fix_source(content, name, options, insert_delays).build_result()


def build_options(
    target: str | None,
    wave: int | None,
    code_object_version: int | None,
    include_dirs: Iterable[str | os.PathLike[str]],
    defines: Mapping[str, int] | None,
    allow: Iterable[str],
    debug: bool,
) -> AssemblerOptions:
    """Validate the arguments of `assemble`. Raise TypeError for a wrong type, and Rejected for an invalid value."""
    target = validate_optional_string("target", target)
    wave = validate_optional_integer("wave", wave)
    version = validate_optional_integer("code_object_version", code_object_version)
    directories = [
        validate_path("each of include_dirs", path) for path in validate_iterable("include_dirs", include_dirs)
    ]
    symbols = validate_defines(defines)
    allowed_codes = frozenset(validate_string("each of allow", code) for code in validate_iterable("allow", allow))
    debug = validate_flag("debug", debug)

    if version is not None:
        require_supported_version(version)
    if Lossy.code in allowed_codes:
        raise Rejected("[lossy] errors cannot be allowed", "each such error names an exact alternative")
    for symbol, value in symbols.items():
        if symbol == "." or not (symbol.isascii() and symbol.translate(_SYMBOL_PUNCTUATION).isidentifier()):
            raise Rejected(f"cannot define {symbol!r}, which is not a symbol name", code="symbol")
        if not -(1 << 63) <= value < 1 << 64:
            raise Lossy(f"the value of {symbol} does not fit in 64 bits")
    return AssemblerOptions(
        get_registry().resolve_target_options(target, wave),
        wave,
        version,
        include_dirs=tuple(directories),
        defines=tuple((symbol, wrap_i64(value)) for symbol, value in symbols.items()),
        allow=allowed_codes,
        debug=debug,
    )


def build_selection(raw: bool, kernel: str | None, index: int | None) -> Selection:
    return Selection(
        validate_flag("raw", raw), validate_optional_string("kernel", kernel), validate_optional_integer("index", index)
    )


def resolve_input_name(source: object, parameter: str, name: str | os.PathLike[str], default: str) -> str:
    """Return `name`, the value of `parameter`. If it is still `default`, a Program supplies its own name."""
    return source.name if isinstance(source, Program) and name == default else validate_path(parameter, name)


def select_transforms(options: AssemblerOptions, insert_waits: bool, insert_delays: bool) -> AssemblerOptions:
    waits = INSERT_WAITS | INSERT_NOPS if validate_flag("insert_waits", insert_waits) else 0
    delays = INSERT_DELAYS if validate_flag("insert_delays", insert_delays) else 0
    return options._replace(transforms=waits | delays) if waits or delays else options


def run_assembler(text: Text, name: str, options: AssemblerOptions) -> AssemblyResult:
    """Assemble `text`, insert the lines that `options` or its kernel blocks request, and verify those blocks."""
    result = assemble_text(text, name, options)
    if result.needs_transforms:
        result = apply_transforms(result)
    return result if result.parser.kernel_blocks is None else verify_blocks(result)


def build_program(result: AssemblyResult, name: str) -> Program:
    """Return the program in `result`, or raise AssemblyError if `result` has errors."""
    parser, object_file, undefined_symbol_errors = result
    if object_file is None:
        raise AssemblyError(result.diagnostics)
    warnings, includes = tuple(result.diagnostics), tuple(parser.included_files)
    return Program(
        name,
        parser.context.get_target().id,
        object_file,
        warnings,
        includes,
        undefined_symbol_errors,
        result.get_implicit_wave_size(),
    )


def link_files(files: Iterable[LinkInput], options: LinkOptions) -> Chunks:
    """Link relocatable objects and static archives. Raise AssemblyError with every error."""
    return link_objects(read_link_inputs(files, options.required_symbols), options)


def generate_source(
    data: FileContent,
    target: Target | None,
    wave: int | None,
    raw: bool,
    kernel: str | None,
    index: int | None,
    addresses: bool,
) -> Iterator[bytes]:
    """Return the output of `disassemble` as UTF-8 chunks. Raise Rejected if `data` or an option is invalid."""
    if raw and index:
        raise Rejected(f"raw bytes have no code object with the index {index}", code="target")
    code_object = CodeObject(
        wrap_raw_code(bytes(data), target) if raw else select_code_object(data, target, kernel, index), target, wave
    )
    if kernel is not None:
        kernel = select_name([function.name for function in code_object.functions], kernel)
    notes = format_notes(code_object, kernel).encode()
    return chain(SourceWriter(Symbolizer(code_object, wave, kernel), addresses).generate_source(), [notes])


def _encode_source(source: str | bytes) -> bytes:
    """Encode `source`, restoring any bytes that `surrogateescape` decoded. Raise Rejected or TypeError."""
    if not isinstance(source, str):
        return validate_bytes("source", source, "a str or bytes-like")
    try:
        return source.encode(errors="surrogateescape")
    except UnicodeEncodeError as error:
        raise Rejected(f"source has an unpaired surrogate at index {error.start}", code="encoding") from None


def convert_input(source: str | bytes | Program) -> bytes | AssembledObject:
    if isinstance(source, Program):
        return AssembledObject(source.to_object(), source.target, source.wave_size, source.diagnostics)
    return _encode_source(source)


def _validate_object(value: object) -> Program | bytes:
    return value if isinstance(value, Program) else validate_bytes("each of objects", value, "a Program or bytes-like")
