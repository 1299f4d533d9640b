// A cheaper form of the noise in Karst's Unity shaders, with fewer octaves.
// A Custom node's code is the body of a function, so its helpers are the methods of a struct.
struct KarstHelpers
{
	// Patterns are worked out in the terrain's own axes. This leads there, and back.
	float3 mirrored(float3 v)
	{
		return float3(v.x, -v.y, v.z);
	}

	float ramp(float value, float zero, float one)
	{
		return saturate((value - zero) / (one - zero));
	}

	float2 on_plane(float3 v, int plane)
	{
		return float2(plane == 0 ? v.y : v.x, plane == 2 ? -v.y : -v.z);
	}

	float3 waves(float3 turns)
	{
		return smoothstep(0.0, 1.0, abs(frac(turns) * 2.0 - 1.0)) * 2.0 - 1.0;
	}

	// Three numbers from 0 to 1 for a cell, by the pcg3d hash of Jarzynski and Olano (2020).
	float3 hash3(float3 cell)
	{
		uint3 v = uint3(int3(cell) + 1000000) * 1664525u + 1013904223u;
		v.x += v.y * v.z;
		v.y += v.z * v.x;
		v.z += v.x * v.y;
		v = v ^ (v >> 16u);
		v.x += v.y * v.z;
		v.y += v.z * v.x;
		v.z += v.x * v.y;
		return float3(v >> 8u) / 16777216.0;
	}

	float3 sheet_noise(float3 cell, float2 t)
	{
		float3 south = lerp(hash3(cell), hash3(cell + float3(1, 0, 0)), t.x);
		float3 north = lerp(hash3(cell + float3(0, 1, 0)), hash3(cell + float3(1, 1, 0)), t.x);
		return lerp(south, north, t.y) - 0.5;
	}

	// Three channels from -0.5 to 0.5.
	float3 flat_noise(float2 p)
	{
		return sheet_noise(float3(floor(p), 0), smoothstep(0.0, 1.0, frac(p)));
	}

	float3 solid_noise(float3 p)
	{
		float3 cell = floor(p);
		float3 t = smoothstep(0.0, 1.0, p - cell);
		return lerp(sheet_noise(cell, t.xy), sheet_noise(cell + float3(0, 0, 1), t.xy), t.z);
	}

	float3 fractal(float3 p, int octaves, float persistence)
	{
		float3 total = 0;
		float strength = 1;
		float most = 0;
		p *= 1.4;
		for (int octave = 0; octave < octaves; octave++)
		{
			total += solid_noise(p) * strength;
			most += strength;
			strength *= persistence;
			// Each octave is turned, so that their grids do not line up.
			p = float3(p.x * 1.6 - p.y * 1.2, p.x * 1.2 + p.y * 1.6, p.z * 2.0) + 7.3;
		}
		return total * 0.72 / most;
	}

	// Patches far larger than any map, which hide its tiling.
	float3 broad_noise(float3 p, float width)
	{
		return fractal(p * float3(1, 1, 1.8) / width, 4, 0.68);
	}

	// Patches a few metres wide.
	float3 mottle_noise(float3 p)
	{
		float2 turned = float2(dot(p, float3(0.62, 0.78, 0.47)), dot(p, float3(-0.78, 0.62, 0.37)));
		return 0.27 * (flat_noise(turned / 7.0) + flat_noise((p.xy + p.z * 0.6) / 1.9));
	}

	// What the two noises multiply a colour by. Light patches are the drier, and so the warmer.
	float3 patch_shade(float3 broad, float3 fine)
	{
		float3 large = broad.z * 3.0 + broad.x * float3(1.7, 0.6, -0.5);
		return exp2(large + fine.z * float3(2.9, 2.3, 2.2) + fine.x * float3(1.0, 0.1, 0.3));
	}
};
KarstHelpers karst;
