#if UNITY_EDITOR
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;
using UnityEngine;

namespace Karst_TOKEN
{
    // A value of the manifest. Unity's JsonUtility reads neither lists of lists nor null.
    sealed class Json
    {
        // Commas and colons say nothing that the order does not.
        static readonly Regex Words = new Regex(@"""[^""\\]*(?:\\.[^""\\]*)*""|[\[\]{}]|[^\s,:\[\]{}""]+");

        readonly object value;

        Json(object value) { this.value = value; }

        public Json this[string key] => Fields[key];
        public bool Has(string key) => Fields.ContainsKey(key) && !Fields[key].IsNull;
        public bool IsNull => value == null;
        public List<Json> Items => (List<Json>)value;
        public string Text => (string)value;
        public bool Flag => (bool)value;
        public int Whole => (int)(double)value;
        public float Number => (float)(double)value;
        public float[] Numbers => Items.Select(item => item.Number).ToArray();
        public Vector3 Vector => new Vector3(Items[0].Number, Items[1].Number, Items[2].Number);

        Dictionary<string, Json> Fields => (Dictionary<string, Json>)value;

        public static Json Parse(string text)
        {
            Match next = Words.Match(text);
            return Read(ref next);
        }

        static Json Read(ref Match next)
        {
            if (!next.Success) throw new System.FormatException("Karst's manifest is cut short. Bake again.");
            string word = next.Value;
            next = next.NextMatch();
            switch (word[0])
            {
                case '{':
                    var fields = new Dictionary<string, Json>();
                    while (next.Value != "}") fields.Add(Read(ref next).Text, Read(ref next));
                    next = next.NextMatch();
                    return new Json(fields);
                case '[':
                    var items = new List<Json>();
                    while (next.Value != "]") items.Add(Read(ref next));
                    next = next.NextMatch();
                    return new Json(items);
                case '"': return new Json(Regex.Unescape(word.Substring(1, word.Length - 2)));
                case 't': return new Json(true);
                case 'f': return new Json(false);
                case 'n': return new Json(null);
                default: return new Json(double.Parse(word, CultureInfo.InvariantCulture));
            }
        }
    }
}
#endif
