// A C face on Recast, Detour, DetourCrowd and DetourTileCache. `detour.rs` declares it.

#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/DetourTileCache.h>
#include <recastnavigation/DetourTileCacheBuilder.h>
#include <recastnavigation/Recast.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace {

// The same as fireteam's defaults for a person.
constexpr float RADIUS = 0.3f, HEIGHT = 1.8f, STEP = 0.4f, SLOPE = 45, CELL = 0.09f, LEVEL = 0.045f, SPEED = 3.5f;
constexpr int TILE = 144, ERODED = 3, BORDER = ERODED + 3, MOST_POLYGONS = 4096;
// The side of a tile in the tile cache's demo.
constexpr int CACHED_TILE = 48;
constexpr float EXTENTS[3] = {1.3f, 2, 1.3f};

struct Peer {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtCrowd crowd;
};

constexpr int HEADROOM = int(HEIGHT / LEVEL + 0.5f), CLIMB = int(STEP / LEVEL);

// The eroded floor of one tile that has this many cells a side.
void voxelise(rcCompactHeightfield& compact, int cells, const float* corners, int triangles, const float* low, const float* high, int x, int z) {
    const int side = cells + 2 * BORDER;
    const float min[3] = {low[0] + (x * cells - BORDER) * CELL, low[1], low[2] + (z * cells - BORDER) * CELL};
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
    rcCreateHeightfield(&context, field, side, side, min, max, CELL, LEVEL);
    rcMarkWalkableTriangles(&context, SLOPE, corners, 3 * triangles, indices.data(), count, areas.data());
    rcRasterizeTriangles(&context, corners, 3 * triangles, indices.data(), areas.data(), count, field, CLIMB);
    rcFilterLowHangingWalkableObstacles(&context, CLIMB, field);
    rcFilterLedgeSpans(&context, HEADROOM, CLIMB, field);
    rcFilterWalkableLowHeightSpans(&context, HEADROOM, field);
    rcBuildCompactHeightfield(&context, HEADROOM, CLIMB, field, compact);
    rcErodeWalkableArea(&context, ERODED, compact);
}

