"""The macros that clang predefines when it preprocesses assembly for an AMD GPU."""

from amdgpu_core.isa.targets import ID_SWITCHES, Target

_CU_MODE = "cumode"
_TYPE_SIZES = frozendict(SHORT=2, INT=4, LONG=8, LONG_LONG=8, POINTER=8, SIZE_T=8, PTRDIFF_T=8, FLOAT=4, DOUBLE=8)
_COMMON_MACROS = frozendict(
    dict.fromkeys(["__AMD__", "__AMDGPU__", "__AMDGCN__", "__ELF__", "__clang__", "__llvm__"], "1"),
    **dict.fromkeys(["_LP64", "__LP64__", "__LITTLE_ENDIAN__"], "1"),
    **{f"__SIZEOF_{name}__": str(size) for name, size in _TYPE_SIZES.items()},
    **{f"__{name}_MAX__": str((1 << bits - 1) - 1) for name, bits in (("SCHAR", 8), ("SHRT", 16), ("INT", 32))},
    **{f"__INT{bits}_MAX__": str((1 << bits - 1) - 1) for bits in (8, 16, 32)},
    __BYTE_ORDER__="__ORDER_LITTLE_ENDIAN__",
    __ORDER_LITTLE_ENDIAN__="1234",
    __ORDER_BIG_ENDIAN__="4321",
    __CHAR_BIT__="8",
    __POINTER_WIDTH__="64",
    __USER_LABEL_PREFIX__="",
    __PIC__="2",
    __pic__="2",
    __GNUC__="4",
    __GNUC_MINOR__="2",
    __clang_major__="22",
    __clang_minor__="1",
)


def build_predefined_macros(target: Target | None) -> dict[str, str]:
    """Return the replacement text of each macro. Those that only describe C's types and library are omitted."""
    macros = dict(_COMMON_MACROS)
    if target is None:
        return macros
    settings, identifier = dict(target.settings), target.name.replace("-", "_")
    # Only the processors with two wave sizes default to work-group processor mode.
    uses_cu_mode = settings.get(_CU_MODE, len(target.wave_sizes) == 1)
    macros |= dict.fromkeys([f"__GFX{target.version[0]}__", "__HAS_FP64__", "__HAS_FMAF__", "__HAS_LDEXPF__"], "1")
    macros |= {f"__amdgcn_feature_{name}__": str(int(settings[name])) for name in ID_SWITCHES if name in settings}
    return macros | {
        f"__{identifier}__": "1",
        "__amdgcn_processor__": f'"{identifier}"',
        "__amdgcn_target_id__": f'"{target.id}"',
        "__AMDGCN_CUMODE__": str(int(uses_cu_mode)),
    }
