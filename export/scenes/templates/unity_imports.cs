#if UNITY_EDITOR
using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Karst_TOKEN
{
    // The files of a bake, and the settings with which Unity must import them.
    sealed class Imports
    {
        const string PlantsScript = "_plants.cs";

        public readonly string folder, name;
        public readonly Json manifest;

        // For what the build makes, other than the prefab and the scene.
        public string Made => $"{folder}/{name}_Assets";

        // The scripts lie beside the bake, and their names start with the terrain's.
        public Imports()
        {
            MonoScript script = MonoImporter.GetAllRuntimeMonoScripts().First(it => it.GetClass() == typeof(Plants));
            string path = AssetDatabase.GetAssetPath(script), file = Path.GetFileName(path);
            folder = path.Substring(0, path.Length - file.Length - 1);
            name = file.Substring(0, file.Length - PlantsScript.Length);
            // Where terrains share a folder, the plain manifest is that of the last one baked.
            string own = $"{folder}/{name}_manifest.json";
            manifest = Json.Parse(File.ReadAllText(File.Exists(own) ? own : $"{folder}/manifest.json"));
        }

        public T Load<T>(string file) where T : UnityEngine.Object
        {
            T asset = AssetDatabase.LoadAssetAtPath<T>($"{folder}/{file}");
            if (!asset) throw Missing(file);
            return asset;
        }

        // Only a node's mesh and materials are used, so the LOD Group that Unity adds to a tile's file never shows.
        // It is null for a node that has no mesh.
        public MeshFilter Node(string file, string node)
        {
            return Array.Find(Load<GameObject>(file).GetComponentsInChildren<MeshFilter>(true), it => it.name == node);
        }

        public Mesh MeshOf(Json entry)
        {
            MeshFilter node = Node(entry["file"].Text, entry["node"].Text);
            if (!node) throw Missing(entry["node"].Text);
            return node.sharedMesh;
        }

        // A player holds a file of bytes only under this ending.
        public TextAsset Table(Json tile) => Load<TextAsset>($"{name}_Assets/{TableName(tile)}");

        public void Prepare()
        {
            if (!AssetDatabase.IsValidFolder(Made)) AssetDatabase.CreateFolder(folder, Path.GetFileName(Made));
            AssetDatabase.StartAssetEditing();
            try
            {
                PrepareGround();
                PrepareInstances();
                Json water = manifest["water"];
                foreach (Json tile in water["tiles"].Items) SetModel(tile["file"].Text);
                if (water.Has("sea")) SetModel(water["sea"]["file"].Text);
            }
            finally
            {
                AssetDatabase.StopAssetEditing();
            }
            AssetDatabase.Refresh();
        }

        static string TableName(Json tile) => Path.ChangeExtension(tile["file"].Text, ".bytes");

        Exception Missing(string what) => new IOException($"Karst cannot find {what} in {folder}. Bake again.");

        void PrepareGround()
        {
            foreach (Json tile in manifest["tiles"].Items)
            {
                Json[] maps = tile["lods"].Items.Where(lod => lod.Has("maps")).Select(lod => lod["maps"]).ToArray();
                foreach (Json lod in tile["lods"].Items) SetModel(lod["file"].Text, hasTangents: maps.Length > 0);
                if (tile.Has("collision")) SetModel(tile["collision"]["file"].Text);
                foreach (Json map in maps)
                {
                    SetImage(map["albedo"].Text, isColour: true, repeats: false);
                    SetImage(map["normal"].Text, isColour: false, repeats: false);
                    SetImage(map["orm"].Text, isColour: false, repeats: false);
                }
            }
            if (manifest.Has("photo")) SetImage(manifest["photo"]["file"].Text, isColour: true, repeats: false);
            if (!manifest["palette"].Has("sheets")) return;
            Json sheets = manifest["palette"]["sheets"];
            int columns = sheets["columns"].Whole, rows = sheets["rows"].Whole;
            SetImage(sheets["colour"].Text, isColour: true, columns: columns, rows: rows);
            SetImage(sheets["surface"].Text, isColour: false, columns: columns, rows: rows);
        }

        void PrepareInstances()
        {
            Json instances = manifest["instances"];
            foreach (Json model in instances["models"].Items)
            {
                SetModel(model["file"].Text, hasTangents: !model["built_in"].Flag, hasMaterials: true);
            }
            if (instances.Has("textures"))
            {
                SetImage(instances["textures"]["leaves"].Text, isColour: true, isCutOut: true);
                SetImage(instances["textures"]["bark"].Text, isColour: true);
                SetImage(instances["textures"]["rock"].Text, isColour: true);
            }
            var tables = instances["tiles"].Items.ToDictionary(TableName, tile => tile["file"].Text);
            foreach (var table in tables) File.Copy($"{folder}/{table.Value}", $"{Made}/{table.Key}", true);
            foreach (string old in Directory.GetFiles(Made, "*_instances.bytes").Select(Path.GetFileName))
            {
                // macOS may spell an accent in two characters.
                bool isCurrent = tables.ContainsKey(old) || tables.ContainsKey(old.Normalize());
                if (!isCurrent) AssetDatabase.DeleteAsset($"{Made}/{old}");
            }
        }

        // A file that bears the stamp is left alone, which saves importing it again and keeps your own changes.
        void Set<T>(string file, string stamp, Action<T> change) where T : AssetImporter
        {
            var importer = AssetImporter.GetAtPath($"{folder}/{file}") as T;
            if (!importer) throw Missing(file);
            if (importer.userData == stamp) return;
            change(importer);
            importer.userData = stamp;
            importer.SaveAndReimport();
        }

        void SetModel(string file, bool hasTangents = false, bool hasMaterials = false)
        {
            Set<ModelImporter>(file, $"Karst {hasTangents} {hasMaterials}", model =>
            {
                model.globalScale = 1;
                model.useFileScale = true;
                model.bakeAxisConversion = false;
                model.preserveHierarchy = true; // or a file's only node would take the file's name
                model.meshCompression = ModelImporterMeshCompression.Off;
                model.isReadable = true; // which spares it the Vertex Compression of a player's build
                model.indexFormat = ModelImporterIndexFormat.Auto;
                model.importNormals = ModelImporterNormals.Import;
                model.importTangents = hasTangents ? ModelImporterTangents.CalculateMikk : ModelImporterTangents.None;
                model.generateSecondaryUV = false; // the second set holds data
                model.swapUVChannels = false;
                model.addCollider = false;
                model.materialImportMode = hasMaterials
                    ? ModelImporterMaterialImportMode.ImportViaMaterialDescription
                    : ModelImporterMaterialImportMode.None;
            });
        }

        // With columns and rows, it is cut into a texture array.
        void SetImage(
            string file, bool isColour, bool repeats = true, bool isCutOut = false, int columns = 0, int rows = 0)
        {
            Set<TextureImporter>(file, $"Karst {columns} {rows}", image =>
            {
                var settings = new TextureImporterSettings();
                image.ReadTextureSettings(settings);
                settings.textureType = TextureImporterType.Default; // the shaders read normals as they are in the file
                settings.textureShape = rows > 0 ? TextureImporterShape.Texture2DArray : TextureImporterShape.Texture2D;
                settings.flipbookColumns = Math.Max(columns, 1);
                settings.flipbookRows = Math.Max(rows, 1);
                settings.sRGBTexture = isColour;
                settings.alphaSource = TextureImporterAlphaSource.FromInput;
                settings.alphaIsTransparency = false; // which would paint over the colours where alpha is low
                settings.npotScale = TextureImporterNPOTScale.None;
                settings.mipmapEnabled = true;
                settings.mipMapsPreserveCoverage = isCutOut; // or a far tree would be stripped bare
                settings.alphaTestReferenceValue = 0.5f;
                settings.wrapMode = repeats ? TextureWrapMode.Repeat : TextureWrapMode.Clamp;
                settings.filterMode = FilterMode.Trilinear;
                settings.aniso = 8;
                image.SetTextureSettings(settings);
                image.maxTextureSize = 16384;
                image.textureCompression = TextureImporterCompression.CompressedHQ;
            });
        }
    }
}
#endif
