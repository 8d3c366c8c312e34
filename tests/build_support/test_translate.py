"""The translation of typed Python modules into Cython's input."""

import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from helpers import PROJECT_ROOT

sys.path.append(str(PROJECT_ROOT))  # last, so that the installed build is still the one under test
from build_support.native import COMPILED_MODULES
from build_support.staging import stage_extensions
from build_support.translate import Mode, TranslationError

CHECKED, UNCHECKED = Mode.CHECKED, Mode.UNCHECKED
STAGE = Path("stage")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_module(name, source):
    path = Path(*name.split(".")).with_suffix(".py")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(source))


def translate_module(source, mode=CHECKED):
    """Return the lines of the declarations, and the source."""
    write_module("pkg.unit", source)
    stage_extensions({"pkg.unit": mode}, STAGE)
    return (STAGE / "pkg/unit.pxd").read_text().splitlines(), (STAGE / "pkg/unit.py").read_text()


def test_the_listed_modules_translate(monkeypatch, tmp_path):
    monkeypatch.chdir(PROJECT_ROOT)
    assert {extension.name for extension in stage_extensions(COMPILED_MODULES, tmp_path)} >= COMPILED_MODULES.keys()


def test_import_that_only_annotations_use_is_removed():
    _, source = translate_module("from a import A, b\nfrom c import C\ndef f(x: A) -> C: return b")
    assert "from a import b\n" in source and "from c" not in source


@pytest.mark.parametrize(
    ("source", "declaration"),
    [
        ("def f(a: i64, b: bool = False) -> i64: ...", "cpdef i64 f(i64 a, bint b=*) except? 77777"),
        ("def _f(a: list[int] | None) -> None: ...", "cdef bint _f(list a) except -1"),
        ("def f(a: i64 | None) -> int: ...", "cpdef object f(object a)"),
        ("def f[T](a: T) -> T: ...", "cpdef object f(object a)"),
        ("def f() -> str:\n index: i64 = 0", "@cython.locals(index=i64)"),
        ("@final\nclass A:\n count: i64", "    cdef public i64 count"),
        ("@final\nclass A:\n text: Chars", "    cdef Chars text"),
        ("@final\nclass A:\n def __init__(self, other: A) -> None: ...", "    cpdef A initialized( self, A other)"),
    ],
)
def test_annotations_become_declarations(source, declaration):
    assert declaration in translate_module(source)[0]


def test_a_borrowed_variable_is_a_pointer_that_each_load_casts():
    declarations, source = translate_module("""
        @final
        class Node:
            next: Node | None

        def get_second(nodes: list[Node]) -> Node | None:
            node: Borrowed[Node | None] = nodes[0]
            node = None if node is None else node.next
            return node
    """)
    assert "@cython.locals(node=cython.p_void)" in declarations
    assert "= borrow_item(cython.cast(cython.pointer(PyObject), nodes), 0)" in source
    assert "else cython.cast(cython.p_void, cython.cast(Node, node).next)" in source
    assert "return cython.cast(Node, node)" in source


def test_integer_constants_are_inlined():
    _, source = translate_module("SMALL: Final = 4\nLARGE: Final = SMALL << 40\nA, B = range(2)\nx = SMALL, LARGE, B")
    assert f"x = (4, cython.cast(cython.longlong, {4 << 40}), 1)" in source


def test_the_mode_is_selected_by_qualified_name():
    for name in ("one.lines", "two.lines"):
        write_module(name, "def f(items: list[int]) -> int: return items[0]")
    unchecked, checked = stage_extensions({"one.lines": UNCHECKED, "two.lines": CHECKED}, STAGE)
    assert "-O3" in unchecked.extra_compile_args and "boundscheck(False)" in Path(unchecked.sources[0]).read_text()
    assert "-O2" in checked.extra_compile_args and "boundscheck" not in Path(checked.sources[0]).read_text()


def test_a_missing_module_is_an_error():
    with pytest.raises(TranslationError, match=r"pkg\.renamed is listed as a compiled module, but .* does not exist"):
        stage_extensions({"pkg.renamed": UNCHECKED}, STAGE)


def test_a_module_must_be_listed_once_and_after_its_imports():
    write_module("pkg.callee", "def f() -> None: ...")
    write_module("pkg.caller", "from pkg.callee import f")
    with pytest.raises(TranslationError, match=r"pkg\.caller imports pkg\.callee, so it must be listed after"):
        stage_extensions({"pkg.caller": CHECKED, "pkg.callee": CHECKED}, STAGE)
    with pytest.raises(TranslationError, match=r"pkg\.callee is listed twice"):
        stage_extensions({"pkg.callee": CHECKED, "pkg._unity": {"pkg.callee": CHECKED}}, STAGE)
    stage_extensions({"pkg.callee": CHECKED, "pkg.caller": CHECKED}, STAGE)
    assert "from pkg.callee cimport f" in (STAGE / "pkg/caller.pxd").read_text()


