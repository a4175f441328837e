// A C face on Recast, Detour and DetourCrowd. `detour.rs` declares it.

#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace {

// The same as fireteam's defaults for a person.
constexpr float RADIUS = 0.3f, HEIGHT = 1.8f, STEP = 0.4f, SLOPE = 45, CELL = 0.09f, LEVEL = 0.045f, SPEED = 3.5f;
constexpr int TILE = 144, ERODED = 3, BORDER = ERODED + 3, MOST_POLYGONS = 4096;
constexpr float EXTENTS[3] = {1.3f, 2, 1.3f};

struct Peer {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtCrowd crowd;
};

void bakeTile(dtNavMesh& mesh, const float* corners, int triangles, const float* low, const float* high, int x, int z) {
    const int side = TILE + 2 * BORDER, headroom = int(HEIGHT / LEVEL + 0.5f), climb = int(STEP / LEVEL);
    const float min[3] = {low[0] + (x * TILE - BORDER) * CELL, low[1], low[2] + (z * TILE - BORDER) * CELL};
    const float max[3] = {min[0] + side * CELL, high[1] + HEIGHT, min[2] + side * CELL};
    std::vector<int> indices;
    for (int at = 0; at < triangles; ++at) {
        const float* c = corners + 9 * at;
        const auto overlaps = [&](int axis) {
            const auto ends = std::minmax({c[axis], c[axis + 3], c[axis + 6]});
            return ends.first <= max[axis] && ends.second >= min[axis];
        };
        if (overlaps(0) && overlaps(2)) indices.insert(indices.end(), {3 * at, 3 * at + 1, 3 * at + 2});
    }
    const int count = int(indices.size() / 3);
    std::vector<unsigned char> areas(count);

    rcContext context(false);
    rcHeightfield field;
    rcCompactHeightfield compact;
    rcContourSet contours;
    rcPolyMesh polygons;
    rcPolyMeshDetail* detail = rcAllocPolyMeshDetail();
    rcCreateHeightfield(&context, field, side, side, min, max, CELL, LEVEL);
    rcMarkWalkableTriangles(&context, SLOPE, corners, 3 * triangles, indices.data(), count, areas.data());
    rcRasterizeTriangles(&context, corners, 3 * triangles, indices.data(), areas.data(), count, field, climb);
    rcFilterLowHangingWalkableObstacles(&context, climb, field);
    rcFilterLedgeSpans(&context, headroom, climb, field);
    rcFilterWalkableLowHeightSpans(&context, headroom, field);
    rcBuildCompactHeightfield(&context, headroom, climb, field, compact);
    rcErodeWalkableArea(&context, ERODED, compact);
    rcBuildDistanceField(&context, compact);
    rcBuildRegions(&context, compact, BORDER, 4 * ERODED * ERODED, 0xffff);
    rcBuildContours(&context, compact, 1.3f, 0, contours, 0);
    rcBuildPolyMesh(&context, contours, DT_VERTS_PER_POLYGON, polygons);
    rcBuildPolyMeshDetail(&context, polygons, compact, 8 * CELL, 2 * LEVEL, *detail);
    std::fill_n(polygons.flags, polygons.npolys, 1);

    dtNavMeshCreateParams tile{};
    tile.verts = polygons.verts, tile.vertCount = polygons.nverts, tile.nvp = polygons.nvp;
    tile.polys = polygons.polys, tile.polyCount = polygons.npolys;
    tile.polyAreas = polygons.areas, tile.polyFlags = polygons.flags;
    tile.detailMeshes = detail->meshes, tile.detailVerts = detail->verts, tile.detailVertsCount = detail->nverts;
    tile.detailTris = detail->tris, tile.detailTriCount = detail->ntris;
    tile.walkableHeight = HEIGHT, tile.walkableRadius = RADIUS, tile.walkableClimb = STEP;
    tile.tileX = x, tile.tileY = z, tile.cs = CELL, tile.ch = LEVEL, tile.buildBvTree = true;
    rcVcopy(tile.bmin, polygons.bmin);
    rcVcopy(tile.bmax, polygons.bmax);
    unsigned char* data = nullptr;
    int size = 0;
    if (dtCreateNavMeshData(&tile, &data, &size)) mesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr);
    rcFreePolyMeshDetail(detail);
}

}  // namespace

