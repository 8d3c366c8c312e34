"""Translates a module of typed Python into Cython's input: a source file and its .pxd declarations."""

import ast
import enum
from collections.abc import Iterator
from pathlib import Path

from build_support.primitives import PRIMITIVES_MODULE

_POINTER_TYPES = ("Chars", "Buffer", "Words")
_BUILTIN_TYPES = {"bool": "bint", "i64": "i64"} | {
    name: name for name in (*_POINTER_TYPES, "list", "dict", "tuple", "set", "bytes", "bytearray", "str")
}
_EXCEPT_CLAUSES = {"bint": " except -1", "i64": " except? 77777"}
"""The return value that signals an exception. Without one, every call would be followed by `PyErr_Occurred`."""
_UNCHECKED_DECORATORS = ("cython.boundscheck(False)", "cython.wraparound(False)")
_CLOSURE_NODES = {
    ast.Lambda: "a lambda",
    ast.GeneratorExp: "a generator expression",
    ast.FunctionDef: "a nested function",
    ast.Yield: "a yield",
    ast.YieldFrom: "a yield",
}
_CLASS_DECORATORS = {"final": "cython.freelist(8)", "no_gc": "cython.no_gc"}
_PYTHON_FUNCTION, _PYTHON_CLASS = "python_function", "python_class"
_C_CONSTRUCTOR = "initialized"
_IMPORT_CACHE = "_imported_values"
"""The global dict of the lazily imported values. `__import__` is slow even if the module is loaded."""


class TranslationError(Exception):
    """A listed module cannot be compiled as it is declared."""


class Mode(enum.Enum):
    CHECKED = enum.auto()
    """Lists are indexed as in Python. The optimization level is -O2."""
    UNCHECKED = enum.auto()
    """No bounds checks, negative indices or type checks on items and attributes. The optimization level is -O3."""


def get_module_path(name: str) -> Path:
    return Path(*name.split(".")).with_suffix(".py")


