"""Reads the strings that follow the fields of a class from its source, because Python discards them."""

import ast
import inspect
import textwrap
from itertools import pairwise


def get_field_docs(definition: ast.ClassDef) -> dict[str, str]:
    """Return the documentation of each field of `definition` that has any."""
    return {
        ast.unparse(field.target if isinstance(field, ast.AnnAssign) else field.targets[0]): inspect.cleandoc(text)
        for field, following in pairwise(definition.body)
        if isinstance(field, ast.Assign | ast.AnnAssign)
        and isinstance(following, ast.Expr)
        and isinstance(following.value, ast.Constant)
        and isinstance(text := following.value.value, str)
    }


def format_class_doc(owner: type, docstring: str | None) -> str | None:
    """Return `docstring` followed by the documentation of the fields of `owner`, for `help()`."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(owner))).body[0]
    except OSError, TypeError, SyntaxError:  # the class is compiled, or was defined interactively
        return docstring
    if not isinstance(definition, ast.ClassDef) or not (field_docs := get_field_docs(definition)):
        return docstring
    fields = "\n".join(f"{name}\n{textwrap.indent(text, '    ')}" for name, text in field_docs.items())
    return f"{docstring or ''}\n\nFields:\n{textwrap.indent(fields, '    ')}".lstrip()
