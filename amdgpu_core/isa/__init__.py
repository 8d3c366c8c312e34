"""The classes with which plugins declare a GPU. Plugins import them through `amdgpu_core.plugin`."""
