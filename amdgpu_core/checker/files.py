"""Checks a source, a program, or any binary that the disassembler reads."""

import gc
from collections.abc import Iterator
lazy from mmap import mmap

from amdgpu_core.analysis.code_image import contains_code
from amdgpu_core.asm.location_table import LocationTable
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.asm.passes import AssemblyResult, assemble_text
from amdgpu_core.checker.analyses import run_analyses
from amdgpu_core.checker.findings import REGISTERS_CODE, Finding, Occurrence, Site, build_findings
from amdgpu_core.checker.sites import CheckedFile
from amdgpu_core.checker.statements import get_location_tables
from amdgpu_core.diagnostics import AssemblyError, Diagnostic, Location, Rejected, make_file_error
from amdgpu_core.objects.code_object import CodeObject, wrap_raw_code
from amdgpu_core.objects.elf.model import OSABI_HSA, ObjectFile
from amdgpu_core.objects.elf.reader import ElfFile, FileContent, read_elf
from amdgpu_core.objects.elf.tables import sort_locals_first
from amdgpu_core.objects.magic import is_binary
from amdgpu_core.registry.manager import get_registry
from amdgpu_core.support import limits
from amdgpu_core.support.native import Text
from amdgpu_core.support.records import Record
lazy from amdgpu_core.asm.kernel_blocks.explanations import add_register_names, list_undeclared_symbols
lazy from amdgpu_core.asm.kernel_blocks.names import NameTable
lazy from amdgpu_core.checker.baseline import remove_baseline
lazy from amdgpu_core.objects.elf.writer import write_object
lazy from amdgpu_core.objects.offload.containers import ContainerMember, iterate_selected_members
lazy from amdgpu_core.objects.symbol_names import select_name
lazy from amdgpu_core.transforms.pipeline import apply_transforms
lazy from amdgpu_core.transforms.redundancy import find_redundant_lines

_KERNEL_PREFIX = "kernel-"


class Selection(Record):
    """Selects the code to read and the findings to report. The first three fields are as in `disassemble`."""

    raw: bool = False
    kernel: str | None = None
    member_index: int | None = None
    lists_redundant: bool = False
    """Whether to report the waits and nops that are stronger than needed too."""


class AssembledObject(Record):
    """What a Program keeps of its source. It has no source map, so its code is checked as an object's."""

    content: bytes
    target_id: str
    wave_size: int | None
    warnings: tuple[Diagnostic, ...]


class AssembledSource(Record):
    result: AssemblyResult
    """Has no errors, because the kernel checks' error codes were allowed."""
    diagnostics: list[Diagnostic]
    """Includes the errors of the kernel checks."""


class Report(Record):
    """The findings of one input, each at one instruction."""

    occurrences: list[Occurrence]
    function_names: set[str]

    def remove_baseline(self, baseline: Report) -> Report:
        return self._replace(occurrences=remove_baseline(self.occurrences, baseline.occurrences, self.function_names))

    def list_findings(self) -> list[Finding]:
        return build_findings(self.occurrences)


def check_input(
    content: FileContent | AssembledObject, name: str, options: AssemblerOptions, selection: Selection
) -> Report:
    """Raise AssemblyError if `content` cannot be read or assembled."""
    try:
        _validate_member_index(content, selection)
        if isinstance(content, AssembledObject):
            return _check_program(content, name, options, selection)
        if selection.raw:
            return _check_binary(wrap_raw_code(bytes(content), options.target), name, options, selection)
        if is_binary(content):
            return _check_members(content, name, options, selection)
        return check_source(assemble_for_check(content, name, options), name, options, selection)
    except Rejected as error:
        raise make_file_error(error, name) from None


def load_files(
    content: FileContent | AssembledObject, name: str, options: AssemblerOptions, selection: Selection
) -> Iterator[tuple[int, CheckedFile]]:
    """Yield each code object that `check_input` reads, with its member index. Raise Rejected or AssemblyError."""
    _validate_member_index(content, selection)
    if isinstance(content, AssembledObject):
        yield 0, _load_binary(content.content, name, _apply_program_options(content, options))
    elif selection.raw:
        yield 0, _load_binary(wrap_raw_code(bytes(content), options.target), name, options)
    elif is_binary(content):
        for member in iterate_selected_members(content, options.target, selection.kernel, selection.member_index):
            yield member.member_index, _load_binary(member.data, _get_member_name(name, member), options)
    else:
        yield 0, _load_assembled(assemble_for_check(content, name, options), name, options)


