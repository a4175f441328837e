// A squad goes round a crate and through a door to a player, dodges a grenade, and is saved and loaded on the way.
// outpost.rs and Outpost.cs do the same.

#include <fireteam.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZED(type, ...) (type){.size = sizeof(type), __VA_ARGS__}

static void check(FtResult result) {
    if (result != FT_RESULT_OK) {
        char message[1024];
        ft_error(message, sizeof message);
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

static FtHandle start(FtHandle library, FtHandle navigation) {
    FtHandle ai;
    check(ft_ai_create(library, &SIZED(FtAiDef, .seed = 7, .tick_rate = 64), &ai));
    check(ft_ai_set_navigation(ai, navigation));
    return ai;
}

static FtHandle save_and_load(FtHandle ai, FtHandle fresh) {
    size_t length;
    ft_ai_save(ai, NULL, 0, &length);
    uint8_t *save = malloc(length);
    check(ft_ai_save(ai, save, length, NULL));
    check(ft_ai_load(fresh, save, length));
    free(save);
    check(ft_destroy(ai));
    return fresh;
}

static void walk(FtHandle ai, FtActor agent) {
    FtIntent intent = {.size = sizeof intent};
    FtVec3 at;
    check(ft_agent_intent(ai, agent, &intent));
    check(ft_actor_position(ai, agent, &at));
    FtVec3 velocity = intent.velocity;
    check(ft_actor_set_position(ai, agent, (FtVec3){at.x + velocity.x / 64, at.y + velocity.y / 64, at.z + velocity.z / 64}));
}

int main(void) {
    FtHandle sources, library, mesh, level, navigation;
    FtObstacle obstacle;
    FtDevice door;
    size_t count;
    check(ft_workers_set_count(2));
    check(ft_sources_create(1, &sources));
    check(ft_library_create(sources, &library));
    check(ft_mesh_create(&mesh));
    check(ft_mesh_add_box(mesh, (FtVec3){-12, -1, -12}, (FtVec3){12, 0, 12}, 1));
    check(ft_mesh_add_box(mesh, (FtVec3){-12, 0, -0.25f}, (FtVec3){-1, 3, 0.25f}, 1));
    check(ft_mesh_add_box(mesh, (FtVec3){1, 0, -0.25f}, (FtVec3){12, 3, 0.25f}, 1));
    check(ft_level_create(mesh, &level));
    check(ft_navigation_bake(mesh, &SIZED(FtBakeDef, .radius = 0.3f), &navigation));
    check(ft_navigation_add_obstacle(navigation, &SIZED(FtObstacleShape, .min = {-1, 0, -0.25f}, .max = {1, 3, 0.25f}), &obstacle));
    check(ft_navigation_update(navigation, 100, &count));
    check(ft_navigation_add_door(navigation, &SIZED(FtDoorDef, .one_side = {0, 0, -1}, .other_side = {0, 0, 1}), &door));

    FtHandle ai = start(library, navigation);
    FtActor player, squad[3];
    check(ft_actor_add(ai, NULL, &SIZED(FtActorDef, .position = {10, 0, 2}, .player = 1), &player));
    for (int at = 0; at < 3; at++) {
        check(ft_actor_add(ai, "trooper", &SIZED(FtActorDef, .team = 1, .position = {(float)(2 * at - 2), 0, -9}), &squad[at]));
        check(ft_actor_set_squad(ai, squad[at], "red"));
        check(ft_agent_reveal(ai, squad[at], player));
    }
    // The AI's handle stands for its own copy of the navigation.
    check(ft_navigation_add_obstacle(ai, &SIZED(FtObstacleShape, .min = {-1, 0, -6}, .max = {1, 2, -5}), &obstacle));

    int shots = 0, calls = 0, scares = 0;
    for (int tick = 0; tick < 1200; tick++) {
        FtStimulus grenade;
        if (tick == 30) check(ft_ai_post_stimulus(ai, "grenade", (FtVec3){3, 0, -9}, player, &grenade));
        if (tick == 300) ai = save_and_load(ai, start(library, navigation));
        check(ft_ai_step(ai, level));

        FtEvent events[128] = {{.size = sizeof(FtEvent)}};
        check(ft_ai_events(ai, events, 128, &count));
        for (size_t at = 0; at < count; at++) {
            if (events[at].kind == FT_EVENT_KIND_FIRED) {
                FtFiredEvent shot = {.size = sizeof shot};
                check(ft_event_fired(ai, at, &shot));
                shots += shot.target == player;
            } else if (events[at].kind == FT_EVENT_KIND_STIMULATED) {
                FtStimulatedEvent scare = {.size = sizeof scare};
                check(ft_event_stimulated(ai, at, &scare));
                scares += strcmp(scare.kind, "grenade") == 0;
            } else if (events[at].kind == FT_EVENT_KIND_DEVICE_CALLED) {
                FtDeviceCalledEvent call = {.size = sizeof call};
                check(ft_event_device_called(ai, at, &call));
                check(ft_ai_set_door(ai, call.device, 1));
                calls += call.device == door;
            }
        }
        for (int at = 0; at < 3; at++) walk(ai, squad[at]);
    }

    uint64_t hash;
    check(ft_ai_state_hash(ai, &hash));
    printf("%d calls, %d scares, %d shots, state %016" PRIx64 "\n", calls, scares, shots, hash);
    FtHandle all[] = {ai, navigation, level, mesh, library, sources};
    for (size_t at = 0; at < sizeof all / sizeof *all; at++) check(ft_destroy(all[at]));
    check(ft_workers_set_count(0));
    return 0;
}
