using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Fireteam
{
    /// <summary>
    /// An object in fireteam's own memory. Dispose of it when you are done, or the garbage collector will in the end. Others that
    /// were made from it go on working. Any thread may use one, but only one thread at a time should use an <see cref="Ai"/>.
    /// </summary>
    public abstract class Handle : IDisposable
    {
        long number;
        readonly Handle owner;

        private protected Handle(ulong number) => this.number = (long)number;

        /// <summary>A view of a part of another object, which has nothing of its own to destroy.</summary>
        private protected Handle(Handle owner) => this.owner = owner;

        ~Handle() => Destroy();

        internal ulong Number
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => number != 0 ? (ulong)number : OwnersNumber;
        }

        ulong OwnersNumber => owner?.Number ?? throw new ObjectDisposedException(GetType().Name);

        /// <summary>Frees it. It is safe to do so twice.</summary>
        public void Dispose()
        {
            Destroy();
            GC.SuppressFinalize(this);
        }

        void Destroy()
        {
            long own = Interlocked.Exchange(ref number, 0);
            if (own != 0) Native.ft_destroy((ulong)own);
        }
    }
}
