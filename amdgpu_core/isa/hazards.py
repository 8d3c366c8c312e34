"""The classes with which plugins declare the dependencies that the hardware does not interlock.

Only the analyses import this module. A hazard's `cause` is its producer, and its `effect` is its consumer.
"""

import enum
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Protocol

from amdgpu_core.isa.arguments import Argument
from amdgpu_core.isa.fields import Field
from amdgpu_core.isa.forms import Form
from amdgpu_core.isa.operands import Access
from amdgpu_core.support.records import Record


class Instruction(Protocol):
    """One instruction of a program. A register mask is an integer with one bit for each 16-bit half of a register.

    The result of a Kind, Counter, Measure or distance function is cached for all the instructions with the same form,
    register files and inspected bits. Such a function may therefore use only `form`, `field`, `value`, `argument` and
    `uses`.
    """

    size: int
    """In bytes, including the literal."""

    @property
    def form(self) -> Form: ...

    @property
    def reads(self) -> int:
        """The mask of the registers that it reads, explicitly or implicitly."""

    @property
    def writes(self) -> int:
        """The mask of the registers that it writes, explicitly or implicitly."""

    @property
    def sources(self) -> int:
        """`reads`, without the reads of a destination operand that it updates."""

    @property
    def overwrites_input(self) -> bool:
        """Whether `reads` and `writes` overlap. This is faster than computing the two masks."""

    def field(self, field: Field) -> int:
        """Extract `field` from the instruction's bits."""

    def value(self, name: str, default: int = 0) -> int:
        """Return the encoded value of an operand or modifier, or `default` if the form has none of that name."""

    def argument(self, name: str) -> Argument | None:
        """Decode an operand or modifier."""

    def uses(self, access: Access, files: Iterable[str]) -> bool:
        """Whether it makes this kind of access to a register in one of `files`."""

    def registers(self, name: str) -> int:
        """Return the register mask of an operand."""


class Kind:
    """A predicate on instructions. Combine kinds with `&`, `|` and `~`."""

    def __init__(self, test: Callable[[Instruction], object], *parts: Kind, is_union: bool = False) -> None:
        self.holds = test
        self.parts, self.is_union = parts, is_union
        """The operands and operator that built it, so that a part that many kinds share is evaluated only once."""

    def __and__(self, other: Kind) -> Kind:
        left, right = self.holds, other.holds
        return Kind(lambda instruction: left(instruction) and right(instruction), self, other)

    def __or__(self, other: Kind) -> Kind:
        left, right = self.holds, other.holds
        return Kind(lambda instruction: left(instruction) or right(instruction), self, other, is_union=True)

    def __invert__(self) -> Kind:
        return Kind(lambda instruction: not self.holds(instruction), self)

    def reading(self, *files: str) -> Kind:
        return self & AccessKind(Access.READ, files)

    def writing(self, *files: str) -> Kind:
        return self & AccessKind(Access.WRITE, files)

    def reads(
        self,
        *files: str,
        operands: Sequence[str] = (),
        unnamed: Sequence[str] = (),
        except_implicit: Sequence[str] = (),
    ) -> Use:
        return Use(self, Access.READ, files, operands, unnamed, except_implicit)

    def writes(self, *files: str, operands: Sequence[str] = ()) -> Use:
        return Use(self, Access.WRITE, files, operands)

    def touches(self, *files: str) -> Use:
        return Use(self, Access.UPDATE, files)


# The commonest kinds expose their parameters, so that the checker evaluates them without a call.


class AccessKind(Kind):
    def __init__(self, access: Access, files: tuple[str, ...]) -> None:
        super().__init__(lambda instruction: instruction.uses(access, files))
        self.access, self.files = access, files


class MnemonicKind(Kind):
    def __init__(self, names: frozenset[str]) -> None:
        super().__init__(lambda instruction: instruction.form.mnemonic in names)
        self.names = names


class FormatKind(Kind):
    def __init__(self, names: frozenset[str]) -> None:
        super().__init__(lambda instruction: instruction.form.format.name in names)
        self.names = names


def named(*mnemonics: str) -> Kind:
    return MnemonicKind(frozenset(mnemonics))


def in_format(*formats: str) -> Kind:
    return FormatKind(frozenset(formats))


