"""The public plugin API: all that a plugin may import from the core."""

from typing import TYPE_CHECKING

from amdgpu_core.diagnostics import Lossy, Rejected, nearest
from amdgpu_core.hookspecs import hookimpl
from amdgpu_core.isa.addressing import Addressing, AddressOperation, Decoding, Holder
from amdgpu_core.isa.arguments import (
    Argument,
    Call,
    Calls,
    Items,
    Modified,
    Named,
    Pending,
    Quoted,
    Word,
    as_calls,
    as_integer,
    as_register,
    registers_in,
)
from amdgpu_core.isa.basic_operands import BitArray, BranchTarget, Choice, Flag, Integer, Keyword, NamedFields, Option
from amdgpu_core.isa.descriptors import (
    DESCRIPTOR_SIZE,
    KERNEL_CODE_SIZE,
    DescriptorLayout,
    KernelCodeLayout,
    KernelFault,
    Resources,
)
from amdgpu_core.isa.fields import Field, Format, bit, bits, fill
from amdgpu_core.isa.forms import PAIR_MARK, Bus, Form, Rule, Shape
from amdgpu_core.isa.operands import Access, Caution, Encoding, Operand, Span
from amdgpu_core.isa.registers import Register, RegisterFile
from amdgpu_core.isa.tables import Aliases, Deferred, Instructions, PairTable, Row, Table, Variant, Without
from amdgpu_core.isa.targets import CODE_OBJECT_V2, SRAMECC, WAVE32, WAVE64, XNACK, Derived, Feature, Target, features
from amdgpu_core.registry.discovery import API_VERSION
from amdgpu_core.support.records import Record

if TYPE_CHECKING:
    from amdgpu_core.isa.hazards import (
        NOTHING,
        BranchTest,
        Condition,
        Counter,
        Declaration,
        Execution,
        Hazard,
        Indirection,
        Instruction,
        Kind,
        Measure,
        Priming,
        Queue,
        Ranges,
        Use,
        in_format,
        named,
    )

__all__ = [
    "API_VERSION",
    "CODE_OBJECT_V2",
    "DESCRIPTOR_SIZE",
    "KERNEL_CODE_SIZE",
    "NOTHING",
    "PAIR_MARK",
    "SRAMECC",
    "WAVE32",
    "WAVE64",
    "XNACK",
    "Access",
    "AddressOperation",
    "Addressing",
    "Aliases",
    "Argument",
    "BitArray",
    "BranchTarget",
    "BranchTest",
    "Bus",
    "Call",
    "Calls",
    "Caution",
    "Choice",
    "Condition",
    "Counter",
    "Declaration",
    "Decoding",
    "Deferred",
    "Derived",
    "DescriptorLayout",
    "Encoding",
    "Execution",
    "Feature",
    "Field",
    "Flag",
    "Form",
    "Format",
    "Hazard",
    "Holder",
    "Indirection",
    "Instruction",
    "Instructions",
    "Integer",
    "Items",
    "KernelCodeLayout",
    "KernelFault",
    "Keyword",
    "Kind",
    "Lossy",
    "Measure",
    "Modified",
    "Named",
    "NamedFields",
    "Operand",
    "Option",
    "PairTable",
    "Pending",
    "Priming",
    "Queue",
    "Quoted",
    "Ranges",
    "Record",
    "Register",
    "RegisterFile",
    "Rejected",
    "Resources",
    "Row",
    "Rule",
    "Shape",
    "Span",
    "Table",
    "Target",
    "Use",
    "Variant",
    "Without",
    "Word",
    "as_calls",
    "as_integer",
    "as_register",
    "bit",
    "bits",
    "features",
    "fill",
    "hookimpl",
    "in_format",
    "named",
    "nearest",
    "registers_in",
]


def __getattr__(name: str) -> object:
    """The vocabulary of hazards is loaded on first use, since assembling never needs it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from amdgpu_core.isa import hazards

    return getattr(hazards, name)