extern "C" {

void* peer_bake(const float* corners, int triangles) {
    float low[3], high[3];
    rcCalcBounds(corners, 3 * triangles, low, high);
    const float side = TILE * CELL;
    const int columns = int(std::ceil((high[0] - low[0]) / side)), rows = int(std::ceil((high[2] - low[2]) / side));
    Peer* peer = new Peer;
    const dtNavMeshParams params{{low[0], low[1], low[2]}, side, side, columns * rows, 512};
    peer->mesh.init(&params);
    for (int at = 0; at < columns * rows; ++at) bakeTile(peer->mesh, corners, triangles, low, high, at % columns, at / columns);
    peer->query.init(&peer->mesh, 65535);
    return peer;
}

void peer_free(void* peer) { delete static_cast<Peer*>(peer); }

// The length of a path seen from above, or less than zero if it does not get there.
float peer_path(void* handle, const float* from, const float* to) {
    Peer& peer = *static_cast<Peer*>(handle);
    dtPolyRef first = 0, last = 0, corridor[MOST_POLYGONS];
    float start[3], goal[3], points[3 * 512], length = 0;
    int polygons = 0, corners = 0;
    peer.query.findNearestPoly(from, EXTENTS, &peer.filter, &first, start);
    peer.query.findNearestPoly(to, EXTENTS, &peer.filter, &last, goal);
    peer.query.findPath(first, last, start, goal, &peer.filter, corridor, &polygons, MOST_POLYGONS);
    if (polygons == 0 || corridor[polygons - 1] != last) return -1;
    peer.query.findStraightPath(start, goal, corridor, polygons, points, nullptr, nullptr, &corners, 512);
    for (const float* at = points + 3; at < points + 3 * corners; at += 3) {
        length += std::sqrt(rcSqr(at[0] - at[-3]) + rcSqr(at[2] - at[-1]));
    }
    return length;
}

// Starts a new crowd. Each trip is a start and a goal.
void peer_gather(void* handle, const float* trips, int count) {
    Peer& peer = *static_cast<Peer*>(handle);
    peer.crowd.init(count, RADIUS, &peer.mesh);
    dtObstacleAvoidanceParams medium = *peer.crowd.getObstacleAvoidanceParams(0);
    medium.velBias = 0.5f, medium.adaptiveDivs = 5, medium.adaptiveRings = 2, medium.adaptiveDepth = 2;
    peer.crowd.setObstacleAvoidanceParams(0, &medium);
    dtCrowdAgentParams agent{};
    agent.radius = RADIUS, agent.height = HEIGHT, agent.maxSpeed = SPEED, agent.maxAcceleration = 20;
    agent.collisionQueryRange = 4 * RADIUS, agent.pathOptimizationRange = 30 * RADIUS, agent.separationWeight = 2;
    agent.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE;
    for (int at = 0; at < count; ++at) {
        dtPolyRef polygon = 0;
        float goal[3];
        peer.query.findNearestPoly(trips + 6 * at + 3, EXTENTS, &peer.filter, &polygon, goal);
        peer.crowd.requestMoveTarget(peer.crowd.addAgent(trips + 6 * at, &agent), polygon, goal);
    }
}

void peer_step(void* handle, float seconds, float* positions, int count) {
    dtCrowd& crowd = static_cast<Peer*>(handle)->crowd;
    crowd.update(seconds, nullptr);
    for (int at = 0; at < count; ++at) rcVcopy(positions + 3 * at, crowd.getAgent(at)->npos);
}
}
