top:
  add r2, r0, r1 clamp
  mul_high r3, r2, r1 round:up
  wait loads(0)
  jump top
