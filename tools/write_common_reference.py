"""Writes docs/common-reference.md from the declarations and docstrings of the public names of amdgpu_common."""

import ast
import copy
import inspect
import textwrap
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from amdgpu_common.public_api import PUBLIC_NAMES
from amdgpu_core.plugin import Operand, Rule

PROJECT_ROOT = Path(__file__).resolve().parent.parent
REFERENCE_PATH = PROJECT_ROOT / "docs/common-reference.md"
_LINE_WIDTH = 120
_MAX_VALUE_LENGTH = 420
_INHERITED_METHODS = {name for base in (Operand, Rule) for name in vars(base)} - {"__init__"}
_HEADER = """\
# `amdgpu_common` reference

This page lists every public name of `amdgpu_common`, by module. [Writing a generation](common.md) shows how they fit
together. `tools/write_common_reference.py` generates the page from the source.

The constructor of a `Record` takes its fields in order, and `_replace(field=value)` returns a modified copy. The
members that an operand class or rule inherits are in [the plugin API](plugins.md#operand-classes).
"""

type _Declaration = tuple[ast.stmt, str]
"""A statement, and the docstring that follows it."""


def _read_source(module: str) -> str:
    return (PROJECT_ROOT / "plugins/common/amdgpu_common" / f"{module.replace('.', '/')}.py").read_text()


def _get_defined_names(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target) | ast.TypeAlias(name=target):
            return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
    return []


def _iterate_declarations(body: list[ast.stmt]) -> Iterator[_Declaration]:
    for statement, next_statement in zip_longest(body, body[1:]):
        match statement, next_statement:
            case ast.FunctionDef() | ast.ClassDef(), _:
                yield statement, ast.get_docstring(statement) or ""
            case _, ast.Expr(value=ast.Constant(value=str(text))):
                yield statement, inspect.cleandoc(text)
            case _:
                yield statement, ""


def find_public_names(module: str) -> set[str]:
    """Return the public names that `module`, which is relative to amdgpu_common, defines."""
    if module not in PUBLIC_NAMES:
        return set()
    listed_names = PUBLIC_NAMES[module].split()
    return {
        name
        for statement in ast.parse(_read_source(module)).body
        for name in _get_defined_names(statement)
        if name in listed_names or ("*" in listed_names and name.isupper() and not name.startswith("_"))
    }


def _wrap_code(code: str, indent: str) -> list[str]:
    """Break `code` after commas. The result is for reading, so it need not be valid Python."""
    protected = code.replace(" ", "\N{NO-BREAK SPACE}").replace(",\N{NO-BREAK SPACE}", ", ")
    wrapper = textwrap.TextWrapper(
        _LINE_WIDTH, indent, indent + 8 * " ", break_long_words=False, break_on_hyphens=False
    )
    return [line.replace("\N{NO-BREAK SPACE}", " ") for line in wrapper.wrap(protected)]


def _format_docstring(docstring: str, indent: str) -> list[str]:
    return textwrap.indent(f'"""{docstring}"""', indent).splitlines() if docstring else []


def _format_declaration(source: str, statement: ast.stmt, docstring: str, indent: str = "") -> list[str]:
    if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
        code = " ".join((ast.get_source_segment(source, statement) or "").split())
        code = code.replace("( ", "(").replace(", )", ")").replace(" )", ")")
        if len(code) > _MAX_VALUE_LENGTH:
            code = f"{code.partition(' = ')[0]} = ..."
        return _wrap_code(code, indent) + _format_docstring(docstring, indent)
    header = copy.replace(statement, body=[ast.Expr(ast.Constant(...))], decorator_list=[])
    is_property = any("property" in ast.unparse(decorator) for decorator in statement.decorator_list)
    lines = [f"{indent}@property"] * is_property + _wrap_code(ast.unparse(header).splitlines()[0], indent)
    body = _format_docstring(docstring, indent + 4 * " ")
    if isinstance(statement, ast.ClassDef):
        for member, member_docstring in _iterate_declarations(statement.body):
            name = next(iter(_get_defined_names(member)), "_")
            is_inherited = name in _INHERITED_METHODS and not isinstance(member, ast.AnnAssign)
            if name == "__init__" or not (name.startswith(("_", "amdgpu_")) or is_inherited):
                body += _format_declaration(source, member, member_docstring, indent + 4 * " ")
    return lines + body if body else [*lines[:-1], f"{lines[-1]} ..."]


def _format_module(module: str) -> str:
    source, public_names = _read_source(module), find_public_names(module)
    tree = ast.parse(source)
    blocks: list[str] = []
    constants: list[str] = []
    for statement, docstring in _iterate_declarations(tree.body):
        if names := [name for name in _get_defined_names(statement) if name in public_names]:
            lines = "\n".join(_format_declaration(source, statement, docstring))
            (constants if names[0].isupper() else blocks).append(lines)
    code = "\n\n".join([*blocks, "\n".join(constants)]).strip()
    return f"## `{module}`\n\n{ast.get_docstring(tree)}\n\n```python\n{code}\n```\n"


def format_reference() -> str:
    return "\n".join([_HEADER, *map(_format_module, PUBLIC_NAMES)])


if __name__ == "__main__":
    REFERENCE_PATH.write_text(format_reference())
