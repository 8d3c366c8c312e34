"""Helpers that check short programs. In a program, ` / ` is a line break."""

from amdgpu_core import check


def check_program(program, target, **options):
    """`target` may end in a wave size, as in `gfx1030 wave64`."""
    name, _, wave = target.partition(" wave")
    return check(program.replace(" / ", "\n"), name, wave=int(wave) if wave else None, **options)


def apply_fixes(program, findings):
    lines = program.replace(" / ", "\n").split("\n")
    for finding in sorted(findings, key=lambda finding: -finding.effect.location.line):
        index = finding.effect.location.line - 1
        lines[index:index] = finding.remedy
    return "\n".join(lines)


def assert_finding(program, target, code, fix):
    """Assert that the program has exactly this finding, or none if `fix` is empty, and none once it is fixed."""
    findings = check_program(program, target)
    assert [(finding.code, " / ".join(finding.remedy)) for finding in findings] == [(code, fix)] * bool(fix)
    assert check_program(apply_fixes(program, findings), target) == []
