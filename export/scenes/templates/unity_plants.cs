using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;

namespace Karst_TOKEN
{
    // Draws Karst's plants and rocks for each camera, with no GameObject for any of them.
    // Unity finds a component whose file has another name only if it is the one class there.
    [ExecuteAlways, AddComponentMenu("")]
    public sealed class Plants : MonoBehaviour
    {
        const float Stride = 2; // the metres that a camera moves before its instances are chosen anew
        const int Patience = 64; // how many such choices a run stays unpacked without being seen

        public Model[] models = { };
        public Shape[] shapes = { };
        [HideInInspector] public Run[] runs = { };

        readonly Dictionary<Camera, Batches> views = new Dictionary<Camera, Batches>();
        Matrix4x4 placed;
        int choices;

        void OnEnable()
        {
            Camera.onPreCull += Draw;
            RenderPipelineManager.beginCameraRendering += DrawInPipeline;
        }

        void OnDisable()
        {
            Camera.onPreCull -= Draw;
            RenderPipelineManager.beginCameraRendering -= DrawInPipeline;
            Forget();
        }

        void OnValidate() => Forget();

        public void Forget()
        {
            views.Clear();
            foreach (Run run in runs) run.cells = null;
        }

        void DrawInPipeline(ScriptableRenderContext context, Camera viewer) => Draw(viewer);

        void Draw(Camera viewer)
        {
            bool showsAnotherScene = viewer.scene.IsValid() && viewer.scene != gameObject.scene;
            bool showsLayer = (viewer.cullingMask & (1 << gameObject.layer)) != 0;
            if (viewer.cameraType == CameraType.Preview || showsAnotherScene || !showsLayer) return;
            if (placed != transform.localToWorldMatrix) Forget();
            placed = transform.localToWorldMatrix;
            Batches batches = ViewOf(viewer);
            Vector3 eye = transform.InverseTransformPoint(viewer.transform.position);
            if ((eye - batches.Eye).sqrMagnitude > Stride * Stride) Choose(batches, eye);
            batches.Draw(viewer, gameObject.layer);
        }

        Batches ViewOf(Camera viewer)
        {
            if (views.TryGetValue(viewer, out Batches batches)) return batches;
            foreach (Camera gone in views.Keys.Where(each => !each).ToArray()) views.Remove(gone);
            return views[viewer] = new Batches(shapes);
        }

        void Choose(Batches batches, Vector3 eye)
        {
            choices++;
            batches.Begin(eye);
            foreach (Run run in runs)
            {
                float reach = run.viewDistance + Stride;
                if (run.table && run.bounds.SqrDistance(eye) < reach * reach)
                {
                    run.lastSeen = choices;
                    run.cells = run.cells ?? run.Unpack(placed);
                    foreach (Cell cell in run.cells)
                    {
                        if (cell.bounds.SqrDistance(eye) < reach * reach) Add(batches, cell, models[run.model], reach);
                    }
                }
                else if (choices - run.lastSeen > Patience) run.cells = null;
            }
            batches.End();
        }

        static void Add(Batches batches, Cell cell, Model model, float reach)
        {
            for (int at = 0; at < cell.instances.Length; at++)
            {
                ref Instance instance = ref cell.instances[at];
                float distance = Vector3.Distance(instance.position, batches.Eye);
                if (distance >= reach) continue;
                batches.Add(model.ShapeOf(instance.variant, distance / instance.scale), ref instance);
            }
        }
    }
}
