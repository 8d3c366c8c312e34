"""Selects the members of static archives that a link needs."""

from collections.abc import Collection, Iterable, Sequence

from amdgpu_core.objects.elf.model import SHN_UNDEF, STB_GLOBAL, STB_LOCAL, ObjectFile


def select_needed_inputs(
    inputs: Sequence[tuple[str, ObjectFile]], lazy_indices: Collection[int], required_symbols: Iterable[str]
) -> list[tuple[str, ObjectFile]]:
    """Return `inputs` without the unneeded ones among `lazy_indices`, which are the archive members.

    As in ld.lld, an archive also serves the inputs after it, the first definition is used, and a weak reference
    selects no member.
    """
    defining_indices: dict[str, int] = {}
    for index in sorted(range(len(inputs)), key=lazy_indices.__contains__):
        for symbol in inputs[index][1].symbols:
            if symbol.binding != STB_LOCAL and symbol.section != SHN_UNDEF:
                defining_indices.setdefault(symbol.name, index)
    pending_indices = [index for index in range(len(inputs)) if index not in lazy_indices]
    selected_indices = set(pending_indices)
    undefined_names, defined_names = list(required_symbols), set()
    while pending_indices or undefined_names:
        if pending_indices:
            for symbol in inputs[pending_indices.pop()][1].symbols:
                if symbol.section != SHN_UNDEF:
                    if symbol.binding != STB_LOCAL:
                        defined_names.add(symbol.name)
                elif symbol.binding == STB_GLOBAL:
                    undefined_names.append(symbol.name)
        elif (name := undefined_names.pop()) in defining_indices and name not in defined_names:
            selected_indices.add(defining_indices[name])
            pending_indices.append(defining_indices[name])
    return [inputs[index] for index in sorted(selected_indices)]
