// Each part of the interface in turn, and what it does with bad calls. It prints nothing if all is well.

#include <fireteam.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(claim) ((claim) ? (void)0 : fail(__LINE__))
#define OK(call) EXPECT((call) == FT_RESULT_OK)
#define SIZED(type, ...) (type){.size = sizeof(type), __VA_ARGS__}

static char words[4096];

static void fail(int line) {
    ft_error(words, sizeof words);
    fprintf(stderr, "tour.c:%d is not so. The last error was: %s\n", line, words);
    exit(1);
}

static int says(const char *part) { return ft_error(words, sizeof words) > 0 && strstr(words, part) != NULL; }

static FtResult compile(const char *kdl, FtHandle *library) {
    FtHandle sources;
    OK(ft_sources_create(1, &sources));
    OK(ft_sources_add(sources, "game.kdl", (const uint8_t *)kdl, strlen(kdl)));
    FtResult result = ft_library_create(sources, library);
    OK(ft_destroy(sources));
    return result;
}

// Steps until there is an event of this kind, and returns its place.
static size_t until(FtHandle ai, FtEventKind kind, FtEvent *found) {
    for (int tick = 0; tick < 120; tick++) {
        FtEvent events[32] = {{.size = sizeof(FtEvent)}};
        size_t count;
        OK(ft_ai_step(ai, 0));
        OK(ft_ai_events(ai, events, 32, &count));
        for (size_t at = 0; at < count; at++) {
            *found = events[at];
            if (found->kind == kind) return at;
        }
    }
    fail(__LINE__);
    return 0;
}

static void bad_calls(FtHandle library) {
    FtHandle ai, other;
    FtActor gun;
    size_t count;
    EXPECT(compile("agnet a", &other) == FT_RESULT_BAD_FILE && says("game.kdl:1"));
    EXPECT(ft_ai_create(library, NULL, &ai) == FT_RESULT_INVALID && says("NULL"));
    EXPECT(ft_ai_create(library, &(FtAiDef){0}, &ai) == FT_RESULT_INVALID && says("size"));
    uint32_t oldest = sizeof oldest;
    OK(ft_ai_create(library, (const void *)&oldest, &ai));
    EXPECT(ft_actor_add(ai, "turet", &SIZED(FtActorDef, .team = 1), &gun) == FT_RESULT_UNKNOWN && says("`turret`"));
    OK(ft_actor_add(ai, "turret", &SIZED(FtActorDef, .team = 1), &gun));
    EXPECT(ft_actor_set_position(ai, gun, (FtVec3){NAN, 0, 0}) == FT_RESULT_INVALID && says("position"));
    EXPECT(ft_agent_explain(ai, gun, NULL, 0, &count) == FT_RESULT_TOO_SMALL && count > 20);
    EXPECT(ft_agent_intent(ai, gun, NULL) == FT_RESULT_INVALID);
    EXPECT(ft_ai_continue_step(ai, NULL, 0, &count) == FT_RESULT_OUT_OF_ORDER);
    EXPECT(ft_ai_step(ai, ai) == FT_RESULT_STALE && ft_ai_step(library, 0) == FT_RESULT_STALE);
    OK(ft_agent_set_lod(ai, gun, 2));
    OK(ft_actor_set_paused(ai, gun, 1));
    EXPECT(ft_agent_set_lod(ai, gun, FT_LOD_ASLEEP + 1) == FT_RESULT_INVALID && says("lod"));
    OK(ft_actor_remove(ai, gun));
    EXPECT(ft_agent_stun(ai, gun, 1) == FT_RESULT_STALE);
    OK(ft_destroy(ai));
    EXPECT(ft_ai_step(ai, 0) == FT_RESULT_STALE && ft_destroy(ai) == FT_RESULT_STALE);
}

static void actions_and_saves(FtHandle library) {
    FtHandle ai, copy;
    FtActor host, again;
    FtEvent event;
    FtValue value = SIZED(FtValue, .kind = FT_VALUE_KIND_BOOL);
    OK(ft_ai_create(library, &SIZED(FtAiDef, .seed = 1), &ai));
    OK(ft_ai_create(library, &SIZED(FtAiDef, .seed = 2), &copy));
    OK(ft_actor_add(ai, "host", &SIZED(FtActorDef, .entity = 9), &host));
    OK(ft_event_value(ai, until(ai, FT_EVENT_KIND_ACTION_STARTED, &event), "times", &value));
    EXPECT(value.number == 3 && event.entity == 9);

    size_t length;
    EXPECT(ft_ai_save(ai, NULL, 0, &length) == FT_RESULT_TOO_SMALL);
    uint8_t *save = malloc(length);
    OK(ft_ai_save(ai, save, length, NULL));
    EXPECT(ft_ai_load(copy, save, length - 1) == FT_RESULT_BAD_FILE && says("cut short"));
    OK(ft_ai_load(copy, save, length));
    free(save);

    OK(ft_actor_of(copy, 9, &again));
    OK(ft_agent_finish_action(copy, again, event.token, 1, NULL));
    OK(ft_event_text(copy, until(copy, FT_EVENT_KIND_CUE, &event), "name", words, sizeof words, NULL));
    EXPECT(again == host && strcmp(words, "hello") == 0);
    OK(ft_destroy(ai));
    OK(ft_destroy(copy));
}

