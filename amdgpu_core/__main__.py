from amdgpu_core.cli.entry import start_amdgpu

if __name__ == "__main__":
    start_amdgpu()
