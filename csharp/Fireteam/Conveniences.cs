using System.Numerics;
using System.Text;

// The members that C# users expect, and that the C interface has no call for.
namespace Fireteam
{
    public readonly partial struct ActorId
    {
        /// <summary>What errors and explanations call it.</summary>
        public override string ToString() => $"actor {(uint)Bits}v{Bits >> 32}";
    }

    public partial struct GameSpace
    {
        /// <summary>Metres, Y up, left-handed, Z forward.</summary>
        public static GameSpace Unity => new GameSpace { Right = 1, Up = 2, Forward = 3 };

        /// <summary>Metres, Y up, right-handed, -Z forward, which is the default. Bake its triangles as clockwise.</summary>
        public static GameSpace Godot => default;

        /// <summary>Centimetres, Z up, left-handed, X forward.</summary>
        public static GameSpace Unreal => new GameSpace { Right = 2, Up = 3, Forward = 1, UnitsPerMetre = 100 };
    }

    public partial struct Value
    {
        public static implicit operator Value(bool flag) => new Value { Kind = ValueKind.Bool, Flag = flag };

        public static implicit operator Value(float number) => new Value { Kind = ValueKind.Number, Number = number };

        public static implicit operator Value(ActorId? actor) => new Value { Kind = ValueKind.Actor, Actor = actor };

        public static implicit operator Value(Vector3? position) =>
            new Value { Kind = ValueKind.Position, Flag = position.HasValue, Position = position.GetValueOrDefault() };

        public override readonly string ToString() => Kind switch
        {
            ValueKind.Bool => Flag.ToString(),
            ValueKind.Number => Number.ToString(),
            ValueKind.Actor => Actor?.ToString() ?? "nobody",
            _ => Flag ? Position.ToString() : "nowhere",
        };
    }

    public sealed partial class Sources
    {
        /// <summary>Adds the text of a KDL file. <c>name</c> is what errors call it.</summary>
        public void Add(string name, string kdl) => Add(name, Encoding.UTF8.GetBytes(kdl));
    }

    public sealed partial class Library
    {
        /// <summary>Compiles the built-in definitions, such as <c>guard</c> and <c>trooper</c>, with any KDL files of yours.</summary>
        public static Library WithPresets(params (string Name, string Kdl)[] files)
        {
            using var sources = new Sources(presets: true);
            foreach (var (name, kdl) in files) sources.Add(name, kdl);
            return new Library(sources);
        }
    }

    public sealed partial class Navigation
    {
        internal Navigation(Ai owner) : base(owner) { }
    }

    public sealed partial class Battle
    {
        /// <summary>Adds a unit such as <c>soldier</c>.</summary>
        /// <returns>Its number. Units are numbered in the order that they are added.</returns>
        public int AddUnit(string definition, int team, short x, short y)
        {
            AddUnitNative(definition, team, x, y, out int unit);
            return unit;
        }
    }
}
