using System;

namespace Fireteam
{
    /// <summary>Why a call was refused.</summary>
    public enum Refusal
    {
        /// <summary>An argument is null, NaN or otherwise of no use.</summary>
        Invalid = FtResult.Invalid,
        /// <summary>An actor or an obstacle is gone, or never was.</summary>
        Stale = FtResult.Stale,
        /// <summary>The definitions have nothing of that name.</summary>
        Unknown = FtResult.Unknown,
        /// <summary>A step is waiting for its hits, or none is.</summary>
        OutOfOrder = FtResult.OutOfOrder,
        /// <summary>A file's contents are refused.</summary>
        BadFile = FtResult.BadFile,
        /// <summary>A span is too small.</summary>
        TooSmall = FtResult.TooSmall,
        /// <summary>fireteam has a bug. Dispose of the objects that the call was given.</summary>
        Panic = FtResult.Panic,
        /// <summary>The bake was cancelled.</summary>
        Cancelled = FtResult.Cancelled,
        /// <summary>A trace has reached its limit.</summary>
        Full = FtResult.Full,
    }

    /// <summary>A call was refused, and has changed nothing. The message says why.</summary>
    public sealed class FireteamException : Exception
    {
        internal FireteamException(Refusal refusal, string message) : base(message) => Refusal = refusal;

        /// <summary>The kind of fault.</summary>
        public Refusal Refusal { get; }
    }
}
