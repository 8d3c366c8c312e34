"""The public names of amdgpu_common: all that a plugin may import from it. No command imports this module.

After adding a name or changing a public declaration, run `python tools/write_common_reference.py`.
"""

PUBLIC_NAMES = {
    "constants": (
        "B16 B32 B64 BF16 F16 F32 F64 INLINE_INTEGERS LITERAL_CODE RAW_F16 RAW_F32 V2BF16 V2F16 V2F32 V2F64 V2I16 "
        "NumberType"
    ),
    "generation": "Generation",
    "processors": "CU_MODE REAL_TRUE16 TG_SPLIT create_dual_wave_target parse_version",
    "registers": "FIRST_VECTOR_CODE RegisterSet ScalarRegisters VectorRegisters",
    "scheduling": "AluLatencies build_delay_model build_scheduling",
    "sources": "REGISTER_OR_INLINE SCALAR_KINDS OperandKinds Source",
    "encodings.buffer": "BufferEncoding",
    "encodings.dpp": "DPP16 DPP8 E64_DPP16 E64_DPP8",
    "encodings.ds": "DsEncoding create_ds_format",
    "encodings.export": "ExportEncoding create_export_format enumerate_targets",
    "encodings.flat": "AddressingMode FlatEncoding GlobalEncoding ScratchEncoding",
    "encodings.image": "ImageEncoding",
    "encodings.ldsdir": "create_ldsdir_variant",
    "encodings.matrix": (
        "create_distributed_wmma_shape create_reuse_flags create_scaled_format create_vgpr_source "
        "create_wmma_modifiers create_wmma_operands"
    ),
    "encodings.memory": "CacheControlEncoding MemoryContext MemoryEncoding",
    "encodings.prefetch": "create_prefetch_variant",
    "encodings.salu": "SCALAR_SUFFIXES SOP1 SOP2 SOPC SOPK SOPP SaluEncoding",
    "encodings.sdwa": "SDWA",
    "encodings.smem": "DualOffsetSmemEncoding ScalarMemoryEncoding create_base create_byte_offset",
    "encodings.valu": (
        "OPTIONAL_E32 OPTIONAL_E64 Valu ValuFeatures create_vop3_format create_vop3p_format get_constant_bus "
        "get_state_reads get_unused_source_values select_true16_syntaxes"
    ),
    "encodings.vinterp": "VINTERP_FORMAT create_vinterp_variant",
    "encodings.vintrp": "create_vintrp_e64_variant create_vintrp_variant",
    "encodings.vop": (
        "E32 E64 VOP1_FORMAT VOP2_FORMAT VOP3_AS_E32 VOP3_ONLY VOPC_FORMAT ZERO_DWORD_VARIANT VopEncoding "
        "create_vop_table"
    ),
    "encodings.vop3p": "create_vop3p_variants",
    "encodings.vopd": "VOPD_FORMAT VOPD_Y_OPCODE_WIDTH VopdProfiles VopdRules create_vopd_shapes join_components",
    "encodings.vopd3": (
        "VOPD3_FORMAT VOPD3_Y_OPCODE_WIDTH create_folded_shapes create_unfolded_shapes create_vopd3_shapes"
    ),
    "hazards.conditions": "has_narrow_inputs is_same_hwreg is_valu_result",
    "hazards.counters": (
        "LANE_SWITCH WaitcntCounters build_counter build_export_queues build_flat_queue build_gds_queues "
        "build_lds_and_flat_queues build_lds_queue build_parameter_load_queue build_smem_queue build_vmem_queue "
        "build_waitcnt_counters match_zero_wait"
    ),
    "hazards.depctr": (
        "COMPLETES_VALU_WRITES COMPLETES_VMEM_READS build_parameter_load_hazards build_stale_sgpr_hazards"
    ),
    "hazards.execution": "VALU_DISTANCE build_execution",
    "hazards.gcn": "*",
    "hazards.half_loads": "split_half_loads",
    "hazards.kinds": "* match_any_bit match_hwreg match_operand match_signature match_value",
    "hazards.lds": "* build_lds",
    "hazards.permlane": "*",
    "hazards.register_modes": "GPR_INDEX_MODE VGPR_MSB_MODE",
    "hazards.xnack": "XNACK_HINT build_clause_hazards may_replay",
    "kernel.abi": "EndPadding HsaKernelAbi",
    "kernel.descriptor": "Descriptor",
    "kernel.directives": (
        "ABI_DIRECTIVES NO_FIELD PROPERTIES RSRC1 RSRC2 RSRC3 DescriptorDword Directive define_directive"
    ),
    "kernel.resources": "ComputeUnit SgprAllocation VgprAllocation",
    "kernel.workgroup_ids": "TRAP_REGISTER_IDS create_cluster_sequences",
    "operands.added_names": "add_operand_names",
    "operands.buffer_format": "ElementFormat SplitFormat UnifiedFormat",
    "operands.cache_policy": "CachePolicy MemoryOperation",
    "operands.dpp": "QUAD_PERM_CODES BooleanOption DppControl DppControlRow DppFeatures apply_legacy_bound_ctrl",
    "operands.hwreg": "HardwareRegister",
    "operands.immediates": (
        "SIMM16 BitPattern RangeCheckedImmediate SymbolicImmediate TrailingInteger find_name resolve_name"
    ),
    "operands.matrix": "FormattedMatrixSource MatrixSrcC MatrixWidthRule",
    "operands.modifiers": "ClearedFlag NumberedChoice",
    "operands.sendmsg": "Message",
    "operands.temporal_hint": "BypassScopeRule TemporalHintPolicy",
    "operands.vop": "ABS NEG OMOD OP_SEL TruthTable",
    "operands.vop3p": "create_source_bits",
    "operands.vopd": "BankedOperand VgprPort VopdSource get_vgprs",
    "operands.waitcnt": "CounterFields WaitEvent WaitcntFields",
    "profiles.barrier": "*",
    "profiles.conversions": "*",
    "profiles.ds": "* DsProfile",
    "profiles.extended_vop": "*",
    "profiles.image": "* ImageAddressLayout ImageDataLayout ImageProfile RayProfile",
    "profiles.interpolation": "* LdsdirProfile VinterpProfile VintrpProfile",
    "profiles.matrix": "* MatrixInputType Pipeline WmmaProfile",
    "profiles.salu": (
        "* OperandFactory SaluProfile create_counter_profile create_hwreg_profiles create_nop_profile "
        "declare_immediate declare_register declare_source"
    ),
    "profiles.salu_float": "*",
    "profiles.smem": "* SmemProfile",
    "profiles.valu": "* SdwaRules SdwaSupport VopOperandType VopProfile create_vgpr_type restrict_to_e32",
    "profiles.vmem": "* VmemProfile",
    "profiles.vop": "*",
    "profiles.vop3p": "* Vop3pProfile",
    "profiles.vopd": "* VopdProfile",
    "profiles.wmma": "*",
}
"""For each module, its names, separated by spaces. `*` stands for every upper-case constant that the module defines."""
