using System;

namespace Fireteam
{
    /// <summary>
    /// Something that an agent did or noticed. Ask for its details by their type, as in <c>if (e.Is(out FiredEvent shot))</c>. Do so
    /// before the AI's next step. The details themselves can be kept.
    /// </summary>
    public readonly partial struct AiEvent
    {
        readonly Ai ai;
        readonly long version;
        readonly int index;

        internal AiEvent(Ai ai, int index, in EventHead head)
        {
            (this.ai, this.index, version) = (ai, index, ai.Version);
            (Kind, Actor, Entity) = (head.Kind, head.Actor, head.Entity);
        }

        /// <summary>What happened.</summary>
        public EventKind Kind { get; }

        /// <summary>Whose event it is. For the last events of a removed agent, this is already stale.</summary>
        public ActorId Actor { get; }

        /// <summary>The game's id for that actor, or 0.</summary>
        public ulong Entity { get; }

        Ai Source => ai != null && ai.Version == version
            ? ai
            : throw new InvalidOperationException("The AI has gone on since this event, so its details are gone.");

        /// <summary>An action's argument that is not text.</summary>
        public Value GetValue(string name) => Source.ReadValue(index, name);

        /// <summary>An action's <c>text</c> argument.</summary>
        public string GetText(string name) => Source.ReadText(index, name);

        public override string ToString() => $"{Kind} by {Actor}";
    }
}
