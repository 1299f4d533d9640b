#if UNITY_EDITOR
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.Rendering;

namespace Karst_TOKEN
{
    // Builds the level that Karst baked into this folder.
    // Name_Level.prefab is made anew each time. Name.unity holds it and a camera, and is yours to build on.
    sealed class Builder
    {
        const string Command = "Tools/Karst/Build Level TOKEN";
        const float FieldOfView = 60; // at which the tiles' LODs change at the manifest's distances
        // These would cost more in the shadow maps than everything else together.
        static readonly string[] GroundCover = { "grass", "flowers", "reeds", "stones", "tussock", "fern" };

        readonly Imports bake = new Imports();
        readonly Materials materials;
        readonly Json manifest;

        string PrefabPath => $"{bake.folder}/{bake.name}_Level.prefab";

        Builder()
        {
            materials = new Materials(bake);
            manifest = bake.manifest;
        }

        [MenuItem(Command, true)]
        static bool CanBuild() => !EditorApplication.isPlayingOrWillChangePlaymode;

        [MenuItem(Command)]
        public static void Build()
        {
            AssetDatabase.Refresh();
            var builder = new Builder();
            builder.bake.Prepare();
            builder.SavePrefab();
            foreach (Plants plants in Resources.FindObjectsOfTypeAll<Plants>()) plants.Forget();
            Debug.Log($"Karst built {builder.PrefabPath}.");
            builder.MakeSceneOnce();
            WarnOfSettings();
        }

        static void WarnOfSettings()
        {
            RenderPipelineAsset pipeline = GraphicsSettings.currentRenderPipeline;
            if (pipeline && !pipeline.GetType().Name.Contains("Universal"))
            {
                Debug.LogWarning("Karst's shaders are for URP and the built-in pipeline. Give its materials your own.");
            }
            if (PlayerSettings.colorSpace != ColorSpace.Linear)
            {
                Debug.LogWarning("Karst's colours are right only if Color Space is Linear, in the Player settings.");
            }
        }

        static GameObject Child(GameObject parent, string name, Vector3 position = default(Vector3))
        {
            var child = new GameObject(name);
            child.transform.SetParent(parent.transform, false);
            child.transform.localPosition = position;
            return child;
        }

        static Renderer Show(GameObject holder, Mesh mesh, Material material, ShadowCastingMode shadows)
        {
            holder.AddComponent<MeshFilter>().sharedMesh = mesh;
            var renderer = holder.AddComponent<MeshRenderer>();
            renderer.sharedMaterials = Enumerable.Repeat(material, mesh.subMeshCount).ToArray();
            renderer.shadowCastingMode = shadows;
            return renderer;
        }

        // Unity matches the objects with the last prefab's by name, so a scene's changes to them are kept.
        void SavePrefab()
        {
            var level = new GameObject($"{bake.name}_Level");
            try
            {
                GameObject ground = Child(level, "Ground");
                foreach (Json tile in manifest["tiles"].Items) AddTile(ground, tile);
                AddWater(Child(level, "Water"));
                AddPlants(Child(level, "Plants").AddComponent<Plants>());
                AddLines(level, "Road", manifest["roads"]);
                AddLines(level, "River", manifest["rivers"]);
                AddLines(level, "Cave", manifest["caves"]);
                AddSun(Child(level, "Sun").AddComponent<Light>());
                AssetDatabase.SaveAssets();
                PrefabUtility.SaveAsPrefabAsset(level, PrefabPath, out bool isSaved);
                if (!isSaved) throw new IOException($"Karst cannot save {PrefabPath}.");
            }
            finally
            {
                Object.DestroyImmediate(level);
            }
        }

        void AddTile(GameObject ground, Json tile)
        {
            GameObject holder = Child(ground, tile["name"].Text, tile["engine_position"].Vector);
            if (tile.Has("collision")) holder.AddComponent<MeshCollider>().sharedMesh = bake.MeshOf(tile["collision"]);
            float[] distances = manifest["lod_distances"].Numbers;
            // Any size will do that keeps the shares below 1. A tile's own would not, in a region smaller than a tile.
            float size = distances.FirstOrDefault() / 2;
            var lods = new LOD[Mathf.Min(tile["lods"].Items.Count, distances.Length + 1)];
            for (int at = 0; at < lods.Length; at++)
            {
                Json lod = tile["lods"].Items[at];
                GameObject child = Child(holder, lod["node"].Text);
                // With one side only, the sun would shine into a cave that the region's edge cuts.
                Renderer renderer = Show(child, bake.MeshOf(lod), materials.Ground(lod), ShadowCastingMode.TwoSided);
                // Unity goes by the share of the screen's height that a group's size fills. The last LOD never ends.
                float spread = 2 * Mathf.Tan(FieldOfView / 2 * Mathf.Deg2Rad);
                lods[at] = new LOD(at + 1 < lods.Length ? size / (spread * distances[at]) : 0, new[] { renderer });
            }
            if (lods.Length < 2) return;
            var group = holder.AddComponent<LODGroup>();
            group.SetLODs(lods);
            group.RecalculateBounds();
            group.size = size / QualitySettings.lodBias;
        }

        void AddWater(GameObject parent)
        {
            Json water = manifest["water"];
            foreach (Json tile in water["tiles"].Items) AddSurface(parent, tile, isSea: false);
            if (water.Has("sea")) AddSurface(parent, water["sea"], isSea: true);
        }

        void AddSurface(GameObject parent, Json surface, bool isSea)
        {
            GameObject holder = Child(parent, surface["node"].Text, surface["engine_position"].Vector);
            Show(holder, bake.MeshOf(surface), materials.Water(isSea), ShadowCastingMode.Off);
        }

