; out[i] = a * x[i] + y[i] for i < n, on an MI200.
;
;   amdgpu asm examples/saxpy_gfx90a.s -o saxpy.hsaco
;
; Launch it in one dimension, in work-groups of GROUP_SIZE, with the arguments
;   (float *out, const float *x, const float *y, float a, uint32_t n).

.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"

GROUP_SIZE = 256

; The hardware initializes these, as the descriptor below specifies.
s_arguments = 0                 ; the address of the arguments, in two registers
s_group     = 2                 ; the work-group's ID
v_thread    = 0                 ; the work-item's ID in its work-group

; The arguments, in the order that they are loaded.
s_out = 4
s_x   = 6
s_y   = 8
s_a   = 10
s_n   = 11

v_index = 1
v_x     = 2
v_y     = 3

.text
.globl saxpy
.p2align 8
.type saxpy, @function
saxpy:
    s_load_dwordx8 s[s_out:s_n], s[s_arguments:s_arguments+1], 0
    s_mul_i32 s3, s[s_group], GROUP_SIZE
    v_add_u32 v[v_index], s3, v[v_thread]
    s_waitcnt lgkmcnt(0)

    ; Disable the work-items past the end.
    v_cmp_gt_u32 vcc, s[s_n], v[v_index]
    s_and_b64 exec, exec, vcc
    s_cbranch_execz .Ldone

    v_lshlrev_b32 v[v_index], 2, v[v_index]     ; in bytes
    global_load_dword v[v_x], v[v_index], s[s_x:s_x+1]
    global_load_dword v[v_y], v[v_index], s[s_y:s_y+1]
    s_waitcnt vmcnt(0)
    v_fmac_f32 v[v_y], s[s_a], v[v_x]
    global_store_dword v[v_index], v[v_y], s[s_out:s_out+1]
.Ldone:
    s_endpgm
.size saxpy, . - saxpy

.rodata
.p2align 6
.amdhsa_kernel saxpy
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_system_sgpr_workgroup_id_x 1
    .amdhsa_kernarg_size 32
    .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr   ; the assembler counts the registers in use
    .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
    .amdhsa_accum_offset 4                          ; where AGPRs would start
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: saxpy
    .symbol: saxpy.kd
    .kernarg_segment_size: 32
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 18
    .vgpr_count: 4
    .max_flat_workgroup_size: 256
    .args:
      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: x, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: y, .offset: 16, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: a, .offset: 24, .size: 4, .value_kind: by_value}
      - {.name: n, .offset: 28, .size: 4, .value_kind: by_value}
...
.end_amdgpu_metadata