NOTHING = named()


class Use(Record):
    """The registers in `files` that the instructions of `kind` read or write."""

    kind: Kind
    access: Access
    files: Sequence[str]
    operands: Sequence[str] = ()
    """If not empty, the use is restricted to the operands with these names."""
    unnamed: Sequence[str] = ()
    """Implicit registers that every instruction of `kind` uses, in addition to those that its shape declares."""
    except_implicit: Sequence[str] = ()
    """Implicit registers of the shape that do not count. They still count where an operand names them."""


# Wait counters


class Counter(Record):
    """A hardware count of pending operations. A wait instruction blocks until it is at most a given value."""

    highest: int
    """The counter's maximum value."""
    awaited: Callable[[Instruction], int | None]
    """Returns the count that an instruction waits for before it accesses its registers, or None if it does not wait."""
    mnemonic: str
    operand: str
    """A format string with `{}` for the count. Counters with the same mnemonic share a line."""
    stalls: bool = False
    """Whether issue stalls at `highest`, so that an operation has completed once that many more have been issued.

    If not, the violation of such an operation is a warning.
    """
    counts: Kind | None = None
    """The instructions that increment it. If given, a wait for it covers only these under `Queue.implied_by`."""


class Queue(Record):
    """A class of operations that increment `counter`, and that hold registers until they complete.

    If an operation holds the registers that it writes, any access to them is a violation. If it holds those that it
    reads, only a write is. An instruction may be in several queues, and queues may share a counter.
    """

    counter: Counter
    holds: Use
    ordered: bool = True
    """Whether the operations complete in issue order. If not, only a wait for 0 guarantees that any has completed."""
    successors: Sequence[Kind] = ()
    """An instruction may write registers that another holds if one of these kinds matches both."""
    implied_by: Sequence[Counter] = ()
    """A wait for one of these counters also counts as a wait for `counter`."""
    emptied_by: Kind = NOTHING
    """The instructions that implicitly wait for every operation of the queue."""
    inherited: bool = False
    """Whether the caller's operations may be pending on entry to a function."""
    requires: str = ""
    """Appended to the hint: the condition under which the wait is needed."""
    is_error: bool = True
    """If false, a violation is a warning."""
    advanced_by: Kind = NOTHING
    """The instructions that increment `counter` and complete in order with the queue's, but hold nothing in it.

    One that is in the queue as well increments `counter` twice.
    """
    interlocked: Kind = NOTHING
    """The instructions that the hardware stalls by itself, so that they need no wait."""
    only_if: Callable[[Instruction, Instruction], object] | None = None
    """Takes the producer and the consumer, and returns whether they conflict."""
    enabled_by: Kind | None = None
    """If given, operations hold registers only on the paths from such an instruction to one of `disabled_by`."""
    disabled_by: Kind = NOTHING
    only_with: Kind | None = None
    """If given, the queue is checked only in code that contains such an instruction."""
    window: int | None = None
    """If given, a violation is only a warning if more than this many instructions separate it from its producer."""


class LaneSwitch(Record):
    """The instructions that replace the active lanes with others, as between the two sides of a divergent branch.

    Writes to a register on either side of one probably go to different lanes, so their conflict is only a warning.
    In a loop of one block, it is no conflict if both writes are by the same instruction.
    """

    kind: Kind


# Wait states


class Measure(Record):
    """A metric for the distance between two instructions."""

    unit: str
    count: Callable[[Instruction], int]
    """Returns the distance that an instruction adds."""
    padding: Callable[[int], Sequence[str]]
    """Returns source lines that add the given distance and have no other effect."""
    occupancy: Callable[[Instruction], tuple[int, int] | None] | None = None
    """For an instruction that occupies a pipeline: returns an ID for that pipeline, and the distance after which
    another instruction can enter it."""


class Priming(Record):
    """A hazard's precondition: its producer's register must have had one of `uses` earlier."""

    uses: Sequence[Use]
    lasting: bool = False
    """Whether it survives a write of the register, and so may have been established in a caller or callee."""
    pairs: bool = False
    """Whether the use, and the write that clears it, also apply to the other register of an aligned pair."""


Condition = Callable[[Instruction, Iterable[Instruction], Instruction], object]
"""Takes the producer, the instructions in between in reverse order, and the consumer."""