@pytest.mark.parametrize(
    ("template", "reason"),
    [
        ("{}\ndef f(): return lambda: 1", "it has a lambda"),
        ("{}\ndef f(items): return any(item for item in items)", "it has a generator expression"),
        ("{}\ndef f(): yield 1", "it has a yield"),
        ("{}\ndef f():\n def g(): ...", "it has a nested function"),
        ("@cache\n{}\ndef f(): ...", "it has the decorator @cache"),
        ("{}\ndef f(*, flag): ...", "keyword-only"),
        ("{}\ndef f(value, /): ...", "positional-only"),
        ("{}\ndef f(*values): ...", "variadic"),
        ("if CONDITION:\n {}\n def f(): ...", "it is inside a compound statement"),
        ("@final\nclass A:\n {}\n def f(self): yield 1", "it has a yield"),
        ("@final\nclass A:\n {}\n def __init__(self, *, flag): ...", "keyword-only"),
        ("class A:\n {}\n def f(self): ...", "its class A is neither @final nor @python_class"),
    ],
)
def test_a_python_function_must_be_declared(template, reason):
    with pytest.raises(TranslationError, match=rf"unit\.py:\d: \w+ cannot be a C function, because .*{reason}"):
        translate_module(template.format(""))
    declarations, source = translate_module(template.format("@python_function"))
    assert not [line for line in declarations if "(" in line]
    assert "python_function" not in source


def test_a_python_class_declares_all_its_methods():
    declarations, source = translate_module("@python_class\nclass A:\n def f(self): ...")
    assert "cdef class A" not in declarations and "python_class" not in source


def test_only_constants_may_share_a_name_in_a_unity_extension():
    table = {"pkg._unity": {"pkg.first": CHECKED, "pkg.second": CHECKED}}
    write_module("pkg.first", "NAME = 'a'\ndef f(): ...")
    write_module("pkg.second", "NAME = 'b'")
    stage_extensions(table, STAGE)
    assert (STAGE / "pkg/second.py").read_text() == "from pkg._unity import NAME_1 as NAME\n"
    write_module("pkg.second", "def f(): ...")
    with pytest.raises(TranslationError, match=r"f from pkg\.second collides with f from pkg\.first"):
        stage_extensions(table, STAGE)


SETUP_SCRIPT = f"""
import sys
sys.path.insert(0, {str(PROJECT_ROOT)!r})
from setuptools import setup
from build_support.staging import run_cython, stage_extensions
from build_support.translate import Mode
extensions = stage_extensions({{"unit": Mode.UNCHECKED}})
extensions[0].extra_compile_args.append("-O0")
setup(name="unit", ext_modules=run_cython(extensions), py_modules=[], script_args=["build_ext", "--inplace"])
"""


@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler is installed")
def test_a_module_with_current_syntax_compiles_and_runs():
    """It has forward references, but no `from __future__ import annotations`."""
    write_module(
        "unit",
        """
        from typing import final
        from amdgpu_core.support.native import i64, wrap_i64
        from amdgpu_core.support.records import Record

        type Pair[T] = tuple[T, Later]

        class Range(Record):
            start: Later
            end: int = 2

        @final
        class Box[T]:
            next: Box[T] | None
            value: i64

            def __init__(self, value: i64) -> None:
                self.next, self.value = None, wrap_i64(value * 2)

        def get_first[T](pair: Pair[T]) -> T | None:
            try:
                return pair[0]
            except KeyError, TypeError:
                return None

        def unpack_pair(value: i64) -> tuple[int, ...]:
            pair = value, value + 1
            return value, *pair

        class Later: ...
        """,
    )
    subprocess.run([sys.executable, "-c", SETUP_SCRIPT], check=True)
    script = "from unit import *; print(type(get_first), Range(1), Box(1 << 62).value, get_first('ab'), get_first(1))"
    output = subprocess.check_output([sys.executable, "-c", f"{script}; print(unpack_pair(3))"], text=True)
    assert output == f"<class 'builtin_function_or_method'> Range(start=1, end=2) {-(1 << 63)} a None\n(3, 3, 4)\n"


def test_alias_of_dict_has_its_c_type():
    declarations, _ = translate_module("type State = dict[int, int]\ndef copy(state: State) -> State: return state")
    assert "cpdef dict copy(dict state)" in declarations


def test_lazy_import_is_lowered_to_each_use():
    _, source = translate_module("lazy import re\nlazy from os.path import join\nPATH = join(re.escape('.'), 'b')")
    exec(source.replace("import cython", ""), namespace := {})
    assert "lazy" not in source and namespace["PATH"] == "\\./b"


def test_variable_that_shadows_a_lazy_import_is_rejected():
    with pytest.raises(TranslationError, match="re shadows a lazy import"):
        translate_module("lazy import re\ndef get_pattern(re): return re")
