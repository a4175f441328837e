using System;
using System.Numerics;
using Fireteam;

// A squad goes round a crate and through a door to a player, dodges a grenade, and is saved and loaded on the way.
// outpost.c and outpost.rs do the same.
static class Outpost
{
    public static LevelMesh Walls()
    {
        var mesh = new LevelMesh();
        mesh.AddBox(new Vector3(-12, -1, -12), new Vector3(12, 0, 12), 1);
        mesh.AddBox(new Vector3(-12, 0, -0.25f), new Vector3(-1, 3, 0.25f), 1);
        mesh.AddBox(new Vector3(1, 0, -0.25f), new Vector3(12, 3, 0.25f), 1);
        return mesh;
    }

    static Ai Start(Library library, Navigation navigation)
    {
        var ai = new Ai(library, new AiDef { Seed = 7, TickRate = 64 });
        ai.SetNavigation(navigation);
        return ai;
    }

    public static string Run()
    {
        using Library library = Library.WithPresets();
        using LevelMesh mesh = Walls();
        using var level = new Level(mesh);
        using Navigation navigation = Navigation.Bake(mesh);
        navigation.AddObstacle(new ObstacleShape { Min = new Vector3(-1, 0, -0.25f), Max = new Vector3(1, 3, 0.25f) });
        navigation.Update(100);
        DeviceId door = navigation.AddDoor(new DoorDef { OneSide = new Vector3(0, 0, -1), OtherSide = new Vector3(0, 0, 1) });

        Ai ai = Start(library, navigation);
        ActorId player = ai.AddActor(new ActorDef { Position = new Vector3(10, 0, 2), Player = true });
        var squad = new ActorId[3];
        for (int at = 0; at < squad.Length; at++)
        {
            squad[at] = ai.AddAgent("trooper", new ActorDef { Team = 1, Position = new Vector3(2 * at - 2, 0, -9) });
            ai.SetSquad(squad[at], "red");
            ai.Reveal(squad[at], player);
        }
        ai.Navigation.AddObstacle(new ObstacleShape { Min = new Vector3(-1, 0, -6), Max = new Vector3(1, 2, -5) });

        CastBatch physics = (casts, stopped) =>
        {
            for (int at = 0; at < casts.Length; at++) stopped[at] = level.Blocks(casts[at].From, casts[at].To, casts[at].Radius, casts[at].Layers);
        };
        int shots = 0, calls = 0, scares = 0;
        for (int tick = 0; tick < 1200; tick++)
        {
            if (tick == 30) ai.PostStimulus("grenade", new Vector3(3, 0, -9), player);
            if (tick == 300)
            {
                byte[] save = ai.Save();
                ai.Dispose();
                ai = Start(library, navigation);
                ai.Load(save);
            }
            ai.Step(physics);
            foreach (AiEvent happened in ai.Events)
            {
                if (happened.Is(out FiredEvent shot) && shot.Target == player) shots++;
                if (happened.Is(out StimulatedEvent scare) && scare.Kind == "grenade") scares++;
                if (happened.Is(out DeviceCalledEvent call) && call.Device == door)
                {
                    ai.SetDoor(door, true);
                    calls++;
                }
            }
            foreach (ActorId trooper in squad) ai.SetPosition(trooper, ai.GetPosition(trooper) + ai.GetIntent(trooper).Velocity * (1f / 64));
        }
        using (ai) return $"{calls} calls, {scares} scares, {shots} shots, state {ai.StateHash:x16}";
    }
}
