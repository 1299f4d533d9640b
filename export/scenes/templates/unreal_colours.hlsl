// Karst's ground in the colours of its vertices. The file has those in sRGB, and Unreal hands them on as they are.
OutRoughness = 0.9;
OutSpecular = 0.15;
return lerp(Colour / 12.92, pow((max(Colour, 0.0) + 0.055) / 1.055, 2.4), step(0.04045, Colour));
