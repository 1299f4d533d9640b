using UnityEngine;

namespace Karst_TOKEN
{
    // A road, a river or a cave, for your own scripts to follow.
    [AddComponentMenu("")]
    public sealed class Line : MonoBehaviour
    {
        public string title;
        [Tooltip("In this object's space")]
        public Vector3[] points = { };
        [Tooltip("In metres, at each point")]
        public float[] widths = { };

        void OnDrawGizmosSelected()
        {
            Gizmos.matrix = transform.localToWorldMatrix;
            for (int at = 1; at < points.Length; at++) Gizmos.DrawLine(points[at - 1], points[at]);
        }
    }
}