class Module:
    """A parsed module. `dependencies` has the modules that are listed before it, by name. Raises TranslationError."""

    def __init__(self, name: str, extension_name: str, mode: Mode, dependencies: dict[str, Module]) -> None:
        self.name, self.extension_name, self.mode = name, extension_name, mode
        self.path = get_module_path(name)
        if not self.path.is_file():
            raise TranslationError(f"{name} is listed as a compiled module, but {self.path} does not exist")
        self.tree = ast.parse(self.path.read_bytes(), self.path)
        if errors := [f"{self.path}:{line}: {message}" for line, message in _find_undeclared_python(self.tree)]:
            raise TranslationError("\n".join(errors))
        self.lazy_imports = _extract_lazy_imports(self.tree)
        """The expression that replaces each use of a lazily imported name."""
        self.global_names = list(self._find_global_names())
        """Each name that is bound at the top level, with the module that it originates in."""
        self.renamed_globals: dict[str, str] = {}
        """The new names of the constants that would collide in a unity extension."""
        self.c_classes = [node for node in self.tree.body if isinstance(node, ast.ClassDef) and _is_final(node)]
        self.c_functions = [
            node for node in self.tree.body if isinstance(node, ast.FunctionDef) and _is_c_function(node)
        ]
        self.c_types = _BUILTIN_TYPES | {node.name: node.name for node in self.c_classes}
        self.c_constructors = {node.name for node in self.c_classes if _split_constructor(node)}
        """The classes that can be instantiated by a C call."""
        self.constants: dict[str, int] = {}
        """The integers to inline, by the expression that names them here: `NAME` or `module.NAME`."""
        self.imported_modules: set[str] = set()
        self._cimports = [f"from {PRIMITIVES_MODULE} cimport *"]
        for node in list(self.tree.body):
            if isinstance(node, ast.ImportFrom):
                self._translate_import(node, dependencies)
            elif isinstance(node, ast.TypeAlias) and self.get_c_type(node.value) == "dict":
                self.c_types[node.name.id] = "dict"
            elif _is_constant_declaration(node):
                exec(ast.unparse(node).replace(": Final =", " =", 1), {}, self.constants)

    def _find_global_names(self) -> Iterator[tuple[str, str]]:
        for node in self.tree.body:
            if isinstance(node, ast.ClassDef | ast.FunctionDef):
                yield node.name, self.name
            elif isinstance(node, ast.TypeAlias):
                yield node.name.id, self.name
            elif isinstance(node, ast.ImportFrom):
                yield from ((alias.asname or alias.name, node.module or "") for alias in node.names)
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                yield from ((name.id, self.name) for name in ast.walk(target) if isinstance(name, ast.Name))

    def _translate_import(self, node: ast.ImportFrom, dependencies: dict[str, Module]) -> None:
        """Remove from the statement the names that are supplied by a cimport, by inlining or by the unity extension."""
        self.imported_modules.add(node.module or "")
        origin = dependencies.get(node.module or "")
        for alias in list(node.names):
            if submodule := dependencies.get(f"{node.module}.{alias.name}"):
                self.constants |= {f"{alias.name}.{name}": value for name, value in submodule.constants.items()}
            elif node.module in (PRIMITIVES_MODULE, "__future__") or (origin and self._bind_statically(origin, alias)):
                node.names.remove(alias)
        if not node.names:
            self.tree.body.remove(node)

    def _bind_statically(self, origin: Module, alias: ast.alias) -> bool:
        """Bind a name of `origin` at compile time. Return False if it needs an import at run time."""
        name = alias.asname or alias.name
        if alias.name in origin.constants:
            self.constants[name] = origin.constants[alias.name]
            return True
        is_c_class = any(node.name == alias.name for node in origin.c_classes)
        if origin.c_types.get(alias.name) == "dict":
            self.c_types[name] = "dict"
        elif is_c_class:
            self.c_types[name] = name
            self.c_constructors |= {name} if alias.name in origin.c_constructors else set()
        if origin.extension_name == self.extension_name:
            return True
        if is_c_class or any(node.name == alias.name for node in origin.c_functions):
            self._cimports.append(f"from {origin.extension_name} cimport {ast.unparse(alias)}")
            return True
        return False

    def generate_declarations(self) -> Iterator[str]:
        """Yield the lines of the .pxd file."""
        yield from ("cimport cython", *self._cimports)
        yield from (f"cdef class {c_class.name}" for c_class in self.c_classes)
        for c_class in self.c_classes:
            yield from ("@cython.final", f"cdef class {c_class.name}:")
            for member in c_class.body:
                if isinstance(member, ast.AnnAssign):
                    c_type = self.get_c_type(member.annotation)
                    visibility = "" if c_type in _POINTER_TYPES else "public "
                    yield f"    cdef {visibility}{c_type} {ast.unparse(member.target)}"
                elif isinstance(member, ast.FunctionDef) and _is_c_function(member):
                    yield from (f"    {line}" for line in self._generate_signature(member))
        for function in self.c_functions:
            yield from self._generate_signature(function)

    def _generate_signature(self, function: ast.FunctionDef) -> Iterator[str]:
        local_types = {
            node.target.id: "cython.p_void" if _is_borrowed(node.annotation) else self.get_c_type(node.annotation)
            for node in ast.walk(function)
            if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name)
        }
        if local_types:
            yield f"@cython.locals({', '.join(f'{name}={c_type}' for name, c_type in local_types.items())})"
        required_count = len(function.args.args) - len(function.args.defaults)
        parameters = [
            f"{self.get_c_type(parameter.annotation) if parameter.annotation else ''} {parameter.arg}"
            + ("=*" if index >= required_count else "")
            for index, parameter in enumerate(function.args.args)
        ]
        keyword = "cdef" if function.name.startswith("_") else "cpdef"
        if self.mode is Mode.UNCHECKED and function not in self.c_functions:  # Cython takes the hint only for a method
            keyword += " inline"
        # A status costs less to return than a reference to None.
        return_type = "bint" if _returns_none(function) else self.get_c_type(function.returns)
        except_clause = _EXCEPT_CLAUSES.get(return_type, "")
        yield f"{keyword} {return_type} {function.name}({', '.join(parameters)}){except_clause}"

    def get_c_type(self, annotation: ast.expr | None) -> str:
        if isinstance(annotation, ast.BinOp) and ast.unparse(annotation.right) == "None":
            c_type = self.get_c_type(annotation.left)
            return "object" if c_type in ("i64", "bint") else c_type
        if isinstance(annotation, ast.Subscript):
            return self.get_c_type(annotation.slice if _is_borrowed(annotation) else annotation.value)
        return self.c_types.get(annotation.id, "object") if isinstance(annotation, ast.Name) else "object"

    def generate_source(self) -> str:
        """This modifies the tree, so call it once, and after `generate_declarations`."""
        _Rewriter(self).visit(self.tree)
        for c_class in self.c_classes:
            decorators = [_CLASS_DECORATORS[ast.unparse(decorator)] for decorator in c_class.decorator_list]
            c_class.decorator_list = [*map(_parse_expression, decorators), _parse_expression("cython.cclass")]
            c_class.body = [member for member in c_class.body if isinstance(member, ast.FunctionDef)] or [ast.Pass()]
        for node in self.tree.body if self.mode is Mode.UNCHECKED else ():
            if isinstance(node, ast.ClassDef | ast.FunctionDef):
                node.decorator_list += map(_parse_expression, _UNCHECKED_DECORATORS)
        _remove_unused_imports(self.tree)
        prologue = f"{_IMPORT_CACHE} = {{}}\n" if self.lazy_imports else ""
        return prologue + ast.unparse(ast.fix_missing_locations(self.tree)) + "\n"


