// A turret and a player who walks past a pillar, with the game's own physics. range.rs and Range.cs do the same.

#include <fireteam.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(FtResult result) {
    if (result != FT_RESULT_OK) {
        char message[1024];
        ft_error(message, sizeof message);
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

// Stands in for a ray cast: the pillar hides what is straight ahead.
static uint8_t is_stopped(const FtCast *cast) { return cast->to.x > -1 && cast->to.x < 1; }

int main(void) {
    FtHandle sources, library, ai;
    check(ft_sources_create(1, &sources));
    check(ft_library_create(sources, &library));
    check(ft_ai_create(library, &(FtAiDef){.size = sizeof(FtAiDef), .seed = 7}, &ai));

    FtActor gun, player;
    check(ft_actor_add(ai, "turret", &(FtActorDef){.size = sizeof(FtActorDef), .team = 1, .entity = 1}, &gun));
    check(ft_actor_add(ai, NULL, &(FtActorDef){.size = sizeof(FtActorDef), .entity = 2}, &player));

    int shots = 0;
    for (int tick = 0; tick < 300; tick++) {
        check(ft_actor_set_position(ai, player, (FtVec3){(float)tick / 32 - 4, 0, -8}));

        size_t waiting, count;
        check(ft_ai_begin_step(ai, &waiting));
        while (waiting > 0) {
            FtCast *casts = calloc(waiting, sizeof *casts);
            uint8_t *stopped = malloc(waiting);
            casts->size = sizeof *casts;
            check(ft_ai_casts(ai, casts, waiting, &count));
            for (size_t at = 0; at < count; at++) stopped[at] = is_stopped(&casts[at]);
            check(ft_ai_continue_step(ai, stopped, count, &waiting));
            free(casts);
            free(stopped);
        }

        // The first call asks how many there are. A game would keep its buffers from tick to tick.
        ft_ai_events(ai, NULL, 0, &count);
        FtEvent *events = calloc(count + 1, sizeof *events);
        events->size = sizeof *events;
        check(ft_ai_events(ai, events, count, NULL));
        for (size_t at = 0; at < count; at++) shots += events[at].kind == FT_EVENT_KIND_FIRED;
        free(events);
    }

    uint64_t hash;
    check(ft_ai_state_hash(ai, &hash));
    printf("%d shots, state %016" PRIx64 "\n", shots, hash);
    check(ft_destroy(ai));
    check(ft_destroy(library));
    check(ft_destroy(sources));
    return 0;
}
