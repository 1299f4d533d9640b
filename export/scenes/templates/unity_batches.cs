using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Rendering;

namespace Karst_TOKEN
{
    // The instances around one camera, sorted into draw calls.
    sealed class Batches
    {
        const int MostInstances = 500; // Unity takes 511 for a shader that knows nothing of their scales
        const int Quarters = 4; // around the camera, so that Unity can cull those behind it

        sealed class Batch
        {
            public Shape shape;
            public readonly List<Matrix4x4> matrices = new List<Matrix4x4>();
            public readonly List<Vector4> looks = new List<Vector4>(), sights = new List<Vector4>();
            public readonly MaterialPropertyBlock block = new MaterialPropertyBlock();
        }

        readonly Shape[] shapes;
        readonly Batch[] filling;
        readonly List<Batch> used = new List<Batch>();
        readonly Stack<Batch> spare = new Stack<Batch>();

        public Vector3 Eye { get; private set; } = Vector3.positiveInfinity;

        public Batches(Shape[] shapes)
        {
            this.shapes = shapes;
            filling = new Batch[shapes.Length * Quarters];
        }

        public void Begin(Vector3 eye)
        {
            Eye = eye;
            foreach (Batch batch in used)
            {
                batch.matrices.Clear();
                batch.looks.Clear();
                batch.sights.Clear();
                batch.block.Clear(); // or its arrays would keep their first lengths
                spare.Push(batch);
            }
            used.Clear();
            Array.Clear(filling, 0, filling.Length);
        }

        public void Add(int shape, ref Instance instance)
        {
            int slot = shape * Quarters + (instance.position.x > Eye.x ? 1 : 0) + (instance.position.z > Eye.z ? 2 : 0);
            Batch batch = filling[slot];
            if (batch == null || batch.matrices.Count == MostInstances)
            {
                filling[slot] = batch = spare.Count > 0 ? spare.Pop() : new Batch();
                batch.shape = shapes[shape];
                used.Add(batch);
            }
            batch.matrices.Add(instance.toWorld);
            batch.looks.Add(instance.look);
            batch.sights.Add(instance.sight);
        }

        public void End()
        {
            foreach (Batch batch in used)
            {
                batch.block.SetVectorArray("_Look", batch.looks);
                batch.block.SetVectorArray("_Sight", batch.sights);
            }
        }

        public void Draw(Camera camera, int layer)
        {
            foreach (Batch batch in used)
            {
                Shape shape = batch.shape;
                for (int part = 0; shape.mesh && part < shape.materials.Length; part++)
                {
                    if (!shape.materials[part]) continue;
                    var how = new RenderParams(shape.materials[part])
                    {
                        camera = camera,
                        layer = layer,
                        matProps = batch.block,
                        receiveShadows = true,
                        shadowCastingMode = shape.castsShadows ? ShadowCastingMode.On : ShadowCastingMode.Off,
                    };
                    Graphics.RenderMeshInstanced(how, shape.mesh, part, batch.matrices);
                }
            }
        }
    }
}
