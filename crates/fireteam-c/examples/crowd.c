// Times a whole tick of 1,000 fighting riflemen: the step, its events, and moving each body. crowd.rs and Crowd.cs do the same.

#include <fireteam.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { AGENTS = 1000, WARM_UP = 600, TIMED = 1200, MOST_EVENTS = 20000 };

static FtActor agents[AGENTS];
static FtVec3 positions[AGENTS];
static FtEvent events[MOST_EVENTS] = {{.size = sizeof(FtEvent)}};

static void check(FtResult result) {
    if (result != FT_RESULT_OK) {
        char message[1024];
        ft_error(message, sizeof message);
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

static double microseconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

int main(void) {
    FtHandle sources, library, mesh, level, navigation, ai;
    check(ft_sources_create(1, &sources));
    check(ft_library_create(sources, &library));
    check(ft_mesh_create(&mesh));
    check(ft_mesh_add_box(mesh, (FtVec3){-5, -1, -5}, (FtVec3){205, 0, 105}, 1));
    for (int at = 0; at < 200; at++) {
        float x = (float)(at % 20 * 10 + 2), z = (float)(at / 20 * 10 + 2);
        check(ft_mesh_add_box(mesh, (FtVec3){x, 0, z}, (FtVec3){x + 1, 2, z + 1}, 1));
    }
    check(ft_level_create(mesh, &level));
    check(ft_navigation_bake(mesh, &(FtBakeDef){.size = sizeof(FtBakeDef)}, &navigation));
    check(ft_ai_create(library, &(FtAiDef){.size = sizeof(FtAiDef), .tick_rate = 64}, &ai));
    check(ft_ai_set_navigation(ai, navigation));
    for (uint32_t at = 0; at < AGENTS; at++) {
        positions[at] = (FtVec3){(float)(at % 40 * 5), 0, (float)(at / 40 * 4)};
        FtActorDef def = {.size = sizeof def, .team = at / 120 % 2, .position = positions[at]};
        check(ft_actor_add(ai, "rifleman", &def, &agents[at]));
    }

    double start = 0;
    int shots = 0;
    for (int tick = 0; tick < WARM_UP + TIMED; tick++) {
        if (tick == WARM_UP) start = microseconds();
        size_t count;
        check(ft_ai_step(ai, level));
        check(ft_ai_events(ai, events, MOST_EVENTS, &count));
        for (size_t at = 0; at < count; at++) {
            if (events[at].kind != FT_EVENT_KIND_FIRED) continue;
            FtFiredEvent shot = {.size = sizeof shot};
            check(ft_event_fired(ai, at, &shot));
            shots += shot.damage > 0;
        }
        for (int at = 0; at < AGENTS; at++) {
            FtIntent intent = {.size = sizeof intent};
            check(ft_agent_intent(ai, agents[at], &intent));
            positions[at].x += intent.velocity.x / 64;
            positions[at].y += intent.velocity.y / 64;
            positions[at].z += intent.velocity.z / 64;
            check(ft_actor_set_position(ai, agents[at], positions[at]));
        }
    }
    double each = (microseconds() - start) / TIMED;
    uint64_t hash;
    check(ft_ai_state_hash(ai, &hash));
    printf("%.0f us, %d shots, state %016" PRIx64 "\n", each, shots, hash);
    return 0;
}
