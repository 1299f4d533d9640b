// Karst's Godot and Unity shaders have the same noise.
// Karst has Z up, and its patterns are worked out in its own axes. The same swap leads there and back.
float3 swap_axes(float3 v)
{
    return v.xzy;
}

float sum_of(float3 v)
{
    return v.x + v.y + v.z;
}

float ramp(float value, float zero, float one)
{
    return saturate((value - zero) / (one - zero));
}

// Three numbers from 0 to 1 for a cell, by the pcg3d hash of Jarzynski and Olano (2020).
float3 hash3(float3 cell)
{
    uint3 v = (uint3)((int3)cell + 1000000) * 1664525u + 1013904223u;
    v.x += v.y * v.z;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    v = v ^ (v >> 16u);
    v.x += v.y * v.z;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    return (float3)(v >> 8u) / 16777216.0;
}

float3 sheet_noise(float3 cell, float2 t)
{
    float3 south = lerp(hash3(cell), hash3(cell + float3(1.0, 0.0, 0.0)), t.x);
    float3 north = lerp(hash3(cell + float3(0.0, 1.0, 0.0)), hash3(cell + float3(1.0, 1.0, 0.0)), t.x);
    return lerp(south, north, t.y) - 0.5;
}

// Three channels from -0.5 to 0.5.
float3 noise_2d(float2 place)
{
    return sheet_noise(float3(floor(place), 0.0), smoothstep(0.0, 1.0, frac(place)));
}

float3 noise_3d(float3 place)
{
    float3 cell = floor(place);
    float3 t = smoothstep(0.0, 1.0, place - cell);
    return lerp(sheet_noise(cell, t.xy), sheet_noise(cell + float3(0.0, 0.0, 1.0), t.xy), t.z);
}

// Around 0, with about the grain and the strength of Blender's Noise Texture.
float3 fractal(float3 place, int octaves, float roughness)
{
    float3 total = 0.0;
    float strength = 1.0;
    float most = 0.0;
    place *= 1.4;
    for (int octave = 0; octave < octaves; octave++)
    {
        total += noise_3d(place) * strength;
        most += strength;
        strength *= roughness;
        // Each octave is turned, so that their grids do not line up.
        place = float3(place.x * 1.6 - place.y * 1.2, place.x * 1.2 + place.y * 1.6, place.z * 2.0) + 7.3;
    }
    return total * 0.72 / most;
}

// Patches far larger than any map, which hide its tiling.
float3 broad_noise(float3 place, float width)
{
    return fractal(place * float3(1.0, 1.0, 1.8) / width, 6, 0.68);
}

// Patches a few metres wide.
float3 mottle_noise(float3 place)
{
    float3 total = 0.0;
    float3 widths = float3(9.0, 3.4, 1.2);
    [unroll] for (int octave = 0; octave < 3; octave++)
    {
        float turn = 0.9 * (octave + 1);
        float2 way = float2(cos(turn), sin(turn)) / widths[octave];
        float along = dot(place, float3(way, 0.6 * way.y));
        total += 0.22 * noise_2d(float2(along, dot(place, float3(-way.y, way.x, 0.6 * way.x))));
    }
    return total;
}

// What the two noises multiply a colour by. Light patches are the drier, and so the warmer.
float3 patch_shade(float3 broad, float3 fine)
{
    float3 large = broad.z * 3.0 + broad.x * float3(1.7, 0.6, -0.5);
    return exp2(large + fine.z * float3(2.9, 2.3, 2.2) + fine.x * float3(1.0, 0.1, 0.3));
}
