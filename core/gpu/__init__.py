"""The WGSL twin of sampling and meshing. Only `device` imports wgpu, and only when a GPU is asked for."""