class Hazard(Record):
    """A minimum distance between a producer (`cause`) and a consumer (`effect`).

    If both are Use objects, the hazard applies only if their registers overlap. A later producer supersedes an earlier
    one for the registers that they share.
    """

    code: str
    cause: Use | Kind
    effect: Use | Kind
    distance: int | Callable[[Instruction], int] | None = None
    """The required distance, or a function that computes it from the producer. None if no distance is sufficient."""
    measure: Measure | None = None
    """The default is `Execution.wait_states`."""
    until: Kind = NOTHING
    """The instructions that end the hazard at any distance."""
    remedy: str = ""
    """The fix: the lines to insert before the consumer. The default is the measure's padding."""
    across: Kind | None = None
    """If given, the hazard applies only if such an instruction lies between the two."""
    primed: Priming | None = None
    only_if: Condition | None = None
    requires: str = ""
    """Appended to the hint: the condition under which the fix is needed."""
    guarded_by: Kind | None = None
    """For an advisory hazard, which compilers pad but working hand-written code does not: the padding instructions.

    It is reported only in a section where they guard most occurrences, so that the rest are probably omissions.
    """
    is_error: bool = True
    """If false, a violation is a warning. An error is for a rule that the hardware's documentation establishes."""


# Shared memory


Interval = tuple[int, int]
"""The lowest and the highest value."""
OperandBounds = Callable[[str], Interval | None]
"""Takes the name of an operand or implicit register. Returns the bounds of its value, or None if they are unknown."""


class Footprint(Record):
    """The bytes that an instruction may access, from `start` up to `end`."""

    start: int
    end: int
    is_dense: bool = False
    """Whether it accesses all of them."""


class MemoryHazard(Record):
    """An access of the kind `effect` may overtake one of the kind `cause`, until that has completed in `queue`."""

    queue: Queue
    cause: Kind
    effect: Kind
    is_ordered: bool = False
    """Whether the hardware keeps the two in order within a wave, so that only another wave can overtake."""


class SharedMemory(Record):
    """A memory that the waves of a work-group share, and that they synchronize with barriers."""

    name: str
    code: str
    hazards: Sequence[MemoryHazard]
    """At most 29."""
    writes: Kind
    """Every instruction that writes the memory."""
    signals: Kind
    waits: Kind
    """The instructions that arrive at a barrier, and those that wait for the other waves. One may do both."""
    locate: Callable[[Instruction, OperandBounds], Footprint | None]
    """Takes the cause or effect of a hazard. Returns None if its address is unknown."""
    evaluate: Callable[[Instruction, OperandBounds], Interval | None]
    """Returns the bounds of an instruction's first operand, which it writes, or None if they are unknown."""


# Control flow


Ranges = tuple[tuple[int, int], ...]
"""A set of integers, as half-open intervals."""


class BranchTest(Record):
    """The condition of a branch: the values of `subject` for which it is taken, and those for which it is not."""

    subject: Hashable
    """Identifies the tested value. Equal subjects have the same value until one of `registers` is written."""
    registers: int
    taken: Ranges
    otherwise: Ranges
    origins: int = 0
    """The other registers from which the code computed the tested value."""


UNKNOWN_MODE = -1


class Indirection(Record):
    """A mode in which the operands in `hides` access other registers than they name. It is tracked along each path."""

    starts: Kind
    stops: Kind
    hides: Use
    get_mode: Callable[[Instruction], int] = lambda _: UNKNOWN_MODE
    """Returns the mode that one of `starts` selects: a positive number, 0 to disable it, or UNKNOWN_MODE."""
    get_offset: Callable[[int, Form, str], int | None] = lambda *_: None
    """Takes a non-zero mode, a form and an operand's name. Returns what is added to that operand's register index, or
    None if it is unknown."""
    modifies: Kind = NOTHING
    """The instructions that change an enabled mode to UNKNOWN_MODE."""
    is_permanent: bool = False
    """Whether it always applies, with UNKNOWN_MODE."""


class Dependence(enum.IntEnum):
    """Which of an operand's registers must hold a value. Compilers leave the others uninitialized."""

    NONE = 0
    ANY_PART = 1
    EVERY_PART = 2
    ADDRESS = 3
    """Every part. A violation is an error, because the instruction accesses arbitrary memory."""


