"""`amdgpu check`."""

from typing import Annotated, Any
lazy from collections import Counter

from amdgpu_core.cli.console import (
    EXIT_BAD_INPUT,
    STANDARD_STREAM,
    UsageError,
    collect_garbage,
    format_table,
    get_input_name,
    print_diagnostics,
    print_json,
    write_output,
)
from amdgpu_core.cli.inputs import IndexOption, RawOption, read_source_or_binary, require_raw_target
from amdgpu_core.cli.options import parse_assembler_options
from amdgpu_core.cli.parameters import (
    CliArgument,
    CliOption,
    DefinesOption,
    IncludeDirsOption,
    SourceTargetOption,
    SourceWaveOption,
)
from amdgpu_core.diagnostics import AssemblyError
from amdgpu_core.support import disk_cache
lazy from amdgpu_core.checker.files import Report, Selection, check_input
lazy from amdgpu_core.checker.findings import diagnostic_as_json
lazy from amdgpu_core.cli.fixing import fix_path
lazy from amdgpu_core.support.heap import prepare_large_heap

_SUMMARY_COLUMNS = ("file", "function", "severity", "code", "count")


def run_check(
    files: Annotated[list[str], CliArgument(help="Sources, or any binaries that disasm reads; - is standard input.")],
    target: SourceTargetOption = None,
    wave: SourceWaveOption = None,
    include_dirs: IncludeDirsOption = None,
    defines: DefinesOption = None,
    allow: Annotated[list[str] | None, CliOption(metavar="CODE", help="Suppress the findings with this code.")] = None,
    as_json: Annotated[bool, CliOption("--json", help="Write a list of the findings to standard output.")] = False,
    strict: Annotated[bool, CliOption("--strict", help="Exit with 1 for a warning too.")] = False,
    baseline: Annotated[
        str | None, CliOption(metavar="FILE", help="Omit the findings that this earlier source or binary has.")
    ] = None,
    summary: Annotated[bool, CliOption("--summary", help="Write only the counts by kernel and code.")] = False,
    raw: RawOption = False,
    kernel: Annotated[str | None, CliOption(metavar="NAME", help="Check only this kernel and what it calls.")] = None,
    index: IndexOption = None,
    fix: Annotated[bool, CliOption("--fix", help="Write the missing waits and nops into the sources.")] = False,
    diff: Annotated[bool, CliOption("--diff", help="Print the changes of --fix instead of making them.")] = False,
    insert_delays: Annotated[bool, CliOption("--insert-delays", help="With --fix or --diff, add ALU delays.")] = False,
    redundant: Annotated[bool, CliOption("--redundant", help="List the waits and nops that can be weaker.")] = False,
) -> None:
    """Find missing waits and wait states, and kernels that cannot run correctly."""
    prepare_large_heap()  # The plugins and the analyses fill several huge pages for any input.
    options = parse_assembler_options(target, wave, None, include_dirs or (), defines or (), allow or (), False)
    require_raw_target(raw, options.target)
    if baseline == STANDARD_STREAM and STANDARD_STREAM in files:
        raise UsageError("standard input cannot be both a file to check and the --baseline")
    is_fixing = fix or diff
    if insert_delays and not is_fixing:
        raise UsageError("--insert-delays needs --fix or --diff")
    if is_fixing and (raw or baseline is not None or kernel is not None or index is not None):
        raise UsageError("--fix and --diff apply to whole sources", "omit --raw, --baseline, --kernel and --index")
    if (as_json or summary) and (diff or (fix and STANDARD_STREAM in files)):
        raise UsageError("standard output cannot hold both the fixed text and --json or --summary")

    def check_path(path: str, selection: Selection) -> Report:
        return check_input(read_source_or_binary(path, options, raw), get_input_name(path), options, selection)

    baseline_report = None if baseline is None else check_path(baseline, Selection(raw, lists_redundant=redundant))
    selection = Selection(raw, kernel, index, redundant)
    rows: list[dict[str, Any]] = []
    severities: set[str] = set()
    printed_contents: dict[str, bytes] | None = {} if diff else None
    has_invalid_input = False
    for file_index, path in enumerate(files):
        if file_index:
            collect_garbage()
        try:
            if is_fixing:
                report, has_failed = fix_path(path, options, selection, insert_delays, printed_contents)
                severities.update(["error"] * has_failed)
            else:
                report = check_path(path, selection)
        except AssemblyError as error:
            has_invalid_input = True
            if as_json and not summary:
                rows += map(diagnostic_as_json, error.diagnostics)
            else:
                print_diagnostics(error.diagnostics)
            continue
        if baseline_report is not None:
            report = report.remove_baseline(baseline_report)
        severities.update(occurrence.finding.severity for occurrence in report.occurrences)
        if summary:
            rows += _count_findings(report, get_input_name(path))
        elif as_json:
            rows += [finding.as_json() for finding in report.list_findings()]
        else:
            print_diagnostics(finding.diagnostic for finding in report.list_findings())
    if as_json:
        print_json(rows)
    elif rows:
        cells = [[str(value or "-") for value in row.values()] for row in rows]
        write_output(STANDARD_STREAM, format_table([_SUMMARY_COLUMNS, *cells]))
    if has_invalid_input:
        raise SystemExit(EXIT_BAD_INPUT)
    if "error" in severities or (strict and "warning" in severities):
        disk_cache.run_exit_actions()  # The check itself has succeeded.
        raise SystemExit(EXIT_BAD_INPUT)


def _count_findings(report: Report, name: str) -> list[dict[str, Any]]:
    """Count instructions, not lines, so that a source and its binary have the same counts."""
    counts = Counter(
        (
            name if finding.effect.location.line else finding.effect.location.file,
            finding.effect.function,
            finding.severity,
            finding.code,
        )
        for finding in (occurrence.finding for occurrence in report.occurrences)
    )
    return [dict(zip(_SUMMARY_COLUMNS, (*key, count), strict=True)) for key, count in sorted(counts.items())]
