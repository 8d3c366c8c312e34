import pytest

from amdgpu_core.syntax.line_index import LineIndex, may_have_line_markers


def test_line_numbers_are_correct_in_any_order():
    text = b"\n" * 3000 + b"".join(b"x" * (index % 300) + b"\n" for index in range(0, 900, 7))
    line_index = LineIndex(text, 5, None)
    for offset in (*range(len(text), 0, -131), 0, 2047, 2048):
        assert line_index.get_line_number(offset) == 5 + text.count(b"\n", 0, offset)


@pytest.mark.parametrize(
    ("text", "expected"),
    [(b"", False), (b"#", False), (b"# ", True), (b"a # b\n#c\n#", False), (b"a # b\n# 1\n", True)],
)
def test_a_line_marker_starts_its_line(text, expected):
    assert may_have_line_markers(text) == expected
