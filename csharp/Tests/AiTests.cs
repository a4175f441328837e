using System;
using System.Collections.Generic;
using System.Numerics;
using Fireteam;
using static Program;

static class AiTests
{
    static T Until<T>(Ai ai, EventKind kind, Func<AiEvent, T> read)
    {
        for (int tick = 0; tick < 600; tick++)
        {
            ai.Step();
            foreach (AiEvent happened in ai.Events)
            {
                if (happened.Kind == kind) return read(happened);
            }
        }
        throw new Exception($"No {kind} came.");
    }

    static Ai Duel(out ActorId gun, out ActorId player)
    {
        using Library library = Library.WithPresets();
        var ai = new Ai(library);
        gun = ai.AddAgent("turret", new ActorDef { Team = 1, Entity = 1 });
        player = ai.AddActor(new ActorDef { Entity = 2, Position = new Vector3(2, 0, -8), Player = true });
        return ai;
    }

    public static void RefusalsAreExceptionsThatChangeNothing()
    {
        var broken = Throws<FireteamException>(() => Library.WithPresets(("jeu é.kdl", "\r\nagnet a")));
        Expect(broken.Refusal == Refusal.BadFile && broken.Message.Contains("jeu é.kdl:2"));
        Ai ai = Duel(out ActorId gun, out ActorId player);
        ulong hash = ai.StateHash;
        Expect(Throws<FireteamException>(() => ai.AddAgent("turet")).Message.Contains("`turret`"));
        Expect(Throws<FireteamException>(() => ai.SetPosition(gun, new Vector3(float.NaN))).Refusal == Refusal.Invalid);
        Expect(Throws<FireteamException>(() => ai.Stun(default, 1)).Refusal == Refusal.Stale);
        Expect(Throws<FireteamException>(() => ai.SetTeam(gun, -1)).Refusal == Refusal.Invalid);
        Expect(Throws<FireteamException>(() => ai.SetKey(gun, null, true)).Refusal == Refusal.Invalid);
        Expect(Throws<FireteamException>(() => ai.Save(new byte[8])).Refusal == Refusal.TooSmall);
        Expect(Throws<FireteamException>(() => ai.Navigation.Update(1)).Refusal == Refusal.Invalid);
        Expect(Throws<FireteamException>(() => ai.Stun(player, 1)).Message == $"{player} is not an agent: it was added with `AddActor`");
        Throws<ArgumentException>(() => ai.AddAgent("turret\0s"));
        Throws<ArgumentNullException>(() => ai.SetNavigation(null));
        Expect(ai.StateHash == hash && ai.GetSquad(gun) == null);
        ai.Dispose();
        ai.Dispose();
        Throws<ObjectDisposedException>(() => ai.Step());
        Throws<ObjectDisposedException>(() => ai.Navigation.Update(1));
    }

    public static void EventsAreTypedAndDoNotOutliveTheirStep()
    {
        using Ai ai = Duel(out ActorId gun, out ActorId player);
        NoticedEvent noticed = Until(ai, EventKind.Noticed, e => e.Is(out NoticedEvent own) ? own : default);
        Expect(noticed.Other == player && noticed.ToString() == $"NoticedEvent {{ Sense = Sight, Other = {player} }}");
        AiEvent fired = Until(ai, EventKind.Fired, e => e);
        Expect(fired.Actor == gun && fired.Entity == 1 && !fired.Is(out CueEvent _));
        Expect(fired.Is(out FiredEvent shot) && shot.Target == player && shot.Direction.Z < -0.9f);
        ai.Step();
        Throws<InvalidOperationException>(() => fired.Is(out FiredEvent _));
        Expect(shot.Ability.Length > 0 && ai.GetStates(gun)[0] == "combat" && ai.GetStates(gun).Count > 1);
        Expect(ai.GetContacts(gun)[0].Actor == player && ai.GetAwareness(gun, player) == 1 && ai.Explain(gun).Contains("combat"));
        Expect(ai.Inspect(gun).Exists(item => item.Shape.Kind == ShapeKind.Cone) && ai.Stats.Acts == 1);
    }

