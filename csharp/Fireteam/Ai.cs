using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Fireteam
{
    /// <summary>
    /// The game's physics. For each cast, it says whether anything stops it. <paramref name="stopped"/> starts as all false.
    /// </summary>
    public delegate void CastBatch(Span<Cast> casts, Span<bool> stopped);

    // The spans that it gives out are of copies. They are not read-only, since some builds of Mono cannot index such a span.
    public sealed partial class Ai
    {
        readonly List<EventHead> heads = new List<EventHead>();
        readonly List<Cast> asked = new List<Cast>();
        AiEvent[] events = Array.Empty<AiEvent>();
        Cast[] casts = Array.Empty<Cast>();
        bool[] stopped = Array.Empty<bool>();
        long versionRead = -1;
        Navigation navigation;

        // Counts the calls that replace the events.
        internal long Version { get; private set; }

        /// <summary>The AI's own navigation, to change or to ask. Its steps rebuild what has changed. It needs no disposing of.</summary>
        public Navigation Navigation => navigation ??= new Navigation(this);

        /// <summary>What happened in the last step, load or reload. They are good until the next.</summary>
        public Span<AiEvent> Events
        {
            get
            {
                if (versionRead != Version)
                {
                    GetEventsNative(heads);
                    if (events.Length < heads.Count) events = new AiEvent[2 * heads.Count];
                    for (int at = 0; at < heads.Count; at++) events[at] = new AiEvent(this, at, heads[at]);
                    versionRead = Version;
                }
                return events.AsSpan(0, heads.Count);
            }
        }

        /// <summary>The batch that the step is waiting on. It is empty between steps.</summary>
        public Span<Cast> Casts
        {
            get
            {
                GetCastsNative(asked);
                if (casts.Length < asked.Count) casts = new Cast[2 * asked.Count];
                asked.CopyTo(casts);
                return casts.AsSpan(0, asked.Count);
            }
        }

        /// <summary>Adds an actor that senses, thinks and acts as the library's <c>agent</c> of this name says.</summary>
        public ActorId AddAgent(string definition, ActorDef def = default) =>
            AddNative(definition ?? throw new ArgumentNullException(nameof(definition)), def);

        /// <summary>Adds something that can be sensed, and that the game drives: the player, say.</summary>
        public ActorId AddActor(ActorDef def = default) => AddNative(null, def);

        /// <summary>
        /// Gives agents somewhere to walk. It must have been baked in this AI's space. The AI takes a copy, so make later changes
        /// to its own <see cref="Navigation"/>.
        /// </summary>
        public void SetNavigation(Navigation baked) => SetNavigationNative(baked);

        /// <summary>Runs one tick, with a level to answer its casts. With none, nothing stops any.</summary>
        public void Step(Level level = null)
        {
            StepNative(level);
            Version++;
        }

        /// <summary>
        /// Runs one tick, with the game's physics to answer its casts. That is called on this thread, a few times at most. If it
        /// throws, the tick is finished with the rest of its casts stopped, and then the exception goes on.
        /// </summary>
        public void Step(CastBatch physics)
        {
            if (physics == null) throw new ArgumentNullException(nameof(physics));
            bool isWaiting = !Casts.IsEmpty || BeginStep();
            try
            {
                while (isWaiting) isWaiting = Answer(physics);
            }
            finally
            {
                // A game logs the exception and goes on to its next frame, in which a waiting AI would refuse every call.
                while (isWaiting) isWaiting = !Casts.IsEmpty && Answer((casts, stopped) => stopped.Fill(true));
            }
        }

        bool Answer(CastBatch physics)
        {
            Span<Cast> batch = Casts;
            if (stopped.Length < batch.Length) stopped = new bool[2 * batch.Length];
            Span<bool> answers = stopped.AsSpan(0, batch.Length);
            answers.Clear();
            physics(batch, answers);
            return ContinueStep(answers);
        }

        /// <summary>Runs a tick up to its first batch of <see cref="Casts"/>. Until it is over, calls that change the AI throw.</summary>
        /// <returns>Whether there is a batch to answer.</returns>
        public bool BeginStep()
        {
            int waiting = BeginStepNative();
            Version++;
            return waiting > 0;
        }

        /// <summary>Says whether each of the <see cref="Casts"/> was stopped, and runs on to the next batch.</summary>
        /// <returns>Whether there is another batch to answer.</returns>
        public bool ContinueStep(ReadOnlySpan<bool> stopped)
        {
            int waiting = ContinueStepNative(MemoryMarshal.AsBytes(stopped));
            Version++;
            return waiting > 0;
        }

        /// <summary>
        /// Takes a save's state in place of its own. Give it its navigation first, and read its <see cref="Events"/> afterwards.
        /// If the game's entity ids are not what they were, list the changes.
        /// </summary>
        public void Load(ReadOnlySpan<byte> save, ReadOnlySpan<EntityChange> changes = default)
        {
            LoadMappedNative(save, changes);
            Version++;
        }

        /// <summary>Goes back, or forward, to a snapshot.</summary>
        public void Restore(Snapshot snapshot)
        {
            RestoreNative(snapshot);
            Version++;
        }

        /// <summary>Changes to other definitions. Read its <see cref="Events"/> afterwards.</summary>
        public void Reload(Library library)
        {
            ReloadNative(library);
            Version++;
        }
    }
}
