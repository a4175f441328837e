namespace System.Runtime.CompilerServices
{
    // The compiler needs this for `init`, and .NET Standard lacks it.
    internal static class IsExternalInit { }
}