    public static void AnExplanationSaysThatThePlayerIsOnItsTeam()
    {
        using Ai ai = Duel(out ActorId gun, out ActorId player);
        Expect(!ai.Explain(gun).Contains("nobody is its enemy"));
        ai.SetTeam(player, 1);
        Expect(ai.Explain(gun).Contains("nobody is its enemy"));
    }

    public static void ActionsKeysAndNumbersCross()
    {
        const string Kdl = "action wave { number times; text at }; agent host { tuning zeal=2; blackboard { position post; actor boss }; "
            + "brain { wave times=3 at=\"ün\"; cue speech hello; hold } }";
        using Library library = Library.WithPresets(("host.kdl", Kdl));
        using var ai = new Ai(library);
        ActorId host = ai.AddAgent("host");
        var (wave, times, at) = Until(ai, EventKind.ActionStarted,
            e => (e.Is(out ActionStartedEvent own) ? own : default, e.GetValue("times").Number, e.GetText("at")));
        Expect(wave.Action == "wave" && times == 3 && at == "ün" && ai.IsRunning(host, wave.Token));
        Expect(ai.FinishAction(host, wave.Token, true));
        Expect(Until(ai, EventKind.Cue, e => e.Is(out CueEvent cue) ? cue.Kind + cue.Name : null) == "speechhello");
        ai.SetKey(host, "post", new Vector3(1, 2, 3));
        ai.SetKey(host, "boss", host);
        ai.SetNumber(host, "zeal", 5);
        Expect(ai.GetKey(host, "post").Position == new Vector3(1, 2, 3) && ai.GetKey(host, "boss").Actor == host);
        Expect(ai.Evaluate(host, "$zeal + 1") == 6 && library.GetTuning("host")[0].Value == 2 && library.GetAgents().Contains("host"));
    }

    public static void ASaveLoadsWithOtherEntityIds()
    {
        using Ai ai = Duel(out ActorId gun, out _), other = Duel(out _, out _);
        Until(ai, EventKind.Fired, e => e);
        other.Load(ai.Save(), new[] { new EntityChange { Saved = 1, Now = 41 } });
        Expect(other.ActorOf(41) == gun && other.ActorOf(1) == null && other.ActorOf(2) != null && other.Tick == ai.Tick);
        using Snapshot snapshot = ai.Snapshot();
        ulong hash = ai.StateHash;
        ai.Step();
        ai.Restore(snapshot);
        Expect(ai.StateHash == hash && ai.Events.IsEmpty);
    }

    public static void AStepGoesOnAfterThePhysicsThrows()
    {
        using Ai ai = Duel(out _, out ActorId player), blind = Duel(out _, out _);
        int throws = 0;
        while (ai.Tick < 60)
        {
            ai.SetAlive(player, true);
            try
            {
                ai.Step((casts, stopped) => throw new TimeoutException());
            }
            catch (TimeoutException)
            {
                throws++;
            }
            blind.Step((casts, stopped) => stopped.Fill(true));
        }
        Expect(throws > 0 && ai.StateHash == blind.StateHash);
    }

    public static void ASteadyTickAllocatesNothing()
    {
        using Ai ai = Duel(out ActorId gun, out ActorId player);
        var (contacts, states, letters) = (new List<Contact>(), new List<string>(), 0);
        CastBatch physics = (casts, stopped) => stopped[0] = casts[0].To.X > 100;
        void Run(int ticks)
        {
            for (int tick = 0; tick < ticks; tick++)
            {
                ai.SetPosition(player, new Vector3(2, 0, -8));
                ai.SetKey(gun, "target", ai.GetTarget(gun));
                ai.Step(physics);
                foreach (AiEvent happened in ai.Events) letters += happened.Is(out FiredEvent shot) ? shot.Projectile.Length : 0;
                ai.GetContacts(gun, contacts);
                ai.GetStates(gun, states);
                letters += ai.GetIntent(gun).Aligned ? ai.GetState(gun).Length : 0;
            }
        }
        Run(600);
        long before = GC.GetAllocatedBytesForCurrentThread();
        letters = 0;
        Run(600);
        Expect(GC.GetAllocatedBytesForCurrentThread() == before && letters > 0);
    }
}
