s_getreg_b32 s0, hwreg(HW_REG_POWER_STATE)
v_lerp_f32 v0, v1, v2, 0.5
v_sigmoid_f32 v3, v0 row_shr:1
s_endpgm
