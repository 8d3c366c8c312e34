"""The parameters of each directive. An optional one is in brackets, and `...` repeats the last."""

_DIRECTIVES_BY_PARAMETERS = {
    "": ".else .endif .exitm .endm .endmacro .altmacro .noaltmacro .endr .end .addrsig .popsection .previous "
    ".amdgpu_metadata .end_amdgpu_metadata .end_amdhsa_kernel .amd_kernel_code_t .end_amd_kernel_code_t "
    ".amd_amdgpu_hsa_metadata .end_amd_amdgpu_hsa_metadata .amdgpu_pal_metadata .end_amdgpu_pal_metadata "
    ".end_amdgpu_info .end_kernel .scope .end_scope "
    ".cfi_endproc .cfi_remember_state .cfi_restore_state .cfi_window_save .cfi_signal_frame",
    # Control
    "expression": ".if .ifne .ifeq .ifge .ifgt .ifle .iflt .elseif",
    "symbol": ".ifdef .ifndef .ifnotdef .addrsig_sym .no_dead_strip .amdhsa_kernel .amdgpu_hsa_kernel .amdgpu_info",
    "[text]": ".ifb .ifnb .abort",
    "text, text": ".ifc .ifnc",
    '"text", "text"': ".ifeqs .ifnes",
    "name, [parameter[:req|:vararg][=default]]...": ".macro",
    "name": ".purgem .loc_label .cfi_label .pc_label",
    "count": ".rept .rep .ds .ds.b .ds.w .ds.l .ds.s .ds.d .ds.p .ds.x",
    "parameter, value...": ".irp",
    "parameter, characters": ".irpc",
    '"file"': ".include",
    '["message"]': ".err .error .warning",
    '"text"': ".print .ident .base64",
    # Symbols
    "symbol, value": ".set .equ .equiv",
    "symbol...": ".globl .global .weak .local .hidden .protected .internal .extern .lto_discard",
    "symbol, @function|@object|@notype": ".type",
    "symbol, bytes": ".size .lcomm",
    "symbol, bytes, [exponent]": ".comm .common",
    "symbol, bytes, [alignment]": ".amdgpu_lds",
    "alias, symbol": ".weakref",
    "symbol, name@version, [remove]": ".symver",
    "offset, type, address": ".reloc",
    "caller, callee, count": ".cg_profile",
    # Data and sections
    "value...": ".byte .dc.b .short .2byte .value .dc .dc.w .long .int .4byte .dc.l .quad .8byte .dc.a .octa "
    ".float .single .dc.s .double .dc.d .uleb128 .sleb128 .cfi_escape",
    '"text"...': ".ascii .asciz .string",
    "count, value": ".dcb .dcb.b .dcb.w .dcb.l .dcb.s .dcb.d",
    '"file", [skip], [count]': ".incbin",
    "count, [size], [value]": ".fill",
    "count, [byte]": ".zero .space .skip",
    "offset, [byte]": ".org",
    "bytes, [fill], [max_padding]": ".align .balign .balignw .balignl .align32",
    "exponent, [fill], [max_padding]": ".p2align .p2alignw .p2alignl",
    "exponent, end, fill": ".prefalign",
    "[subsection]": ".text .data .rodata .bss .tdata .tbss .subsection",
    'name, ["flags"], [@type], [argument]...': ".section .pushsection",
    "address": ".section_address",
    '"message", origin, label, distance, ...': ".assert_layout",
    # Targets and kernels
    '"triple-target"': ".amdgcn_target .amd_amdgpu_isa",
    "llvm22|llvm24": ".amdgpu_encodings",
    "version": ".amdhsa_code_object_version",
    "major, minor": ".hsa_code_object_version",
    '[major], [minor], [stepping], ["vendor"], ["architecture"]': ".hsa_code_object_isa",
    "key, value, ...": ".amd_amdgpu_pal_metadata",
    "name, [option=value]...": ".kernel",
    "name, type|bytes, [alignment]": ".arg",
    "name, bytes, [alignment]": ".lds",
    "name, [count], [alignment]": ".sreg .vreg .areg",
    # Debug information
    '[number] ["directory"] "name"': ".file",
    "file [line] [column] [option]...": ".loc",
    "line": ".line",
    "section...": ".cfi_sections",
    "[simple]": ".cfi_startproc",
    "register": ".cfi_def_cfa_register .cfi_undefined .cfi_same_value .cfi_restore .cfi_return_column",
    "offset": ".cfi_def_cfa_offset .cfi_adjust_cfa_offset",
    "register, offset": ".cfi_def_cfa .cfi_offset .cfi_rel_offset .cfi_val_offset",
    "register, offset, address_space": ".cfi_llvm_def_aspace_cfa",
    "register, saved_register": ".cfi_register",
    "register, low_register, low_bits, high_register, high_bits": ".cfi_llvm_register_pair",
    "register, vector_register, lane, bits, ...": ".cfi_llvm_vector_registers",
    "register, bits, mask_register, mask_bits, offset": ".cfi_llvm_vector_offset",
    "register, saved_register, lane_bits, mask_register, mask_bits": ".cfi_llvm_vector_register_mask",
    "encoding, symbol": ".cfi_personality .cfi_lsda",
}
DIRECTIVE_PARAMETERS = frozendict(
    {name: parameters for parameters, names in _DIRECTIVES_BY_PARAMETERS.items() for name in names.split()}
)
