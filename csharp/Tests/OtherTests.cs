using System.Numerics;
using Fireteam;
using static Program;

static class OtherTests
{
    public static void WorkersChangeNoResult()
    {
        string alone = Outpost.Run();
        Workers.SetCount(3);
        string together = Outpost.Run();
        Workers.SetCount(0);
        Expect(alone == together);
    }

    public static void ABattleIsPlayedToItsEnd()
    {
        using Library library = Library.WithPresets();
        using var battle = new Battle(library, "..*...\r\n......\r\n", new BattleDef { Rounds = 4 });
        battle.AddTeam(0, "teamwork", human: false);
        battle.AddTeam(1, "teamwork", human: true);
        int marksman = battle.AddUnit("marksman", 0, 0, 0), medic = battle.AddUnit("medic", 1, 5, 0);
        Expect(battle.GetHitChance(marksman, default, medic) > 0 && battle.GetHeatMap(medic).Count > 1);
        while (!battle.IsOver)
        {
            BattleStep step = battle.Step();
            if (step.Kind >= BattleStepKind.WaitingForUnit) battle.Answer(step);
        }
        battle.GetScore(0, out _, out bool leads);
        Expect(leads && battle.GetUnits()[medic].Definition == "medic");
    }

    public static void AClientIsShownTheFightAndARecordingPlaysIt()
    {
        using Library library = Library.WithPresets();
        using var ai = new Ai(library);
        ActorId gun = ai.AddAgent("turret", new ActorDef { Team = 1 });
        ai.AddActor(new ActorDef { Position = new Vector3(2, 0, -6) });
        ai.StartRecording();
        using var server = new ReplicationServer(ai);
        using var client = new ReplicationClient(server.GetCatalogue());
        var (packet, shots) = (new byte[1200], 0);
        for (int tick = 0; tick < 90; tick++)
        {
            ai.Step();
            server.Update(ai);
            client.Receive(new System.ReadOnlySpan<byte>(packet, 0, server.MakePacket(1, false, new[] { gun }, packet)));
            server.Acknowledge(1, client.GetAcknowledgement());
            client.Advance(1f / 60);
            shots += client.GetActs().FindAll(act => act.Kind == ActKind.Fired && act.Name.Length > 0).Count;
        }
        Replica seen = client.GetReplicas()[0];
        Expect(shots > 0 && seen.Actor == gun && seen.State == "combat" && seen.Definition == "turret");

        using Recording recording = ai.StopRecording(), loaded = Recording.Load(recording.Save());
        using FightTrace trace = loaded.Replay("duel");
        Expect(trace.Save().Length > 500);
    }
}