void bakeTile(dtNavMesh& mesh, const float* corners, int triangles, const float* low, const float* high, int x, int z) {
    rcContext context(false);
    rcCompactHeightfield compact;
    rcContourSet contours;
    rcPolyMesh polygons;
    rcPolyMeshDetail* detail = rcAllocPolyMeshDetail();
    voxelise(compact, TILE, corners, triangles, low, high, x, z);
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

// Layers are kept uncompressed, which is quickest.
struct Cache : dtTileCacheAlloc, dtTileCacheCompressor, dtTileCacheMeshProcess {
    dtNavMesh mesh;
    dtTileCache tiles;

    int maxCompressedSize(const int size) override { return size; }
    dtStatus compress(const unsigned char* from, const int size, unsigned char* to, const int, int* written) override {
        std::copy_n(from, *written = size, to);
        return DT_SUCCESS;
    }
    dtStatus decompress(const unsigned char* from, const int size, unsigned char* to, const int room, int* written) override {
        return compress(from, std::min(size, room), to, room, written);
    }
    void process(dtNavMeshCreateParams* tile, unsigned char*, unsigned short* flags) override { std::fill_n(flags, tile->polyCount, 1); }

    void addLayers(const float* corners, int triangles, const float* low, const float* high, int x, int z) {
        rcContext context(false);
        rcCompactHeightfield compact;
        rcHeightfieldLayerSet layers;
        voxelise(compact, CACHED_TILE, corners, triangles, low, high, x, z);
        rcBuildHeightfieldLayers(&context, compact, BORDER, HEADROOM, layers);
        for (int at = 0; at < layers.nlayers; ++at) {
            const rcHeightfieldLayer& layer = layers.layers[at];
            dtTileCacheLayerHeader header{};
            header.magic = DT_TILECACHE_MAGIC, header.version = DT_TILECACHE_VERSION;
            header.tx = x, header.ty = z, header.tlayer = at;
            header.width = layer.width, header.height = layer.height, header.hmin = layer.hmin, header.hmax = layer.hmax;
            header.minx = layer.minx, header.maxx = layer.maxx, header.miny = layer.miny, header.maxy = layer.maxy;
            rcVcopy(header.bmin, layer.bmin);
            rcVcopy(header.bmax, layer.bmax);
            unsigned char* data = nullptr;
            int size = 0;
            dtBuildTileCacheLayer(this, &header, layer.heights, layer.areas, layer.cons, &data, &size);
            tiles.addTile(data, size, DT_COMPRESSEDTILE_FREE_DATA, nullptr);
        }
        tiles.buildNavMeshTilesAt(x, z, &mesh);
    }

    void update() {
        for (bool isDone = false; !isDone;) tiles.update(0, &mesh, &isDone);
    }
};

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

void* cache_bake(const float* corners, int triangles) {
    float low[3], high[3];
    rcCalcBounds(corners, 3 * triangles, low, high);
    const float side = CACHED_TILE * CELL;
    const int columns = int(std::ceil((high[0] - low[0]) / side)), rows = int(std::ceil((high[2] - low[2]) / side));
    const int most = 2 * columns * rows;
    Cache* cache = new Cache;
    const dtNavMeshParams mesh{{low[0], low[1], low[2]}, side, side, most, 128};
    const dtTileCacheParams tiles{{low[0], low[1], low[2]}, CELL, LEVEL, CACHED_TILE, CACHED_TILE, HEIGHT, RADIUS, STEP, 1.3f, most, 256};
    cache->mesh.init(&mesh);
    cache->tiles.init(&tiles, cache, cache, cache);
    for (int at = 0; at < columns * rows; ++at) cache->addLayers(corners, triangles, low, high, at % columns, at / columns);
    return cache;
}

void cache_free(void* cache) { delete static_cast<Cache*>(cache); }

// The tile cache does not keep a body's radius from an obstacle, so the box is grown by that.
unsigned cache_add(void* handle, const float* low, const float* high) {
    Cache& cache = *static_cast<Cache*>(handle);
    const float min[3] = {low[0] - RADIUS, low[1] - STEP, low[2] - RADIUS}, max[3] = {high[0] + RADIUS, high[1], high[2] + RADIUS};
    dtObstacleRef obstacle = 0;
    cache.tiles.addBoxObstacle(min, max, &obstacle);
    cache.update();
    return obstacle;
}

void cache_remove(void* handle, unsigned obstacle) {
    Cache& cache = *static_cast<Cache*>(handle);
    cache.tiles.removeObstacle(obstacle);
    cache.update();
}

bool cache_has_floor(void* handle, const float* point) {
    dtNavMeshQuery query;
    query.init(&static_cast<Cache*>(handle)->mesh, 64);
    const dtQueryFilter filter;
    dtPolyRef polygon = 0;
    float nearest[3];
    query.findNearestPoly(point, EXTENTS, &filter, &polygon, nearest);
    return polygon != 0 && std::hypot(nearest[0] - point[0], nearest[2] - point[2]) < RADIUS;
}

void peer_free(void* peer) { delete static_cast<Peer*>(peer); }

float peer_area(void* peer) {
    const dtNavMesh& mesh = static_cast<Peer*>(peer)->mesh;
    double twice = 0;
    for (int at = 0; at < mesh.getMaxTiles(); ++at) {
        const dtMeshTile& tile = *mesh.getTile(at);
        for (int number = 0; tile.header && number < tile.header->polyCount; ++number) {
            const dtPoly& polygon = tile.polys[number];
            const auto corner = [&](int place) { return tile.verts + 3 * polygon.verts[place]; };
            for (int last = 2; last < polygon.vertCount; ++last) twice += std::abs(dtTriArea2D(corner(0), corner(last - 1), corner(last)));
        }
    }
    return float(twice / 2);
}

// Detour has no setting for the weight of its estimate. Making all ground cheaper comes to the same.
void peer_set_weight(void* peer, float weight) {
    for (int area = 0; area < DT_MAX_AREAS; ++area) static_cast<Peer*>(peer)->filter.setAreaCost(area, 1 / weight);
}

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
