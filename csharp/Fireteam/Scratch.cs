using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Fireteam
{
    // Native memory that one thread passes text and lists through. It only grows, so a steady tick allocates nothing.
    internal sealed unsafe class Scratch
    {
        const int MostArguments = 8;
        // Two names must not become one, so text that is not valid Unicode is refused.
        static readonly Encoding Utf8 = new UTF8Encoding(false, throwOnInvalidBytes: true);

        [ThreadStatic] static Scratch results;
        [ThreadStatic] static Scratch[] arguments;

        nuint size;

        ~Scratch() => Marshal.FreeHGlobal((IntPtr)Start);

        internal static Scratch Results => results ??= new Scratch();

        internal byte* Start { get; private set; }

        // The text as C takes it. It lasts until this thread's next call with text in that place among its arguments.
        internal static byte* Text(int place, string text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("Text cannot have a zero character in it.");
            arguments ??= new Scratch[MostArguments];
            int most = Utf8.GetMaxByteCount(text.Length) + 1;
            byte* start = (arguments[place] ??= new Scratch()).Room<byte>((nuint)most);
            fixed (char* letters = text) start[Utf8.GetBytes(letters, text.Length, start, most)] = 0;
            return start;
        }

        internal T* Room<T>(nuint count) where T : unmanaged
        {
            nuint wanted = count * (nuint)sizeof(T);
            if (wanted > size || Start == null)
            {
                nuint larger = wanted + wanted / 2 + 4096;
                byte* start = (byte*)Marshal.AllocHGlobal((nint)larger);
                Marshal.FreeHGlobal((IntPtr)Start);
                Start = start;
                size = larger;
            }
            return (T*)Start;
        }

        // Room for structs that start with their size.
        internal T* SizedRoom<T>(nuint count) where T : unmanaged
        {
            T* first = Room<T>(count);
            *(uint*)first = (uint)sizeof(T);
            return first;
        }

        internal nuint Capacity<T>() where T : unmanaged => size / (nuint)sizeof(T);
    }
}
