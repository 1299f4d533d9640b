#if UNITY_EDITOR
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using UnityEditor;
using UnityEngine;

namespace Karst_TOKEN
{
    // The materials of a level, from its manifest. One that you have given another shader is left as it is.
    sealed class Materials
    {
        const int MostLayers = 17;
        const int LayerRows = 5;
        const float NoSea = -1e9f;

        readonly Imports bake;
        readonly Dictionary<string, Material> made = new Dictionary<string, Material>();

        public Materials(Imports bake) { this.bake = bake; }

        public Material Ground(Json lod)
        {
            string kind = (lod.Has("material") ? lod : bake.manifest)["material"].Text;
            if (kind == "weights") return Shaded("Ground", "ground", SetGround);
            if (kind == "colours") return Shaded("Colours", "plain", material => material.SetFloat("_HasMaps", 0));
            Json maps = lod["maps"];
            return Shaded(Path.GetFileNameWithoutExtension(maps["albedo"].Text), "plain", material =>
            {
                material.SetFloat("_HasMaps", 1);
                material.SetTexture("_Albedo", Image(maps["albedo"]));
                material.SetTexture("_Normals", Image(maps["normal"]));
                material.SetTexture("_Orm", Image(maps["orm"]));
            });
        }

        public Material Water(bool isSea)
        {
            return Shaded(isSea ? "Sea" : "Water", "water", material => material.SetFloat("_IsSea", isSea ? 1 : 0));
        }

        // What a model wears in place of a material of its file.
        public Material Worn(Json model, Material original)
        {
            switch (model["built_in"].Flag ? original.name : "")
            {
                case "Karst_Cards": return Foliage("Cards", 0);
                case "Karst_Leaves": return Foliage("Leaves", 1);
                case "Karst_Grass": return Foliage("Grass", 2);
                case "Karst_Bark": return Solid("Bark", 0, Textures["bark"]);
                case "Karst_Rock": return Solid("Rock", 1, Textures["rock"]);
                case "Karst_Calcite": return Solid("Calcite", 2, Textures["rock"]);
            }
            // Instancing cannot be turned on for a material inside a model's file.
            int place = model["materials"].Items.FindIndex(each => each.Text == original.name);
            string name = Regex.Replace($"Model_{model["name"].Text}_{place + 1}_{original.name}", @"\W", "_");
            return Stored(name, original.shader, material => material.CopyPropertiesFromMaterial(original));
        }

        Json Palette => bake.manifest["palette"];
        Json Instances => bake.manifest["instances"];
        Json Textures => Instances["textures"];

        Texture Image(Json file) => bake.Load<Texture>(file.Text);

        Material Shaded(string name, string shader, Action<Material> set)
        {
            return Stored(name, bake.Load<Shader>($"{bake.name}_{shader}.shader"), set);
        }

        Material Stored(string name, Shader shader, Action<Material> set)
        {
            if (made.TryGetValue(name, out Material material)) return material;
            material = Asset($"{name}.mat", () => new Material(shader));
            if (material.shader == shader) set(material);
            material.enableInstancing = true;
            EditorUtility.SetDirty(material);
            return made[name] = material;
        }

        // One that exists is changed in place, so that whatever refers to it still does.
        T Asset<T>(string file, Func<T> create) where T : UnityEngine.Object
        {
            T asset = AssetDatabase.LoadAssetAtPath<T>($"{bake.Made}/{file}");
            if (!asset) AssetDatabase.CreateAsset(asset = create(), $"{bake.Made}/{file}");
            return asset;
        }

        Material Foliage(string name, int kind) => Shaded(name, "foliage", material =>
        {
            SetPlant(material, kind, Textures["leaves"]);
            int grass = Instances["grass_layer"].Whole;
            Json meadow = bake.manifest["layers"].Items.Find(layer => layer["number"].Whole == grass);
            bool hasPatches = meadow != null && meadow.Has("variation");
            material.SetFloat("_VariationScale", Palette["variation_scale"].Number);
            material.SetFloat("_Variation", hasPatches ? meadow["variation"].Number : 0);
            material.SetFloat("_Mottle", hasPatches ? meadow["mottle"].Number : 0);
        });

        Material Solid(string name, int kind, Json pattern) => Shaded(name, "solid", material =>
        {
            SetPlant(material, kind, pattern);
            material.SetFloat("_RockScale", Textures["rock_scale"].Number);
        });

        void SetPlant(Material material, int kind, Json pattern)
        {
            material.SetFloat("_Kind", kind);
            material.SetFloat("_Wind", Instances["wind"].Flag ? 1 : 0);
            material.SetTexture("_Pattern", Image(pattern));
        }