        void AddPlants(Plants plants)
        {
            var models = new List<Model>();
            var shapes = new List<Shape>();
            foreach (Json model in manifest["instances"]["models"].Items)
            {
                float[] distances = model["lod_distances"].Numbers;
                string name = model["name"].Text;
                models.Add(new Model { name = name, firstShape = shapes.Count, lodDistances = distances });
                var lods = model["variants"].Items.SelectMany(variant => variant["lods"].Items);
                shapes.AddRange(lods.Select(lod => ShapeOf(model, lod)));
            }
            plants.models = models.ToArray();
            plants.shapes = shapes.ToArray();
            plants.runs = manifest["instances"]["tiles"].Items.SelectMany(tile => RunsOf(tile, models)).ToArray();
        }

        Shape ShapeOf(Json model, Json lod)
        {
            MeshFilter node = bake.Node(model["file"].Text, lod["node"].Text);
            if (!node) return new Shape { materials = new Material[0] }; // such as an empty member of a collection
            Material[] originals = node.GetComponent<Renderer>().sharedMaterials;
            return new Shape
            {
                mesh = node.sharedMesh,
                materials = originals.Select(each => each ? materials.Worn(model, each) : null).ToArray(),
                castsShadows = !GroundCover.Contains(model["name"].Text),
            };
        }

        IEnumerable<Run> RunsOf(Json tile, List<Model> models)
        {
            int first = 0;
            foreach (Json entry in tile["runs"].Items)
            {
                var run = new Run
                {
                    rule = entry["rule"].Text,
                    model = models.FindIndex(model => model.name == entry["model"].Text),
                    viewDistance = entry["view_distance"].Number,
                    table = bake.Table(tile),
                    first = first,
                    count = entry["count"].Whole,
                    origin = tile["engine_position"].Vector,
                };
                first += run.count;
                // A tile that an earlier bake left may have a model, or a variant, that is gone.
                if (run.model < 0) continue;
                Record[] records = run.Records();
                int variants = manifest["instances"]["models"].Items[run.model]["variants"].Items.Count;
                run.bounds = Run.BoundsOf(records.Select(record => run.origin + record.Position));
                if (records.All(record => record.variant < variants)) yield return run;
            }
        }

        static void AddLines(GameObject level, string kind, Json entries)
        {
            if (entries.Items.Count == 0) return;
            GameObject parent = Child(level, $"{kind}s");
            foreach (Json entry in entries.Items)
            {
                var line = Child(parent, $"{kind}{parent.transform.childCount + 1}").AddComponent<Line>();
                line.title = entry["name"].Text;
                line.points = entry["engine_points"].Items.Select(point => point.Vector).ToArray();
                line.widths = entry["widths"].Numbers;
            }
        }

        void AddSun(Light light)
        {
            Json sun = manifest["sun"];
            Vector3 direction = sun.IsNull ? new Vector3(-0.6f, 0.6f, -0.53f) : sun["engine_direction"].Vector;
            Vector3 colour = sun.IsNull ? new Vector3(1, 0.95f, 0.85f) : sun["colour"].Vector;
            float strength = (sun.IsNull ? 5 : sun["strength"].Number) / Mathf.PI;
            bool isLinear = GraphicsSettings.currentRenderPipeline || GraphicsSettings.lightsUseLinearIntensity;
            light.type = LightType.Directional;
            light.transform.localRotation = Quaternion.LookRotation(-direction);
            light.color = new Color(colour.x, colour.y, colour.z).gamma;
            light.intensity = isLinear ? strength : Mathf.LinearToGammaSpace(strength);
            light.shadows = LightShadows.Soft;
        }

        void MakeSceneOnce()
        {
            string path = $"{bake.folder}/{bake.name}.unity";
            if (File.Exists(path) || !EditorSceneManager.SaveCurrentModifiedScenesIfUserWantsTo()) return;
            var scene = EditorSceneManager.NewScene(NewSceneSetup.DefaultGameObjects, NewSceneMode.Single);
            foreach (GameObject each in scene.GetRootGameObjects())
            {
                if (each.TryGetComponent(out Camera camera)) Aim(camera);
                else if (each.GetComponent<Light>()) Object.DestroyImmediate(each);
            }
            var prefab = AssetDatabase.LoadAssetAtPath<GameObject>(PrefabPath);
            var level = (GameObject)PrefabUtility.InstantiatePrefab(prefab);
            Json sun = manifest["sun"];
            float haze = !sun.IsNull && sun.Has("sky") ? sun["sky"]["haze"].Number : 0.2f;
            RenderSettings.sun = level.GetComponentInChildren<Light>();
            RenderSettings.fog = true;
            RenderSettings.fogMode = FogMode.Exponential;
            RenderSettings.fogColor = new Color(0.68f, 0.78f, 0.87f);
            RenderSettings.fogDensity = (0.1f * haze + 0.55f * haze * haze * haze) / 1000;
            EditorSceneManager.SaveScene(scene, path);
        }

        // Over the level, from the south.
        void Aim(Camera camera)
        {
            float[] region = manifest["region"].Numbers;
            float middle = (region[0] + region[2]) / 2, width = region[2] - region[0], length = region[3] - region[1];
            float[] tops = manifest["tiles"].Items
                .Select(tile => tile["bounds"].Items[1].Vector.z).DefaultIfEmpty().OrderBy(top => top).ToArray();
            camera.transform.position = new Vector3(middle, tops.Last() + length / 12 + 2, region[1]);
            camera.transform.LookAt(new Vector3(middle, tops[tops.Length / 2], region[1] + length / 2));
            camera.farClipPlane = Mathf.Max(4000, 2 * (width + length));
            if (SceneView.lastActiveSceneView) SceneView.lastActiveSceneView.AlignViewToObject(camera.transform);
        }
    }
}
#endif
