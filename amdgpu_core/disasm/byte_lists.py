"""The formats of `llvm-mc -disassemble`: byte values as input, and one line for each instruction as output."""

import re

from amdgpu_core.asm.listing import format_instruction_line
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.diagnostics import Diagnostic, Location
from amdgpu_core.disasm.line_templates import create_text_buffer
from amdgpu_core.disasm.printer import get_printer
from amdgpu_core.mc.scanned_code import ScannedCode
from amdgpu_core.syntax.literals import parse_number

_TOKEN = re.compile(rb"#.*|[\[\]]|[^\s,#\[\]]+")


def disassemble_byte_list(
    text: bytes, file: str, options: AssemblerOptions, show_encodings: bool
) -> tuple[str, list[Diagnostic]]:
    """Return the listing and diagnostics. No instruction crosses a square bracket. An invalid one is a warning."""
    groups: list[list[tuple[int, Location]]] = [[]]
    diagnostics = []
    for line_number, line in enumerate(text.split(b"\n"), 1):
        line_text = line.decode(errors="replace")
        for token in _TOKEN.finditer(line):
            location = Location(file, line_number, token.start() + 1, len(token[0]), line_text)
            if token[0] in b"[]":
                groups.append([])
            elif not token[0].startswith(b"#"):
                value, end = parse_number(token[0], 0) if len(token[0]) <= 16 else (None, 0)
                if isinstance(value, int) and value in range(256) and end == len(token[0]):
                    groups[-1].append((value, location))
                else:
                    diagnostics.append(Diagnostic("error", "syntax", "expected a byte, from 0 to 0xff", location))
    if diagnostics:
        return "", diagnostics
    printer = get_printer(options)
    codes = [ScannedCode(bytes(value for value, _ in group)) for group in groups]
    for code in codes:
        printer.scan_range(code, 0, len(code.data))
    lines = []
    for code, group in zip(codes, groups, strict=True):
        offset = 0
        while offset < len(code.data):
            buffer = create_text_buffer()
            end = printer.line_templates.write_lines(buffer, code, offset, offset + 1)
            instruction_text = buffer.get_contents().decode().strip()
            if not instruction_text or instruction_text.startswith("."):
                hint = f"the nearest is {instruction_text.partition('; ')[2]}" if ";" in instruction_text else ""
                diagnostics.append(
                    Diagnostic("warning", "encoding", "invalid instruction encoding", group[offset][1], hint)
                )
            else:
                lines.append(
                    format_instruction_line(instruction_text, code.data[offset:end] if show_encodings else None)
                )
            offset = end if instruction_text else len(code.data)
    return "".join(f"{instruction_text}\n" for instruction_text in lines), diagnostics
