"""The mechanisms that AMD's generations share, with their differences as parameters.

`amdgpu_common.public_api` lists the public names, and docs/common.md shows how a generation uses them.
"""
