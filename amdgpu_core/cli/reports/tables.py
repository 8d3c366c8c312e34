"""The tables that `amdgpu analyze` prints."""

from collections.abc import Iterable, Mapping

from amdgpu_core.cli.console import format_table
from amdgpu_core.inspection.results import InstructionAnalysis, KernelAnalysis, RegisterRanges

INCOMPLETE_NOTE = "incomplete: control may continue in code that cannot be found or decoded; `amdgpu check` locates it"
_MAX_DESTINATION_COUNT = 3


def format_ranges(prefix: str, ranges: RegisterRanges) -> str:
    return " ".join([f"{prefix}{first}" if first == last else f"{prefix}[{first}:{last}]" for first, last in ranges])


def format_title(kernel: KernelAnalysis) -> str:
    return f"{kernel['demangled_name']} ({kernel['target']})"


def format_mix(mix: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in mix.items())


def format_position(offset: int, line: int | None) -> str:
    return f"{offset:+#x}" if line is None else f"line {line}"


def format_occupancy(kernel: KernelAnalysis) -> str:
    """Return an empty string for code without a descriptor."""
    occupancy, step = kernel["occupancy"], kernel["next_occupancy"]
    if occupancy is None:
        return ""
    if step is None:
        names = [name for name, limit in kernel["occupancy_limits"].items() if limit == occupancy]
        # Among equal limits, prefer one that is not a register file.
        reason = min(names, key=lambda name: name.removesuffix("s") in kernel["used"])
        return f"occupancy {occupancy}, limited by {reason}: fewer registers do not raise it"
    changes = (
        f"{step['excess'][name]} fewer {name[:-1].upper()}s (at most {limit})" for name, limit in step["limits"].items()
    )
    return f"occupancy {occupancy}: allocating {' and '.join(changes)} raises it to {step['occupancy']}"


def list_register_files(kernel: KernelAnalysis) -> list[str]:
    return [name for name, count in kernel["used"].items() if count or kernel["available"][name]]


def list_instruction_texts(kernel: KernelAnalysis) -> list[str]:
    """Return the text of each instruction. A branch operand is a distance, so a comment lists the destinations."""
    instructions, blocks = kernel["instructions"], kernel["blocks"]
    texts = [instruction["text"] for instruction in instructions]
    for block in blocks:
        starts = [blocks[index]["start"] for index in block["successors"] if blocks[index]["start"] != block["end"]]
        positions = [format_position(instructions[start]["offset"], instructions[start]["line"]) for start in starts]
        if positions:
            omitted = ", ..." * (len(positions) > _MAX_DESTINATION_COUNT)
            texts[block["end"] - 1] += f"  ; to {', '.join(positions[:_MAX_DESTINATION_COUNT])}{omitted}"
    return texts


def format_kernel(kernel: KernelAnalysis, lists_instructions: bool) -> str:
    lines = [
        format_title(kernel),
        f"{kernel['instruction_count']} instructions: {format_mix(kernel['mix'])}".removesuffix(": "),
        format_occupancy(kernel),
        "" if kernel["is_complete"] else INCOMPLETE_NOTE,
    ]
    tables = [[[line] for line in lines if line], _list_file_rows(kernel), _list_loop_rows(kernel)]
    tables += [_list_instruction_rows(kernel)] if lists_instructions else []
    return "\n".join(format_table(rows) for rows in tables if len(rows) > 1)


def _format_peak(peak: InstructionAnalysis) -> str:
    if peak["line"] is None:
        return format_position(peak["offset"], None)
    return f"{peak['file']}:{peak['line']}" + (f" (from line {peak['call_line']})" if peak["call_line"] else "")


def _list_file_rows(kernel: KernelAnalysis) -> list[list[str]]:
    rows = [["FILE", "AVAILABLE", "USED", "PEAK", "AT", "FREE AT THE PEAK"]]
    for name in list_register_files(kernel):
        counts = kernel["available"][name], kernel["used"][name], kernel["max_live"][name]
        peak = kernel["peaks"].get(name)
        free = peak["free"][name] if peak else ((0, counts[0] - 1),) * (counts[0] > 0)
        position = _format_peak(peak) if peak else "-"
        rows.append([name, *map(str, counts), position, format_ranges(kernel["prefixes"][name], free) or "-"])
    return rows


def _format_headings(names: Iterable[str]) -> list[str]:
    return [f"{name.upper()}S" for name in names]


def _list_loop_rows(kernel: KernelAnalysis) -> list[list[str]]:
    files = list_register_files(kernel)
    rows = [["LOOP", "DEPTH", *_format_headings(files), "INSTRUCTIONS", "MIX"]]
    for loop in kernel["loops"]:
        counts = loop["depth"], *(loop["max_live"][name] for name in files), loop["instruction_count"]
        rows.append([format_position(loop["offset"], loop["line"]), *map(str, counts), format_mix(loop["mix"])])
    return rows


def _list_instruction_rows(kernel: KernelAnalysis) -> list[list[str]]:
    files, prefixes, texts = list_register_files(kernel), kernel["prefixes"], list_instruction_texts(kernel)
    rows = [["AT", *_format_headings(files), "ALSO LIVE", "INSTRUCTION", "FREE"]]
    for index, instruction in enumerate(kernel["instructions"]):
        free = (format_ranges(prefixes[name], instruction["free"][name]) for name in files)
        rows.append(
            [
                format_position(instruction["offset"], instruction["line"]),
                *(str(kernel["live_counts"][name][index]) for name in files),
                " ".join(instruction["live_special"]) or "-",
                texts[index],
                " ".join(filter(None, free)) or "-",
            ]
        )
    return rows
