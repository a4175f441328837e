using System.Diagnostics;
using System.Numerics;
using Fireteam;

// Times a whole tick of 1,000 fighting riflemen: the step, its events, and moving each body. crowd.c and crowd.rs do the same.
static class Crowd
{
    const int Agents = 1000, WarmUp = 600, Timed = 1200;

    public static string Run()
    {
        using Library library = Library.WithPresets();
        using var mesh = new LevelMesh();
        mesh.AddBox(new Vector3(-5, -1, -5), new Vector3(205, 0, 105), 1);
        for (int at = 0; at < 200; at++)
        {
            var corner = new Vector3(at % 20 * 10 + 2, 0, at / 20 * 10 + 2);
            mesh.AddBox(corner, corner + new Vector3(1, 2, 1), 1);
        }
        using var level = new Level(mesh);
        using Navigation navigation = Navigation.Bake(mesh);
        using var ai = new Ai(library, new AiDef { TickRate = 64 });
        ai.SetNavigation(navigation);
        var agents = new ActorId[Agents];
        var positions = new Vector3[Agents];
        for (int at = 0; at < Agents; at++)
        {
            positions[at] = new Vector3(at % 40 * 5, 0, at / 40 * 4);
            agents[at] = ai.AddAgent("rifleman", new ActorDef { Team = at / 120 % 2, Position = positions[at] });
        }

        var watch = new Stopwatch();
        int shots = 0;
        for (int tick = 0; tick < WarmUp + Timed; tick++)
        {
            if (tick == WarmUp) watch.Start();
            ai.Step(level);
            foreach (AiEvent happened in ai.Events)
            {
                if (happened.Is(out FiredEvent shot) && shot.Damage > 0) shots++;
            }
            for (int at = 0; at < Agents; at++)
            {
                positions[at] += ai.GetIntent(agents[at]).Velocity * (1f / 64);
                ai.SetPosition(agents[at], positions[at]);
            }
        }
        return $"{(long)(watch.Elapsed.TotalMilliseconds * 1000 / Timed)} us, {shots} shots, state {ai.StateHash:x16}";
    }
}
