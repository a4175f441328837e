using System;
using System.Collections.Generic;
using System.Text;

namespace Fireteam
{
    // Gives the same string each time for the same short text, so that reading a name allocates only once.
    internal static unsafe class Strings
    {
        const int LongestKept = 256;
        const int MostKept = 8192;

        // By a hash of the bytes.
        [ThreadStatic] static Dictionary<ulong, (byte[] Bytes, string Text)> kept;

        internal static string Get(byte* text)
        {
            if (text == null) return null;
            ulong hash = 14695981039346656037;
            int length = 0;
            for (; text[length] != 0; length++) hash = unchecked((hash ^ text[length]) * 1099511628211);
            var bytes = new ReadOnlySpan<byte>(text, length);
            if (length > LongestKept) return Encoding.UTF8.GetString(bytes);

            kept ??= new Dictionary<ulong, (byte[], string)>();
            if (kept.TryGetValue(hash, out var known) && bytes.SequenceEqual(known.Bytes)) return known.Text;
            if (kept.Count >= MostKept) kept.Clear();
            return (kept[hash] = (bytes.ToArray(), Encoding.UTF8.GetString(bytes))).Text;
        }
    }
}
