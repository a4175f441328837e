using System.Numerics;
using System.Runtime.CompilerServices;
using System.Text;

namespace Fireteam
{
    // What every generated method needs besides its import. Mono inlines next to nothing unless it is told to.
    internal static unsafe partial class Native
    {
        // The calls that the library's messages name.
        static readonly (string, string)[] Renamed =
        {
            ("add_actor", "AddActor"), ("set_navigation", "SetNavigation"), ("begin_step", "BeginStep"),
            ("continue_step", "ContinueStep"), ("BakeDef::space", "BakeDef.Space"), ("clockwise", "BakeDef.Clockwise"),
        };

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal static void Check(FtResult result)
        {
            if (result != FtResult.Ok) throw Refused(result);
        }

        // Whether to make the call again, now that it has said how much room it needs.
        internal static bool NeedsRoom(FtResult result)
        {
            if (result != FtResult.TooSmall) Check(result);
            return result == FtResult.TooSmall;
        }

        static FireteamException Refused(FtResult result)
        {
            var message = new byte[(int)ft_error(null, 0)];
            fixed (byte* start = message) ft_error(start, (nuint)message.Length);
            var words = new StringBuilder(Encoding.UTF8.GetString(message, 0, message.Length - 1));
            foreach (var (rust, own) in Renamed) words.Replace($"`{rust}`", $"`{own}`");
            return new FireteamException((Refusal)result, words.ToString());
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal static FtVec3 From(Vector3 point) => new FtVec3 { x = point.X, y = point.Y, z = point.Z };

        internal static FtMaybeVec3 From(Vector3? point) =>
            point is Vector3 own ? new FtMaybeVec3 { is_set = 1, point = From(own) } : default;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal static Vector3 To(FtVec3 point) => new Vector3(point.x, point.y, point.z);

        internal static Vector3? To(FtMaybeVec3 point) => point.is_set != 0 ? To(point.point) : (Vector3?)null;
    }
}
