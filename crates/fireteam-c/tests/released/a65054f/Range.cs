// A turret and a player who walks past a pillar, by P/Invoke. It declares only what it uses of fireteam.h.

using System;
using System.Runtime.InteropServices;
using System.Text;

struct Vec3 { public float X, Y, Z; }

struct AiDef
{
    public uint Size, TickRate;
    public ulong Seed;
    public int Right, Up, Forward;
    public float UnitsPerMetre;
    public uint GamePaths, Reserved;
}

struct ActorDef
{
    public uint Size, Team;
    public ulong Entity;
    public Vec3 Position, Facing, Up;
    public float Radius, Height;
    public uint Player, Centred, Reserved;
}

struct Cast
{
    public uint Size, Layers;
    public ulong Asker, Subject;
    public Vec3 From, To;
    public float Radius;
    public uint Reserved;
}

struct Event
{
    public uint Size, Kind;
    public ulong Actor, Entity, Other;
    public uint Token;
    public Vec3 From, To;
    public float Damage, Range, Speed, Gravity, Splash, Radius, Lifetime, TurnRate;
    public Vec3 AimPoint;
    public uint ProjectileKind, Reserved;
}

static class Fireteam
{
    const string Name = "fireteam_c";
    public const uint Fired = 1;

    [DllImport(Name)] public static extern int ft_sources_create(uint presets, out ulong sources);
    [DllImport(Name)] public static extern int ft_library_create(ulong sources, out ulong library);
    [DllImport(Name)] public static extern int ft_ai_create(ulong library, ref AiDef def, out ulong ai);
    [DllImport(Name)] public static extern int ft_actor_add(ulong ai, byte[] definition, ref ActorDef def, out ulong actor);
    [DllImport(Name)] public static extern int ft_actor_set_position(ulong ai, ulong actor, Vec3 position);
    [DllImport(Name)] public static extern int ft_ai_begin_step(ulong ai, out UIntPtr casts);
    [DllImport(Name)] public static extern int ft_ai_casts(ulong ai, [In, Out] Cast[] casts, UIntPtr capacity, out UIntPtr count);
    [DllImport(Name)] public static extern int ft_ai_continue_step(ulong ai, byte[] stopped, UIntPtr count, out UIntPtr casts);
    [DllImport(Name)] public static extern int ft_ai_events(ulong ai, [In, Out] Event[] events, UIntPtr capacity, out UIntPtr count);
    [DllImport(Name)] public static extern int ft_ai_state_hash(ulong ai, out ulong hash);
    [DllImport(Name)] public static extern int ft_destroy(ulong handle);
    [DllImport(Name)] static extern UIntPtr ft_error([Out] byte[] buffer, UIntPtr capacity);

    public static byte[] Text(string text) => Encoding.UTF8.GetBytes(text + "\0");

    public static uint SizeOf<T>() => (uint)Marshal.SizeOf(typeof(T));

    public static void Check(int result)
    {
        if (result == 0) return;
        var message = new byte[1024];
        ft_error(message, (UIntPtr)message.Length);
        throw new InvalidOperationException(Encoding.UTF8.GetString(message).TrimEnd('\0'));
    }
}

static class Range
{
    // Stands in for a ray cast: the pillar hides what is straight ahead.
    static bool IsStopped(Cast cast) => Math.Abs(cast.To.X) < 1;

    static void Main()
    {
        ulong sources, library, ai, gun, player, hash;
        var def = new AiDef { Size = Fireteam.SizeOf<AiDef>(), Seed = 7 };
        Fireteam.Check(Fireteam.ft_sources_create(1, out sources));
        Fireteam.Check(Fireteam.ft_library_create(sources, out library));
        Fireteam.Check(Fireteam.ft_ai_create(library, ref def, out ai));

        var mount = new ActorDef { Size = Fireteam.SizeOf<ActorDef>(), Team = 1, Entity = 1 };
        var hero = new ActorDef { Size = Fireteam.SizeOf<ActorDef>(), Entity = 2 };
        Fireteam.Check(Fireteam.ft_actor_add(ai, Fireteam.Text("turret"), ref mount, out gun));
        Fireteam.Check(Fireteam.ft_actor_add(ai, null, ref hero, out player));

        int shots = 0;
        for (int tick = 0; tick < 300; tick++)
        {
            Fireteam.Check(Fireteam.ft_actor_set_position(ai, player, new Vec3 { X = tick / 32f - 4, Z = -8 }));

            UIntPtr waiting, count;
            Fireteam.Check(Fireteam.ft_ai_begin_step(ai, out waiting));
            while (waiting != UIntPtr.Zero)
            {
                var casts = new Cast[(int)waiting];
                var stopped = new byte[casts.Length];
                casts[0].Size = Fireteam.SizeOf<Cast>();
                Fireteam.Check(Fireteam.ft_ai_casts(ai, casts, waiting, out count));
                for (int at = 0; at < (int)count; at++) stopped[at] = (byte)(IsStopped(casts[at]) ? 1 : 0);
                Fireteam.Check(Fireteam.ft_ai_continue_step(ai, stopped, count, out waiting));
            }

            // The first call asks how many there are. A game would keep its buffers from tick to tick.
            Fireteam.ft_ai_events(ai, null, UIntPtr.Zero, out count);
            var events = new Event[(int)count + 1];
            events[0].Size = Fireteam.SizeOf<Event>();
            Fireteam.Check(Fireteam.ft_ai_events(ai, events, count, out count));
            for (int at = 0; at < (int)count; at++) shots += events[at].Kind == Fireteam.Fired ? 1 : 0;
        }

        Fireteam.Check(Fireteam.ft_ai_state_hash(ai, out hash));
        Console.WriteLine("{0} shots, state {1:x16}", shots, hash);
        foreach (ulong handle in new[] { ai, library, sources }) Fireteam.Check(Fireteam.ft_destroy(handle));
    }
}