// In centimetres with Z up.
static void navigation(FtHandle library) {
    FtSpace space = {2, 3, 1, 100};
    FtHandle mesh, baked, ai;
    FtVec3 from = {-300, 0, 0}, to = {300, 0, 0}, points[16];
    size_t count;
    OK(ft_mesh_create(&mesh));
    OK(ft_mesh_add_box(mesh, (FtVec3){-400, -400, -10}, (FtVec3){400, 400, 0}, 1));
    OK(ft_mesh_add_box(mesh, (FtVec3){-20, -200, 0}, (FtVec3){20, 200, 300}, 1));
    OK(ft_navigation_bake(mesh, &SIZED(FtBakeDef, .space = space), &baked));
    OK(ft_navigation_find_path(baked, from, to, 0, points, 16, &count));
    EXPECT(count > 2 && fabsf(points[1].y) > 200);

    for (uint32_t game_paths = 0; game_paths < 2; game_paths++) {
        FtActor walker;
        FtEvent event;
        FtIntent intent = SIZED(FtIntent, .gait = 0);
        OK(ft_ai_create(library, &SIZED(FtAiDef, .space = space, .game_paths = game_paths), &ai));
        OK(ft_ai_set_navigation(ai, baked));
        OK(ft_actor_add(ai, "walker", &SIZED(FtActorDef, .position = from), &walker));
        OK(ft_agent_set_key(ai, walker, "goal", &SIZED(FtValue, .kind = FT_VALUE_KIND_POSITION, .flag = 1, .position = to)));
        if (game_paths) {
            until(ai, FT_EVENT_KIND_PATH_REQUESTED, &event);
            OK(ft_agent_set_path(ai, walker, event.token, points, count));
        }
        for (int tick = 0; tick < 20; tick++) OK(ft_ai_step(ai, 0));
        OK(ft_agent_intent(ai, walker, &intent));
        EXPECT(intent.velocity.x > 100 && fabsf(intent.velocity.y) > 100);
        OK(ft_destroy(ai));
    }
    OK(ft_destroy(baked));
    OK(ft_destroy(mesh));
}

static void tactics(FtHandle library) {
    FtHandle battle;
    FtStep step = SIZED(FtStep, .kind = FT_STEP_KIND_ACTIVATED);
    uint32_t points, leads, waits = 0;
    OK(ft_battle_create(library, "..*...\n......", &SIZED(FtBattleDef, .rounds = 4), &battle));
    for (uint32_t team = 0; team < 2; team++) {
        OK(ft_battle_add_team(battle, team, "teamwork", team));
        OK(ft_battle_add_unit(battle, team ? "medic" : "marksman", team, (int16_t)(5 * team), 0, NULL));
    }
    while (step.kind != FT_STEP_KIND_OVER) {
        OK(ft_battle_step(battle, &step));
        if (step.kind >= FT_STEP_KIND_WAITING_FOR_UNIT) {
            OK(ft_battle_answer(battle, &step));
            waits++;
        }
    }
    OK(ft_battle_score(battle, 0, &points, &leads));
    EXPECT(waits > 3 && leads);
    OK(ft_destroy(battle));
}

static void replication(FtHandle library) {
    static uint8_t bytes[1 << 14];
    FtHandle ai, server, client;
    FtActor gun, player;
    FtReplica seen = SIZED(FtReplica, .team = 0);
    size_t length, count, shots = 0;
    OK(ft_ai_create(library, &SIZED(FtAiDef, .seed = 1), &ai));
    OK(ft_actor_add(ai, "turret", &SIZED(FtActorDef, .team = 1), &gun));
    OK(ft_actor_add(ai, NULL, &SIZED(FtActorDef, .position = {2, 0, -6}), &player));
    OK(ft_server_create(ai, &server));
    OK(ft_server_catalogue(server, bytes, sizeof bytes, &length));
    OK(ft_client_create(bytes, length, &client));
    for (int tick = 0; tick < 90; tick++) {
        FtAct acts[8] = {{.size = sizeof(FtAct)}};
        OK(ft_ai_step(ai, 0));
        OK(ft_server_update(server, ai, NULL));
        OK(ft_server_packet(server, 1, 0, &gun, 1, bytes, sizeof bytes, &length));
        OK(ft_client_receive(client, bytes, length));
        OK(ft_client_acknowledgement(client, bytes, sizeof bytes, &length));
        OK(ft_server_acknowledge(server, 1, bytes, length));
        OK(ft_client_advance(client, 1.0f / 60));
        OK(ft_client_acts(client, acts, 8, &count));
        for (size_t at = 0; at < count; at++) shots += acts[at].kind == FT_ACT_KIND_FIRED;
    }
    OK(ft_client_replicas(client, &seen, 1, &count));
    OK(ft_client_text(client, 0, "state", words, sizeof words, NULL));
    EXPECT(shots > 0 && seen.actor == gun && seen.aligned && strcmp(words, "combat") == 0);
    OK(ft_destroy(client));
    OK(ft_destroy(server));
    OK(ft_destroy(ai));
}

int main(void) {
    FtHandle library;
    OK(compile("action wave { number times }; agent host { brain { wave times=3; cue speech hello; hold } }", &library));
    bad_calls(library);
    actions_and_saves(library);
    navigation(library);
    tactics(library);
    replication(library);
    OK(ft_destroy(library));
    return 0;
}
