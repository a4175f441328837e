using System.Collections.Generic;
using System.Numerics;
using Fireteam;
using static Program;

static class NavigationTests
{
    static readonly Vector3 South = new Vector3(0, 0, -6), North = new Vector3(0, 0, 6);

    public static void PathsHeedTheAisObstacles()
    {
        using Library library = Library.WithPresets();
        using LevelMesh mesh = Outpost.Walls();
        using Navigation baked = Navigation.Bake(mesh);
        using var ai = new Ai(library);
        using var pathfinder = new Pathfinder();
        ai.SetNavigation(baked);
        ActorId walker = ai.AddAgent("walker", new ActorDef { Position = South });
        Expect(ai.FindPath(walker, North, pathfinder).Status == PathStatus.Found && pathfinder.GetPoints().Count == 2);

        ObstacleId barrel = ai.Navigation.AddObstacle(new ObstacleShape { Radius = 1.5f, Height = 2 });
        while (ai.Navigation.StaleTiles > 0) ai.Step();
        Expect(!ai.CanReach(walker, North) && ai.Navigation.FindPath(South, North, false).Count == 0);
        Expect(pathfinder.Find(ai.Navigation, South, North).Status == PathStatus.Unreachable && baked.IsReachable(South, North));
        ai.Navigation.RemoveObstacle(barrel);
        Expect(Throws<FireteamException>(() => ai.Navigation.RemoveObstacle(barrel)).Refusal == Refusal.Stale);
    }

    public static void SettingsGiveBodiesAreasJumpsAndAir()
    {
        using LevelMesh mesh = Outpost.Walls();
        mesh.AddBox(new Vector3(13.6f, -1, -4), new Vector3(20, 0, 4), 1);
        using var settings = new BakeSettings();
        settings.AddBody("man", new BodyDef { JumpAcross = 2, JumpUp = 0.5f, JumpDown = 2 });
        settings.AddBody("ogre", new BodyDef { Radius = 1.2f, Height = 3 });
        settings.AddArea("mud", 5, false, new[] { new BoxVolume { Min = new Vector3(-12, -1, 2), Max = new Vector3(12, 1, 4) } });
        settings.AddAirspace(new BoxVolume { Min = new Vector3(-12, 0, -12), Max = new Vector3(12, 8, 12) }, 1, 0, 0);
        using Navigation navigation = Navigation.Bake(mesh, settings);
        using Traveller ogre = new Traveller(body: "ogre"), jumper = new Traveller(new TravellerDef { Moves = Moves.Jump });
        using var pathfinder = new Pathfinder();
        Expect(settings.Progress == 1 && navigation.Report.Contains("ogre") && !navigation.IsReachable(South, North, ogre));
        Expect(pathfinder.Find(navigation, South, North).Cost > 19);
        pathfinder.Find(navigation, South, new Vector3(16, 0, 0), jumper);
        Expect(pathfinder.GetPoints().Exists(point => point.IsLink && point.LinkKind == LinkKind.Jump));
        Expect(pathfinder.Fly(navigation, new Vector3(8, 1, -3), new Vector3(8, 1, 3)).Length < 12);

        settings.Cancel();
        Expect(Throws<FireteamException>(() => Navigation.Bake(mesh, settings)).Refusal == Refusal.Cancelled);
    }

    // A floor with its corners in the order that both engines have.
    public static void UnityAndGodotWindClockwise()
    {
        foreach (var (def, forward) in new[] { (new BakeDef { Space = GameSpace.Unity }, 9), (new BakeDef { Clockwise = true }, -9) })
        {
            using var mesh = new LevelMesh();
            Vector3[] corners = { Vector3.Zero, new Vector3(0, 0, forward), new Vector3(9, 0, forward), new Vector3(9, 0, 0) };
            mesh.AddTriangles(corners, new[] { 0, 1, 2, 0, 2, 3 }, 1);
            using Navigation navigation = Navigation.Bake(mesh, def);
            Expect(navigation.GetNearestPoint(new Vector3(4, 0, forward / 2f)) != null);
        }
    }

    public static void TilesThatDoNotFitStayLoaded()
    {
        using LevelMesh mesh = Outpost.Walls();
        using Navigation navigation = Navigation.Bake(mesh);
        var all = new BoxVolume { Min = new Vector3(-20), Max = new Vector3(20) };
        Throws<FireteamException>(() => navigation.UnloadTiles(all, new byte[4]));
        List<MeshEdge> edges = navigation.GetEdges();
        byte[] tiles = navigation.UnloadTiles(all);
        Expect(edges.Count > 0 && navigation.GetEdges().Count == 0);
        navigation.LoadTiles(tiles);
        using Navigation loaded = Navigation.Load(mesh, navigation.Save());
        Expect(loaded.GetEdges().Count == edges.Count);
    }
}