        void SetGround(Material material)
        {
            Json water = bake.manifest["water"];
            material.SetTexture("_ColourMaps", Image(Palette["sheets"]["colour"]));
            material.SetTexture("_SurfaceMaps", Image(Palette["sheets"]["surface"]));
            material.SetFloat("_BlendSharpness", Palette["blend_sharpness"].Number);
            material.SetFloat("_HeightBlend", Palette["height_blend"].Number);
            material.SetFloat("_TriplanarSharpness", Palette["triplanar_sharpness"].Number);
            material.SetFloat("_VariationScale", Palette["variation_scale"].Number);
            material.SetFloat("_WetBand", Palette["wet_band"].Number);
            material.SetFloat("_Surf", Palette["surf"].Number);
            material.SetFloat("_SeaLevel", water.Has("sea_level") ? water["sea_level"].Number : NoSea);
            SetLayers(material);
            SetPhoto(material);
            if (!Palette.Has("beds")) return;
            Json beds = Palette["beds"];
            material.SetVector("_BedsDip", beds["dip"].Vector);
            material.SetVector("_BedsFoldX", beds["fold_x"].Vector);
            material.SetVector("_BedsFoldY", beds["fold_y"].Vector);
            material.SetVector("_BedsFoldStart", beds["fold_start"].Vector);
            material.SetVector("_BedsFoldHeight", beds["fold_height"].Vector);
            material.SetVector("_BedsFormationStart", beds["formation_start"].Vector);
            material.SetVector("_BedsBedStart", beds["bed_start"].Vector);
            material.SetFloat("_BedsRate", beds["rate"].Number);
            material.SetFloat("_BedsBands", beds["bands"].Number);
            material.SetFloat("_BedsStains", beds["stains"].Number);
        }

        void SetPhoto(Material material)
        {
            Json photo = bake.manifest.Has("photo") ? bake.manifest["photo"] : null;
            material.SetTexture("_Photo", photo == null ? null : Image(photo["file"]));
            material.SetFloat("_PhotoStrength", photo == null ? 0 : photo["strength"].Number);
            if (photo == null) return;
            float[] box = photo["box"].Numbers, upness = photo["upness"].Numbers;
            material.SetFloat("_PhotoBrightness", photo["brightness"].Number);
            material.SetFloat("_PhotoEdge", photo["edge"].Number);
            material.SetFloat("_PhotoFray", photo["fray"].Number);
            material.SetVector("_PhotoBox", new Vector4(box[0], box[1], box[2], box[3]));
            material.SetVector("_PhotoUpness", new Vector4(upness[0], upness[1], 0, 0));
        }

        // A material does not save arrays, so each layer is a column of a small texture.
        void SetLayers(Material material)
        {
            Texture2D table = Asset(
                "Layers.asset", () => new Texture2D(MostLayers, LayerRows, TextureFormat.RGBAFloat, false, true));
            List<Json> layers = bake.manifest["layers"].Items;
            int count = 0;
            foreach (Json layer in layers.Where(each => each["vertex_channel"].Whole >= 0))
            {
                Color[] rows = RowsOf(layer, layers.IndexOf(layer));
                for (int row = 0; row < rows.Length; row++) table.SetPixel(count, row, rows[row]);
                count++;
            }
            table.filterMode = FilterMode.Point;
            table.Apply();
            EditorUtility.SetDirty(table);
            material.SetTexture("_Layers", table);
            material.SetFloat("_LayerCount", count);
        }

        Color[] RowsOf(Json layer, int slice)
        {
            int number = layer["number"].Whole;
            bool isBedded = Palette.Has("beds") && Palette["beds"]["layer"].Whole == number;
            int flags = (layer["two_scales"].Flag ? 1 : 0) + (isBedded ? 2 : 0);
            Vector3 tint = layer["tint"].Vector;
            bool hasPhoto = bake.manifest.Has("photo");
            Vector3 mean = hasPhoto ? layer["mean_albedo"].Vector : Vector3.zero;
            float fray = number * 2.4f;
            return new[]
            {
                new Color(
                    1 / layer["scale"].Number, layer["roughness"].Number,
                    layer["normal_strength"].Number, layer["occlusion_strength"].Number),
                new Color(tint.x, tint.y, tint.z, layer["height_strength"].Number),
                new Color(layer["variation"].Number, layer["mottle"].Number, 3 * Mathf.Cos(fray), 3 * Mathf.Sin(fray)),
                new Color(layer["vertex_channel"].Whole, slice, layer["facets"].Number, flags),
                new Color(mean.x, mean.y, mean.z, hasPhoto && layer["takes_photo"].Flag ? 1 : 0),
            };
        }
    }
}
#endif