def _validate_member_index(content: FileContent | AssembledObject, selection: Selection) -> None:
    """An input that is not a binary file has one code object, with the index 0."""
    if selection.member_index and (selection.raw or isinstance(content, AssembledObject) or not is_binary(content)):
        subject = "raw bytes have" if selection.raw else "a source has"
        raise Rejected(f"{subject} no code object with the index {selection.member_index}", code="target")


def check_assembled(assembled: AssemblyResult, name: str) -> list[Finding]:
    """Return the findings that the assembler has not reported. `assembled` must have locations and no errors."""
    return _check_file(
        load_source(assembled, name, assembled.parser.context.options.allow), Selection()
    ).list_findings()


def _check_file(file: CheckedFile, selection: Selection) -> Report:
    names = {function.name for function in file.functions}
    kernel = None if selection.kernel is None else select_name(sorted(names), selection.kernel)
    occurrences = run_analyses(file, kernel)
    if selection.lists_redundant:
        occurrences += (item for item in find_redundant_lines(file) if kernel in (None, item.finding.effect.function))
    if file.register_names is not None:
        occurrences = [_add_names(file.register_names, occurrence) for occurrence in occurrences]
    return Report(occurrences, names | {mapped.section.name for mapped in file.image.code_sections})


def _add_names(names: NameTable, occurrence: Occurrence) -> Occurrence:
    finding = occurrence.finding
    message = add_register_names(names, finding.message, finding.effect.location, finding.effect.chain)
    return occurrence._replace(finding=finding._replace(message=message))


# Binaries


def _check_binary(content: FileContent | ElfFile, name: str, options: AssemblerOptions, selection: Selection) -> Report:
    return _check_file(_load_binary(content, name, options), selection)


def _load_binary(content: FileContent | ElfFile, name: str, options: AssemblerOptions) -> CheckedFile:
    code_object = CodeObject(content, options.target, options.wave)
    requested = options.target.settings if options.target else ()
    target = code_object.target  # A generic target may lack a switch of the requested processor.
    target = target.configured(settings={switch: is_on for switch, is_on in requested if switch in target.switches})
    return CheckedFile(name, code_object, target, options.allow)


def _get_member_name(name: str, member: ContainerMember) -> str:
    return f"{name}[{member.member_index}]" if member.target else name


def _check_members(content: FileContent, name: str, options: AssemblerOptions, selection: Selection) -> Report:
    """A member of a container that cannot be read is a finding, so that the others are still checked."""
    occurrences, function_names = [], set()
    for member in iterate_selected_members(content, options.target, selection.kernel, selection.member_index):
        member_name = _get_member_name(name, member)
        try:
            report = _check_binary(member.data, member_name, options, selection)
        except Rejected as error:
            if not member.target:
                raise
            diagnostic = Diagnostic("error", error.code, error.message, Location(member_name), error.hint)
            report = Report(_convert_diagnostics([diagnostic], member.target, frozenset()), set())
        occurrences += report.occurrences
        function_names |= report.function_names
    return Report(occurrences, function_names)


def _apply_program_options(program: AssembledObject, options: AssemblerOptions) -> AssemblerOptions:
    target = options.target or get_registry().get_target(program.target_id)
    return options._replace(target=target, wave=options.wave or program.wave_size)


def _check_program(program: AssembledObject, name: str, options: AssemblerOptions, selection: Selection) -> Report:
    file = _load_binary(program.content, name, _apply_program_options(program, options))
    report, target = _check_file(file, selection), file.target
    warnings = [diagnostic for diagnostic in program.warnings if not diagnostic.code.startswith(_KERNEL_PREFIX)]
    return report._replace(occurrences=_convert_diagnostics(warnings, target.name, options.allow) + report.occurrences)


# Sources


