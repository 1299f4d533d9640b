"""The mesher and the noise against VTK and FastNoiseLite."""

import numpy as np
from timing import Result, best_of, ms

import karst


def mesher():
    import vtk
    from vtk.util.numpy_support import numpy_to_vtk

    vtk.vtkSMPTools.SetBackend("Sequential")
    x, y, z = (each.astype(np.float32) for each in np.ogrid[:257, :257, :257])
    hills = z - 128 - 30 * np.sin(x / 23) * np.cos(y / 17) - 6 * np.sin(x / 5 + y / 7)
    gyroid = np.sin(x / 5) * np.cos(y / 5) + np.sin(y / 5) * np.cos(z / 5) + np.sin(z / 5) * np.cos(x / 5)
    for name, values in ("hills", hills), ("gyroid", gyroid):
        image = vtk.vtkImageData()
        image.SetDimensions(257, 257, 257)
        image.GetPointData().SetScalars(numpy_to_vtk(values.ravel()))

        def flying_edges(image=image):
            contour = vtk.vtkFlyingEdges3D()
            contour.SetInputData(image)
            contour.SetValue(0, 0)
            contour.ComputeNormalsOn()
            contour.ComputeScalarsOff()
            contour.Update()

        ours, theirs = best_of(9, lambda values=values: karst.mesh_volume(values), flying_edges)
        yield Result(f"`mesh_volume`, 257³ {name}: times VTK Flying Edges", theirs / ours, ">= 4", ms(ours, theirs))


def noise():
    import pyfastnoiselite.pyfastnoiselite as lite

    from karst.core.field.noise import fractal_2d, octave_table
    from karst.core.settings.landscape import NoiseSettings

    points = np.mgrid[:512, :512].reshape(2, -1).astype(np.float32)
    table = octave_table(NoiseSettings(scale=100, octaves=6), 1)
    positions = (points * 1024).astype(np.int32)
    values = np.empty(512**2, np.int32)
    other = lite.FastNoiseLite(1)
    other.noise_type = lite.NoiseType.NoiseType_Perlin
    other.fractal_type = lite.FractalType.FractalType_FBm
    other.fractal_octaves = 6
    ours, theirs = best_of(9, lambda: fractal_2d(table, *positions, values), lambda: other.gen_from_coords(points))
    each = [f"{time / 6 / 512**2 * 1e9:.1f} ns" for time in (ours, theirs)]
    yield Result(
        "Noise: times FastNoiseLite's Perlin", theirs / ours, ">= 3", " against ".join(each) + " an octave-sample"
    )
