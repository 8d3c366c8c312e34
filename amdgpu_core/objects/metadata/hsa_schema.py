"""The schema of HSA metadata. Keys that are not listed here are accepted with any value."""

from amdgpu_core.objects.metadata.schema import (
    BOOLEAN,
    INTEGER,
    STRING,
    make_enum_schema,
    make_list_schema,
    make_mapping_schema,
)

_ACCESS = make_enum_schema("read_only", "write_only", "read_write")
_VALUE_KIND = make_enum_schema(
    *("by_value", "global_buffer", "dynamic_shared_pointer", "sampler", "image", "pipe", "queue"),
    *("hidden_block_count_x", "hidden_block_count_y", "hidden_block_count_z"),
    *("hidden_group_size_x", "hidden_group_size_y", "hidden_group_size_z"),
    *("hidden_remainder_x", "hidden_remainder_y", "hidden_remainder_z"),
    *("hidden_global_offset_x", "hidden_global_offset_y", "hidden_global_offset_z"),
    *("hidden_grid_dims", "hidden_none", "hidden_printf_buffer", "hidden_hostcall_buffer", "hidden_heap_v1"),
    *("hidden_default_queue", "hidden_completion_action", "hidden_multigrid_sync_arg", "hidden_dynamic_lds_size"),
    *("hidden_private_base", "hidden_shared_base", "hidden_queue_ptr"),
)
_ARGUMENT = make_mapping_schema(
    {".size": INTEGER, ".offset": INTEGER, ".value_kind": _VALUE_KIND},
    {
        ".name": STRING,
        ".type_name": STRING,
        ".pointee_align": INTEGER,
        ".address_space": make_enum_schema("private", "global", "constant", "local", "generic", "region"),
        ".access": _ACCESS,
        ".actual_access": _ACCESS,
        ".is_const": BOOLEAN,
        ".is_restrict": BOOLEAN,
        ".is_volatile": BOOLEAN,
        ".is_pipe": BOOLEAN,
    },
)
ARGUMENT_LIST = make_list_schema(_ARGUMENT)
_KERNEL = make_mapping_schema(
    {
        ".name": STRING,
        ".symbol": STRING,
        ".kernarg_segment_size": INTEGER,
        ".kernarg_segment_align": INTEGER,
        ".group_segment_fixed_size": INTEGER,
        ".private_segment_fixed_size": INTEGER,
        ".wavefront_size": INTEGER,
        ".sgpr_count": INTEGER,
        ".vgpr_count": INTEGER,
        ".max_flat_workgroup_size": INTEGER,
    },
    {
        ".args": ARGUMENT_LIST,
        ".language": make_enum_schema("OpenCL C", "OpenCL C++", "HCC", "HIP", "OpenMP", "Assembler"),
        ".language_version": make_list_schema(INTEGER, 2),
        ".reqd_workgroup_size": make_list_schema(INTEGER, 3),
        ".workgroup_size_hint": make_list_schema(INTEGER, 3),
        ".vec_type_hint": STRING,
        ".device_enqueue_symbol": STRING,
        ".uses_dynamic_stack": BOOLEAN,
        ".workgroup_processor_mode": INTEGER,
        ".sgpr_spill_count": INTEGER,
        ".vgpr_spill_count": INTEGER,
        ".uniform_work_group_size": INTEGER,
    },
)
METADATA_VERSIONS = {3: [1, 0], 4: [1, 1], 5: [1, 2], 6: [1, 2]}
"""The value of `amdhsa.version`, by code object version."""
HSA_METADATA = make_mapping_schema(
    {"amdhsa.version": make_list_schema(INTEGER, 2), "amdhsa.kernels": make_list_schema(_KERNEL)},
    {"amdhsa.printf": make_list_schema(STRING)},
)
ROOT_KEYS, KERNEL_KEYS, ARGUMENT_KEYS = (frozenset(schema.fields) for schema in (HSA_METADATA, _KERNEL, _ARGUMENT))