class _Rewriter(ast.NodeTransformer):
    """Lowers the syntax that Cython lacks, and rewrites code into the forms that it compiles to the fastest C."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._borrowed_types: dict[str, str] = {}
        """The class of each `Borrowed` variable of the current function. Its C type is `void *`."""

    def visit_arg(self, node: ast.arg) -> ast.AST:
        self._require_not_lazy(node.arg)
        return self.generic_visit(node)

    def _require_not_lazy(self, name: str) -> None:
        if name in self._module.lazy_imports:
            raise TranslationError(f"{self._module.path}: the variable {name} shadows a lazy import")

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self._module.lazy_imports and isinstance(node.ctx, ast.Load):
            return _parse_expression(self._module.lazy_imports[node.id])
        self._require_not_lazy(node.id)
        if node.id in self._borrowed_types and isinstance(node.ctx, ast.Load):
            return _parse_expression(f"cython.cast({self._borrowed_types[node.id]}, {node.id})")
        return self._inline_constant(node) or ast.Name(self._module.renamed_globals.get(node.id, node.id), node.ctx)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return self._inline_constant(node) or self.generic_visit(node)

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        """Cython infers a C struct for a tuple of C integers, and `(x, *struct)` then nests it silently."""
        self.generic_visit(node)
        if isinstance(node.value, ast.Name) and isinstance(node.ctx, ast.Load):
            node.value = _parse_expression(f"cython.cast(object, {node.value.id})")
        return node

    def _inline_constant(self, node: ast.Name | ast.Attribute) -> ast.expr | None:
        value = self._module.constants.get(ast.unparse(node))
        if value is None or not isinstance(node.ctx, ast.Load):
            return None
        return _parse_expression(str(value) if abs(value) < 1 << 31 else f"cython.cast(cython.longlong, {value})")

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        callee = ast.unparse(node.func)
        is_positional = not node.keywords and not any(isinstance(argument, ast.Starred) for argument in node.args)
        if callee in self._module.c_constructors and is_positional:
            node.func = _parse_expression(f"cython.cast({callee}, {callee}.__new__({callee})).{_C_CONSTRUCTOR}")
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if _is_c_function(node) and _returns_none(node):
            _set_return_value(node, "0")
        outer_types = self._borrowed_types
        self._borrowed_types = {
            ast.unparse(child.target): self._module.get_c_type(child.annotation)
            for child in ast.walk(node)
            if isinstance(child, ast.AnnAssign) and _is_borrowed(child.annotation)
        }
        self._strip_static_syntax(node)
        self._borrowed_types = outer_types
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return self._strip_static_syntax(node)

    def _strip_static_syntax(self, node: ast.FunctionDef | ast.ClassDef) -> ast.AST:
        """Type parameters occur only in annotations, which a compiled module does not evaluate."""
        node.type_params = []
        markers = (_PYTHON_FUNCTION, _PYTHON_CLASS)
        node.decorator_list = [decorator for decorator in node.decorator_list if ast.unparse(decorator) not in markers]
        return self.generic_visit(node)

    def visit_TypeAlias(self, node: ast.TypeAlias) -> ast.AST:
        return self.generic_visit(ast.parse(f"{node.name.id} = object").body[0])

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if ast.unparse(node.targets[0]) in self._borrowed_types:
            node.value = _borrow_reference(node.value)
        are_attributes = all(isinstance(target, ast.Attribute) for target in node.targets)
        if not (are_attributes and ast.unparse(node.value) == "None" and self._module.mode is Mode.UNCHECKED):
            return node
        # Most are None already, and updating the reference count of None makes each store depend on the previous one.
        return [ast.parse(f"if {name} is not None: {name} = None").body[0] for name in map(ast.unparse, node.targets)]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        self.generic_visit(node)
        c_type = self._module.get_c_type(node.annotation)
        is_c_class = c_type != "object" and c_type not in _BUILTIN_TYPES.values()
        is_load = isinstance(node.value, ast.Subscript | ast.Attribute)
        if node.value and _is_borrowed(node.annotation):
            node.value = _borrow_reference(node.value)
        elif node.value and self._module.mode is Mode.UNCHECKED and is_c_class and is_load:
            node.value = _parse_expression(f"cython.cast({c_type}, {ast.unparse(node.value)})")  # mypy has checked it
        return node


def _extract_lazy_imports(tree: ast.Module) -> dict[str, str]:
    """Remove the `lazy` imports, which Cython rejects. Return an expression that imports each name where it is used."""
    expressions = {}
    for node in list(tree.body):
        if isinstance(node, ast.Import | ast.ImportFrom) and node.is_lazy:
            tree.body.remove(node)
            for alias in node.names:
                if isinstance(node, ast.ImportFrom):
                    expression = f"__import__({node.module!r}, None, None, ({alias.name!r},)).{alias.name}"
                else:
                    expression = f"__import__({alias.name!r})"
                key = repr(f"{getattr(node, 'module', '')}:{alias.name}")
                expressions[alias.asname or alias.name] = (
                    f"{_IMPORT_CACHE}.get({key}) or {_IMPORT_CACHE}.setdefault({key}, {expression})"
                )
    return expressions


def _remove_unused_imports(tree: ast.Module) -> None:
    """Remove the names that only annotations use, so that loading the extension does not import their modules."""
    used_names = set(_list_evaluated_names(tree))
    for node in list(tree.body):
        if isinstance(node, ast.ImportFrom):
            node.names = [alias for alias in node.names if alias.asname or alias.name in used_names]
            if not node.names:
                tree.body.remove(node)


def _list_evaluated_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if child not in annotations:
            yield from _list_evaluated_names(child)


def _parse_expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _is_borrowed(annotation: ast.expr) -> bool:
    return isinstance(annotation, ast.Subscript) and ast.unparse(annotation.value) == "Borrowed"


def _borrow_reference(value: ast.expr) -> ast.expr:
    """Convert `value` to a pointer. Cython rejects the result if `value` is a temporary, such as that of a call."""
    if isinstance(value, ast.IfExp):
        return ast.IfExp(value.test, _borrow_reference(value.body), _borrow_reference(value.orelse))
    if isinstance(value, ast.Subscript):
        sequence = f"cython.cast(cython.pointer(PyObject), {ast.unparse(value.value)})"
        return _parse_expression(f"borrow_item({sequence}, {ast.unparse(value.slice)})")
    return _parse_expression(f"cython.cast(cython.p_void, {ast.unparse(value)})")


def _split_constructor(node: ast.ClassDef) -> bool:
    """Move the body of `__init__`, whose arguments are always boxed, to a C method. Return False if there is none."""
    for method in node.body:
        if isinstance(method, ast.FunctionDef) and method.name == "__init__" and not _find_python_feature(method):
            arguments = ", ".join(parameter.arg for parameter in method.args.args[1:])
            node.body += ast.parse(f"def __init__({ast.unparse(method.args)}): self.{_C_CONSTRUCTOR}({arguments})").body
            method.name, method.returns = _C_CONSTRUCTOR, _parse_expression(node.name)
            method.body += [] if isinstance(method.body[-1], ast.Raise) else [ast.Return(None)]
            _set_return_value(method, "self")
            return True
    return False


def _set_return_value(function: ast.FunctionDef, expression: str) -> None:
    for node in ast.walk(function):
        if isinstance(node, ast.Return):
            node.value = _parse_expression(expression)


def _is_constant_declaration(node: ast.stmt) -> bool:
    """Whether `node` declares integers, as `LIMIT: Final = 4` and `READ, WRITE = range(2)` do."""
    if isinstance(node, ast.AnnAssign):
        return ast.unparse(node.annotation) == "Final"
    if not isinstance(node, ast.Assign) or not isinstance(node.targets[0], ast.Tuple):
        return False
    value = node.value
    is_literal = isinstance(value, ast.Tuple) and all(ast.unparse(element).isdigit() for element in value.elts)
    return is_literal or ast.unparse(value).startswith("range(")


def _has_decorator(node: ast.FunctionDef | ast.ClassDef, name: str) -> bool:
    return name in map(ast.unparse, node.decorator_list)


def _is_final(node: ast.ClassDef) -> bool:
    return _has_decorator(node, "final")


def _returns_none(function: ast.FunctionDef) -> bool:
    return isinstance(function.returns, ast.Constant) and function.returns.value is None


def _is_c_function(function: ast.FunctionDef) -> bool:
    return not function.name.startswith("__") and not _find_python_feature(function)


def _find_python_feature(function: ast.FunctionDef) -> str | None:
    """Describe the first feature of `function` that a C function cannot have."""
    parameters = function.args
    if function.decorator_list:
        return f"the decorator @{ast.unparse(function.decorator_list[0])}"
    if parameters.vararg or parameters.kwarg or parameters.kwonlyargs or parameters.posonlyargs:
        return "a variadic, keyword-only or positional-only parameter"
    nodes = (node for statement in function.body for node in ast.walk(statement))
    return next((_CLOSURE_NODES[type(node)] for node in nodes if type(node) in _CLOSURE_NODES), None)


def _find_undeclared_python(parent: ast.AST, obstacle: str | None = None) -> Iterator[tuple[int, str]]:
    """Yield a line number and a message for each function that would lose its C types without being declared to.

    `obstacle` says why no function under `parent` can be a C function.
    """
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.FunctionDef):
            # A property or a special method is a slot of its type, and has no C signature in any case.
            is_slot = _has_decorator(node, "property") or (node.name.startswith("__") and node.name != "__init__")
            feature = None if is_slot else _find_python_feature(node)
            reason = obstacle or (feature and f"it has {feature}")
            if reason and not _has_decorator(node, _PYTHON_FUNCTION):
                hint = f"change that, or mark it with @{_PYTHON_FUNCTION}"
                yield node.lineno, f"{node.name} cannot be a C function, because {reason}; {hint}"
        elif not isinstance(node, ast.ClassDef):
            yield from _find_undeclared_python(node, obstacle or "it is inside a compound statement")
        elif not _has_decorator(node, _PYTHON_CLASS):
            not_final = None if _is_final(node) else f"its class {node.name} is neither @final nor @{_PYTHON_CLASS}"
            yield from _find_undeclared_python(node, obstacle or not_final)