def assemble_for_check(content: FileContent, name: str, options: AssemblerOptions) -> AssembledSource:
    """Raise AssemblyError for any error but a kernel check's."""
    if len(content) > limits.SOURCE_BYTES:
        raise limits.LimitExceededError(f"a source has at most {limits.SOURCE_BYTES} bytes")
    text = _unwrap_text(content)
    assembled = _assemble_with_transforms(text, name, options)
    diagnostics = assembled.diagnostics
    error_codes = {diagnostic.code for diagnostic in diagnostics if diagnostic.severity == "error"}
    if error_codes and all(code.startswith(_KERNEL_PREFIX) for code in error_codes):  # as findings, like a binary's
        assembled = _assemble_with_transforms(text, name, options._replace(allow=options.allow | error_codes))
    if assembled.object_file is None:
        raise AssemblyError(diagnostics)
    return AssembledSource(assembled, diagnostics)


def _load_assembled(source: AssembledSource, name: str, options: AssemblerOptions) -> CheckedFile:
    assembled, diagnostics = source
    error_codes = {diagnostic.code for diagnostic in diagnostics if diagnostic.severity == "error"}
    return load_source(assembled, name, options.allow | error_codes & {REGISTERS_CODE})


def _unwrap_text(content: FileContent) -> Text:
    """Avoid copying a view of a whole text."""
    if isinstance(content, memoryview) and content.c_contiguous:
        text = content.obj
        if (isinstance(text, bytes) or isinstance(text, mmap)) and len(text) == len(content):  # noqa: SIM101  (lazy)
            return text
    return bytes(content)


def _assemble_with_transforms(text: Text, name: str, options: AssemblerOptions) -> AssemblyResult:
    assembled = assemble_text(text, name, options._replace(record_locations=True))
    return apply_transforms(assembled) if assembled.needs_transforms else assembled


def check_source(source: AssembledSource, name: str, options: AssemblerOptions, selection: Selection) -> Report:
    """Raise Rejected on failure."""
    file, diagnostics = _load_assembled(source, name, options), source.diagnostics
    report = _check_file(file, selection)
    _defer_deallocation(file)
    # The assembler only warns about the registers of a function whose address is taken, where this finds a call.
    findings = [occurrence.finding for occurrence in report.occurrences]
    reported = {finding.effect.location[:2] for finding in findings if finding.code == REGISTERS_CODE}
    diagnostics = [item for item in diagnostics if item.code != REGISTERS_CODE or item.location[:2] not in reported]
    if file.register_names is not None:
        diagnostics += list_undeclared_symbols(file.register_names, source.result.undefined_symbol_errors)
    converted = _convert_diagnostics(diagnostics, file.target.name, options.allow)
    return report._replace(occurrences=converted + report.occurrences)


def _defer_deallocation(file: CheckedFile) -> None:
    """If `gc` is disabled, as in a command, keep `file` alive until the next collection or the process exits."""
    if not gc.isenabled():
        cycle: list[object] = [file]
        cycle.append(cycle)


def load_source(assembled: AssemblyResult, name: str, allowed_codes: frozenset[str]) -> CheckedFile:
    parser, object_file, _ = assembled
    assert object_file is not None
    target = parser.context.get_target()
    code_object = CodeObject(
        _convert_to_elf(object_file), target._replace(settings=()), assembled.get_implicit_wave_size()
    )
    tables = get_location_tables(parser.streamer)
    original, reloaded = (filter(contains_code, sections) for sections in (object_file.sections, code_object.sections))
    locations = {copy: tables.get(section) or LocationTable() for section, copy in zip(original, reloaded, strict=True)}
    assembler_codes = frozenset(diagnostic.code for diagnostic in parser.diagnostics.reported)
    file = CheckedFile(name, code_object, target, allowed_codes, locations, assembler_codes)
    file.register_names = parser.kernel_blocks and parser.kernel_blocks.names
    return file


def _convert_to_elf(object_file: ObjectFile) -> ElfFile:
    """Return what `read_elf` would for the written object, so that a source has the findings of its binary."""
    if object_file.header.os_abi != OSABI_HSA:  # the writer stores the addends of relocations in the code
        return read_elf(write_object(object_file))
    return ElfFile(object_file._replace(symbols=sort_locals_first(object_file.symbols)[0]), is_linked=False)


def _convert_diagnostics(diagnostics: list[Diagnostic], processor: str, allowed: frozenset[str]) -> list[Occurrence]:
    occurrences = []
    for severity, code, message, location, hint, notes in diagnostics:
        site = Site(location, "", "", -1, notes)
        if severity != "note" and code not in allowed and not site.has_waiver(code):
            occurrences.append(
                Occurrence(Finding(code, message, site, None, (), severity=severity, advice=hint), processor)
            )
    return occurrences
