"""Single instructions, from tests/vectors/KIND/TARGET.tsv.

A row is `source, hex`, or `source, hex, printed text`, or `source, "error", pattern`, with tabs between. A comment
`# llvm differs: REASON` marks the rows up to the next blank line as accepted by amdgpu but not by llvm-mc 22.
The bytes of those rows, and of the targets that llvm-mc 22 lacks, are LLVM 24's if it accepts them.
"""

import re
from collections import defaultdict

import pytest
from helpers import AMDGPU_MC, LLVM_MC, PROJECT_ROOT, is_known_to_llvm22, requires_llvm, run_mc_lines

FILES_BY_TARGET = defaultdict(list)
for path in sorted((PROJECT_ROOT / "tests/vectors").glob("*/*.tsv")):
    FILES_BY_TARGET[path.stem].append(path)


def read_rows(target):
    """Yield each row's source, hex or "error", printed text or error pattern, and whether llvm-mc rejects it."""
    for path in FILES_BY_TARGET[target]:
        llvm_rejects = False
        for line in path.read_text().splitlines():
            llvm_rejects = bool(line.strip()) and (llvm_rejects or line.startswith("# llvm differs:"))
            if line.strip() and not line.startswith("#"):
                yield *[*line.split("\t"), ""][:3], llvm_rejects


@pytest.mark.parametrize("target", FILES_BY_TARGET)
def test_encoding_text_and_errors_match_the_vectors(target):
    rows = list(read_rows(target))
    mismatches = []
    for (source, result, note, _), (code, text, error) in zip(
        rows, run_mc_lines(AMDGPU_MC, target, [row[0] for row in rows]), strict=True
    ):
        if result == "error":
            error_without_source = "\n".join(line for line in error.splitlines() if line.strip() != source)
            is_match = error and re.search(note, error_without_source)
        else:
            is_match = not error and code == result and text == (note or source)
        if not is_match:
            mismatches.append(f"{source}: expected {result} {note}, got {code} {text} {error}")
    assert mismatches == []


@requires_llvm
@pytest.mark.parametrize("target", list(filter(is_known_to_llvm22, FILES_BY_TARGET)))
def test_llvm_encodings_match_the_vectors(target):
    rows = [row for row in read_rows(target) if row[1] != "error"]
    llvm_results = run_mc_lines([LLVM_MC], target, [row[0] for row in rows])
    expected = {source: "" if llvm_rejects else result for source, result, _, llvm_rejects in rows}
    assert {row[0]: code for row, (code, _, _) in zip(rows, llvm_results, strict=True)} == expected
