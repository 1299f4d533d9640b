"""The WGSL twin of sampling and meshing. Only `device_process` imports wgpu, in a child process."""