class KernelRules(Record):
    """Describes instructions to the checks of a kernel as a whole."""

    get_dependence: Callable[[Instruction, str], Dependence] = lambda *_: Dependence.NONE
    """Takes the name of an operand that the instruction reads, or a name in `Shape.reads`."""
    accumulates: Kind = NOTHING
    """The instructions whose result is undefined if they read its register and that is undefined."""
    accesses_lds: Kind = NOTHING
    accesses_scratch: Kind = NOTHING
    argument_loads: Kind = NOTHING
    """The loads from a scalar address, which is in the operand `load_base_operand`."""
    load_base_operand: str = ""
    get_load_extent: Callable[[Instruction], tuple[int, int] | None] = lambda _: None
    """Returns the offset and size in bytes of one of `argument_loads`, or None if the offset is not constant."""
    end_instruction: str = ""
    end_padding: str = ""
    """For hints: the lines that end a kernel, and that pad a code section."""


MaskOperation = Callable[[bool, bool, bool], tuple[bool, bool]]
"""Maps one bit of each of two sources and of the execution mask to that bit of the destination and of the new mask."""


class LaneRules(Record):
    """Describes to liveness which parts of a vector register an instruction reads and overwrites."""

    files: Sequence[str] = ()
    """The register files that have a value for each lane."""
    mask: str = ""
    """The implicit register that enables the lanes."""
    get_mask_operation: Callable[[Form], MaskOperation | None] = lambda _: None
    """Returns the function of a bitwise scalar instruction."""
    only_disables: Kind = NOTHING
    """The other instructions that write the mask, but never enable a lane. It may depend only on the form."""
    reads_inactive: Kind = NOTHING
    """The instructions that can read disabled lanes. It may depend only on the form."""
    get_merge_test: Callable[[Form], Kind | None] = lambda _: None
    """Returns the instructions of a form that preserve a part of their destination, although they do not read it."""


class Execution(Record):
    """The target's control-flow model. An instruction with a `relative` operand is a branch."""

    wait_states: Measure
    stops: Kind
    """The instructions that never fall through to the next one."""
    calls: Kind
    indirect: Kind
    """The jumps to an address in registers."""
    returns: Kind
    """The indirect jumps by which a function that follows the calling convention returns.

    Such a function waits for its caller's loads before it uses a register, and for its own before it returns.
    """
    destination: Callable[[Sequence[Instruction]], int | None]
    """Takes straight-line code that ends in an indirect jump which the target's `Addressing` does not resolve. Returns
    the destination in bytes from the code's start, or None if it is unknown."""
    test: Callable[[Sequence[Instruction]], BranchTest | None]
    """Takes straight-line code that ends in a conditional branch. Returns the condition, or None if it is unknown."""
    unnamed: Mapping[str, str]
    """Maps a name in `Shape.reads` or `Shape.writes` to the register that it denotes on this target, if they differ."""
    ends: Kind = NOTHING
    """Those of `stops` that end the wave. The others without a known destination are assumed to enter unknown code."""
    conventional_calls: Kind = NOTHING
    """The calls through registers that pass the return address as the calling convention does."""
    forks: Kind = NOTHING
    """The instructions that either fall through or jump to an address in registers."""
    traps: Kind = NOTHING
    """The instructions that may be the last of a function, because they may not return."""
    padding: Kind = NOTHING
    """Those of `ends` that only fill the space after the code, and must not be executed."""
    indirections: Sequence[Indirection] = ()
    """In addition to those that are declared separately."""
    kernel_rules: KernelRules = KernelRules()
    lane_rules: LaneRules = LaneRules()
    categories: Mapping[str, Kind] = frozendict()
    """The classes of an instruction mix. The first match counts, and each may depend only on the form."""


class MissingRules(Record):
    """States that the target's declarations are incomplete, so that the checker reports its code as unanalyzed."""

    subject: str = "hazard rules"
    """What is missing, as a plural noun phrase."""


# `Condition`, `Ranges` and this union are public, and plugins may use them at run time, so they are not `type` aliases.
Declaration = Execution | Queue | LaneSwitch | Hazard | SharedMemory | Indirection | MissingRules
