"""The subcommands of `amdgpu`. Module NAME defines `run_NAME`."""
