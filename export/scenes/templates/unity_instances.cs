// Karst's tables of plants and rocks, and the models that they place.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Karst_TOKEN
{
    // One LOD of one variant of a model.
    [Serializable]
    public sealed class Shape
    {
        public Mesh mesh;
        public Material[] materials;
        public bool castsShadows;
    }

    [Serializable]
    public sealed class Model
    {
        public string name;
        [Tooltip("Its shapes follow each other from here, with all the LODs of a variant together")]
        public int firstShape;
        public float[] lodDistances;

        public int ShapeOf(int variant, float distance)
        {
            int lod = 0;
            while (lod < lodDistances.Length && distance > lodDistances[lod]) lod++;
            return firstShape + variant * (lodDistances.Length + 1) + lod;
        }
    }

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    public struct Record
    {
        public float x, y, z;
        public short turnX, turnY, turnZ, turnW;
        public ushort scale;
        public byte variant, tint, red, green, blue, daylight;

        public Vector3 Position => new Vector3(x, y, z);
    }

    public struct Instance
    {
        public Vector3 position; // in the level
        public float scale;
        public int variant;
        public Matrix4x4 toWorld;
        public Vector4 look; // the ground's linear colour, and the tint
        public Vector4 sight; // daylight and view distance
    }

    public sealed class Cell
    {
        public Bounds bounds;
        public Instance[] instances;
    }

    // What one rule placed on one tile. It is unpacked only while a camera is near.
    [Serializable]
    public sealed class Run
    {
        const float CellSize = 32;

        public string rule;
        public int model;
        public float viewDistance;
        public TextAsset table;
        public int first, count;
        public Vector3 origin;
        public Bounds bounds;

        [NonSerialized] public Cell[] cells;
        [NonSerialized] public int lastSeen;

        public static Bounds BoundsOf(IEnumerable<Vector3> points)
        {
            var box = new Bounds(points.FirstOrDefault(), Vector3.zero);
            foreach (Vector3 point in points) box.Encapsulate(point);
            return box;
        }

        public Record[] Records() => table.GetData<Record>().GetSubArray(first, count).ToArray();

        public Cell[] Unpack(Matrix4x4 levelToWorld)
        {
            return Records()
                .GroupBy(record => Mathf.FloorToInt(record.x / CellSize) * 8191 + Mathf.FloorToInt(record.z / CellSize))
                .Select(records => new Cell
                {
                    bounds = BoundsOf(records.Select(record => origin + record.Position)),
                    instances = records.Select(record => Unpacked(record, levelToWorld)).ToArray(),
                })
                .ToArray();
        }

        Instance Unpacked(Record record, Matrix4x4 levelToWorld)
        {
            Vector3 position = origin + record.Position;
            Quaternion turn = new Quaternion(record.turnX, record.turnY, record.turnZ, record.turnW).normalized;
            float scale = Mathf.HalfToFloat(record.scale);
            Color ground = new Color(record.red / 255f, record.green / 255f, record.blue / 255f).linear;
            return new Instance
            {
                position = position,
                scale = scale,
                variant = record.variant,
                toWorld = levelToWorld * Matrix4x4.TRS(position, turn, Vector3.one * scale),
                look = new Vector4(ground.r, ground.g, ground.b, record.tint / 255f),
                sight = new Vector4(record.daylight / 255f, viewDistance, 0, 0),
            };
        }
    }
}
