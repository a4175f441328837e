// fireteam: combat AI for any game. This file is generated from the Rust source.
//
// Results   Every call returns FT_RESULT_OK or why not, and ft_error() has the words. A refused call changes nothing.
// Handles   They are numbers, and never 0. One that is destroyed, made up or of another kind is refused. Any thread may
//           use one, and calls on the same one take turns. Nothing ever calls you back.
// Structs   Zero one, and set `size` to its sizeof. Zero is each field's default. Later versions only add fields.
// Buffers   They are yours. `count` or `length` is set to what is needed, and if that is more than the `capacity`, the
//           result is FT_RESULT_TOO_SMALL and nothing is written. So a call with NULL and 0 asks for the size.
// Text      It is UTF-8 and ends in a zero, which a `length` counts.
// Pointers  NULL is refused unless a comment allows it. Any other must lead to as much as it is said to. None is kept.
// Flags     A flag is a uint32_t, where anything but 0 is yes.

#ifndef FIRETEAM_H
#define FIRETEAM_H

#include <stddef.h>
#include <stdint.h>

// How a call went.
enum FtResult
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It was done.
  FT_RESULT_OK = 0,
  // An argument is NULL, NaN or otherwise of no use.
  FT_RESULT_INVALID = 1,
  // A handle or an actor is gone, or never was.
  FT_RESULT_STALE = 2,
  // The definitions have nothing of that name.
  FT_RESULT_UNKNOWN = 3,
  // A step is waiting for its hits, or none is.
  FT_RESULT_OUT_OF_ORDER = 4,
  // A file's contents are refused.
  FT_RESULT_BAD_FILE = 5,
  // A buffer is too small.
  FT_RESULT_TOO_SMALL = 6,
  // fireteam has a bug. Destroy the handles that the call was given.
  FT_RESULT_PANIC = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtResult FtResult;
#else
typedef int32_t FtResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The events that a game has to act on. ft_event_text() and ft_event_value() have the details that are named here.
enum FtEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Any other, which its `type` tells apart.
  FT_EVENT_KIND_OTHER = 0,
  // A shot left `from` along the unit vector `to`, at `other`. It has `ability` and `projectile`.
  FT_EVENT_KIND_FIRED = 1,
  // Play the `name` of this `kind`. If `token` is not 0, call ft_agent_finish_action() when that is over.
  FT_EVENT_KIND_CUE = 2,
  // Start the `action`, whose arguments are details too, and call ft_agent_finish_action() with the `token`.
  FT_EVENT_KIND_ACTION_STARTED = 3,
  // Stop the action with this `token`.
  FT_EVENT_KIND_ACTION_ABORTED = 4,
  // Find a path from `from` to `to`, and call ft_agent_set_path() with the `token`.
  FT_EVENT_KIND_PATH_REQUESTED = 5,
  // Take it from `from` to `to` by a link of this `kind`, and call ft_agent_finish_link().
  FT_EVENT_KIND_LINK_REACHED = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtEventKind FtEventKind;
#else
typedef uint32_t FtEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a step did. An action or a reaction is in `first`, and a second action that is planned is in `second`.
enum FtStepKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_STEP_KIND_OVER = 0,
  FT_STEP_KIND_ROUND_ENDED = 1,
  FT_STEP_KIND_ACTIVATED = 2,
  FT_STEP_KIND_DECLARED = 3,
  FT_STEP_KIND_REACTION_CHOSEN = 4,
  FT_STEP_KIND_REPLANNED = 5,
  FT_STEP_KIND_ACTED = 6,
  FT_STEP_KIND_REACTED = 7,
  // A human has to answer with a `unit` of the `team`.
  FT_STEP_KIND_WAITING_FOR_UNIT = 8,
  // With `first` and `second`.
  FT_STEP_KIND_WAITING_FOR_PLAN = 9,
  // With `first`.
  FT_STEP_KIND_WAITING_FOR_REACTION = 10,
  // With `second`.
  FT_STEP_KIND_WAITING_FOR_SECOND = 11,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtStepKind FtStepKind;
#else
typedef uint32_t FtStepKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a unit can do, and how it can react: by waiting, shooting or dodging.
enum FtActionKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_ACTION_KIND_WAIT = 0,
  FT_ACTION_KIND_MOVE = 1,
  FT_ACTION_KIND_SHOOT = 2,
  FT_ACTION_KIND_HEAL = 3,
  FT_ACTION_KIND_HIDE = 4,
  FT_ACTION_KIND_HOLD = 5,
  FT_ACTION_KIND_DODGE = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtActionKind FtActionKind;
#else
typedef uint32_t FtActionKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an agent did.
enum FtActKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_ACT_KIND_OTHER = 0,
  FT_ACT_KIND_ABILITY_STARTED = 1,
  FT_ACT_KIND_FIRED = 2,
  FT_ACT_KIND_ABILITY_ENDED = 3,
  FT_ACT_KIND_ABILITY_CANCELLED = 4,
  FT_ACT_KIND_RELOAD_STARTED = 5,
  FT_ACT_KIND_CUE = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtActKind FtActKind;
#else
typedef uint32_t FtActKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How fast, and in what posture, an agent moves.
enum FtGait
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_GAIT_WALK = 0,
  FT_GAIT_RUN = 1,
  FT_GAIT_SPRINT = 2,
  FT_GAIT_CROUCH = 3,
  FT_GAIT_SWIM = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtGait FtGait;
#else
typedef uint32_t FtGait;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How one team regards another.
enum FtRelation
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_RELATION_ENEMY = 0,
  FT_RELATION_NEUTRAL = 1,
  FT_RELATION_FRIEND = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtRelation FtRelation;
#else
typedef uint32_t FtRelation;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// An agent's level of detail.
enum FtLod
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_LOD_FULL = 0,
  FT_LOD_DISTANT = 1,
  FT_LOD_ASLEEP = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtLod FtLod;
#else
typedef uint32_t FtLod;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a link is crossed.
enum FtLinkKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_LINK_KIND_WALK = 0,
  FT_LINK_KIND_JUMP = 1,
  FT_LINK_KIND_DROP = 2,
  FT_LINK_KIND_LADDER = 3,
  FT_LINK_KIND_SWIM = 4,
  FT_LINK_KIND_CROUCH = 5,
  FT_LINK_KIND_SPECIAL = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtLinkKind FtLinkKind;
#else
typedef uint32_t FtLinkKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a shot travels.
enum FtProjectileKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_PROJECTILE_KIND_INSTANT = 0,
  FT_PROJECTILE_KIND_MELEE = 1,
  FT_PROJECTILE_KIND_STRAIGHT = 2,
  FT_PROJECTILE_KIND_BALLISTIC = 3,
  FT_PROJECTILE_KIND_HOMING = 4,
  FT_PROJECTILE_KIND_SPLASH = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtProjectileKind FtProjectileKind;
#else
typedef uint32_t FtProjectileKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a unit stands.
enum FtPosture
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_POSTURE_STANDING = 0,
  FT_POSTURE_HIDING = 1,
  FT_POSTURE_HOLDING = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtPosture FtPosture;
#else
typedef uint32_t FtPosture;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which field of an FtValue counts.
enum FtValueKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It is in `flag`.
  FT_VALUE_KIND_BOOL = 0,
  FT_VALUE_KIND_NUMBER = 1,
  FT_VALUE_KIND_ACTOR = 2,
  // It is unset unless `flag` is set too.
  FT_VALUE_KIND_POSITION = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtValueKind FtValueKind;
#else
typedef uint32_t FtValueKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A handle to any object. No number is used twice.
typedef uint64_t FtHandle;

// A point or a direction, in the game's space.
typedef struct FtVec3 {
  float x;
  float y;
  float z;
} FtVec3;

// How an actor starts.
typedef struct FtActorDef {
  uint32_t size;
  // From 0 to 65535. Different teams start as enemies.
  uint32_t team;
  // The game's own id for it, or 0.
  uint64_t entity;
  // Its feet, or a flyer's middle.
  struct FtVec3 position;
  // The defaults are forward and up.
  struct FtVec3 facing;
  struct FtVec3 up;
  // Give both, or neither for its definition's size.
  float radius;
  float height;
  // Flags: it is a player; its position is its middle.
  uint32_t player;
  uint32_t centred;
  // Leave it 0. It keeps the struct free of padding, which a later field could not be told from.
  uint32_t reserved;
} FtActorDef;

// An actor of one AI. 0 is nobody.
typedef uint64_t FtActor;

// What a key holds, an action's argument, or an event's detail.
typedef struct FtValue {
  uint32_t size;
  // An FtValueKind.
  uint32_t kind;
  FtActor actor;
  uint32_t flag;
  float number;
  struct FtVec3 position;
  // Leave it 0. It keeps the struct free of padding, which a later field could not be told from.
  uint32_t reserved;
} FtValue;

// What an agent wants its body to do.
typedef struct FtIntent {
  uint32_t size;
  // An FtGait.
  uint32_t gait;
  FtActor target;
  struct FtVec3 velocity;
  struct FtVec3 facing;
  // The barrel's direction, and where shots leave from.
  struct FtVec3 aim;
  struct FtVec3 muzzle;
  // The barrel's degrees to the right of its mount, and up.
  float yaw;
  float pitch;
  // A flag: the barrel is on its target.
  uint32_t aligned;
  // Leave it 0. It keeps the struct free of padding, which a later field could not be told from.
  uint32_t reserved;
} FtIntent;

// An unturned character's three directions, each as 1, 2 or 3 for X, Y or Z, and negative for the other way. All zeros is
// metres with Y up and -Z forward. Unity is {1, 2, 3, 1}, and Unreal is {2, 3, 1, 100}.
typedef struct FtSpace {
  int32_t right;
  int32_t up;
  int32_t forward;
  float units_per_metre;
} FtSpace;

// An AI's settings.
typedef struct FtAiDef {
  uint32_t size;
  // Steps a second. The default is 60.
  uint32_t tick_rate;
  // Where all random choices come from.
  uint64_t seed;
  struct FtSpace space;
  // A flag: the game finds paths on foot, and gets FT_EVENT_KIND_PATH_REQUESTED.
  uint32_t game_paths;
  // Leave it 0. It keeps the struct free of padding, which a later field could not be told from.
  uint32_t reserved;
} FtAiDef;

// A ray or a sphere for the game's physics to send along a segment.
typedef struct FtCast {
  uint32_t size;
  // Only what is on one of these stops it.
  uint32_t layers;
  // Entities whose colliders must not stop it, or 0.
  uint64_t asker;
  uint64_t subject;
  struct FtVec3 from;
  struct FtVec3 to;
  // Zero for a ray.
  float radius;
  // Leave it 0. It keeps the struct free of padding, which a later field could not be told from.
  uint32_t reserved;
} FtCast;

// Something that an agent did or noticed.
typedef struct FtEvent {
  uint32_t size;
  // An FtEventKind. Treat one that you do not know as "other".
  uint32_t kind;
  FtActor actor;
  // The game's id for that, or 0.
  uint64_t entity;
  FtActor other;
  uint32_t token;
  struct FtVec3 from;
  struct FtVec3 to;
  // A shot's. One with no speed arrives at once, up to its range.
  float damage;
  float range;
  float speed;
  float gravity;
  float splash;
  float radius;
  // Seconds, and degrees a second.
  float lifetime;
  float turn_rate;
  // Where it is expected to meet its target.
  struct FtVec3 aim_point;
  // An FtProjectileKind.
  uint32_t projectile_kind;
  // Leave it 0. It keeps the struct free of padding, which a later field could not be told from.
  uint32_t reserved;
} FtEvent;

// How to bake. Sizes are in metres.
typedef struct FtBakeDef {
  uint32_t size;
  struct FtSpace space;
  // The body's. The defaults are 0.3 and 1.8.
  float radius;
  float height;
  // A flag: the triangles are the game's own navigation mesh.
  uint32_t navmesh;
  // Unless this is 0, the box between these corners is an airspace with samples this far apart.
  float air_spacing;
  struct FtVec3 air_min;
  struct FtVec3 air_max;
} FtBakeDef;

// An actor as a client should show it.
typedef struct FtReplica {
  uint32_t size;
  uint32_t team;
  FtActor actor;
  uint64_t entity;
  struct FtVec3 position;
  struct FtVec3 facing;
  struct FtVec3 aim;
  struct FtVec3 muzzle;
  // How far its target is, or 0 while it cannot see one.
  float distance;
  // An FtGait.
  uint32_t gait;
  // Flags.
  uint32_t alive;
  uint32_t aiming;
  uint32_t aligned;
  uint32_t returning;
} FtReplica;

// Something for a client to show, once.
typedef struct FtAct {
  uint32_t size;
  // An FtActKind.
  uint32_t kind;
  FtActor actor;
  uint64_t entity;
  // In the server's seconds.
  double time;
  // A shot's.
  struct FtVec3 origin;
  struct FtVec3 direction;
} FtAct;

// A battle's settings.
typedef struct FtBattleDef {
  uint32_t size;
  // The default is 10.
  uint32_t rounds;
  uint64_t seed;
  // The score that ends it sooner.
  uint32_t points;
  // A flag: an enemy may react to any tile of a move.
  uint32_t watch_paths;
} FtBattleDef;

// An action or a reaction. Units are numbered in the order that they were added.
typedef struct FtAction {
  // An FtActionKind.
  uint32_t kind;
  // Whom it shoots or heals.
  uint32_t unit;
  // Where it moves to.
  int16_t x;
  int16_t y;
  // Leave it 0. This struct is held in others, so it cannot grow.
  uint32_t reserved;
} FtAction;

// One step of a battle. One that is waiting has the AI's suggestion filled in, and is what ft_battle_answer() takes.
typedef struct FtStep {
  uint32_t size;
  // An FtStepKind.
  uint32_t kind;
  uint32_t team;
  uint32_t unit;
  struct FtAction first;
  struct FtAction second;
  // What came of an action or a reaction.
  float chance;
  float damage;
  float healing;
} FtStep;

// A unit as it is now.
typedef struct FtUnit {
  uint32_t size;
  uint32_t team;
  int16_t x;
  int16_t y;
  float health;
  // An FtPosture.
  uint32_t posture;
  // A flag: it has been activated in this round.
  uint32_t has_acted;
} FtUnit;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Adds an agent of this definition, or with NULL, an actor that the game drives.
FtResult ft_actor_add(FtHandle ai, const char *definition, const struct FtActorDef *def, FtActor *actor);

// Removes one. Its number is stale at once.
FtResult ft_actor_remove(FtHandle ai, FtActor actor);

// The actor that has this id of the game's, or 0, as after a load.
FtResult ft_actor_of(FtHandle ai, uint64_t entity, FtActor *actor);

// Says where one is.
FtResult ft_actor_set_position(FtHandle ai, FtActor actor, struct FtVec3 position);

// Says which way one faces.
FtResult ft_actor_set_facing(FtHandle ai, FtActor actor, struct FtVec3 direction);

// Changes one's size, as when it crouches.
FtResult ft_actor_set_size(FtHandle ai, FtActor actor, float radius, float height);

// Kills or revives one.
FtResult ft_actor_set_alive(FtHandle ai, FtActor actor, uint32_t alive);

// Moves one to another team.
FtResult ft_actor_set_team(FtHandle ai, FtActor actor, uint32_t team);

// Sets how two teams regard each other, as an FtRelation.
FtResult ft_ai_set_relation(FtHandle ai, uint32_t one, uint32_t other, uint32_t relation);

// Makes a noise, which is heard within the hearing radius times `loudness`. `source` may be 0.
FtResult ft_ai_report_noise(FtHandle ai, struct FtVec3 position, float loudness, FtActor source);

// Raises an event for one's brain, such as `took-hit`, which also tells it where the attacker is. `by` may be 0.
FtResult ft_actor_notify(FtHandle ai, FtActor actor, const char *event, FtActor by, float amount);

// Gives one a tag, or with a flag of 0, takes it back.
FtResult ft_actor_set_tag(FtHandle ai, FtActor actor, const char *tag, uint32_t has);

// Starts an effect, for as long as its definition says.
FtResult ft_actor_apply_effect(FtHandle ai, FtActor actor, const char *effect, float level);

// Ends one.
FtResult ft_actor_remove_effect(FtHandle ai, FtActor actor, const char *effect);

// Applies the next level of an upgrade.
FtResult ft_agent_apply_upgrade(FtHandle ai, FtActor agent, const char *upgrade);

// Stuns an agent for this long.
FtResult ft_agent_stun(FtHandle ai, FtActor agent, float seconds);

// Sets an agent's level of detail, as an FtLod.
FtResult ft_agent_set_lod(FtHandle ai, FtActor agent, uint32_t lod);

// Stops or restarts an actor's clock.
FtResult ft_actor_set_paused(FtHandle ai, FtActor actor, uint32_t paused);

// Has a script take over, or with NULL, hands back to the brain.
FtResult ft_agent_play_script(FtHandle ai, FtActor agent, const char *script);

// Sends an agent somewhere, at an FtGait.
FtResult ft_agent_move_to(FtHandle ai, FtActor agent, struct FtVec3 goal, uint32_t gait);

// Gives an agent the loop that it patrols.
FtResult ft_agent_set_patrol(FtHandle ai, FtActor agent, const struct FtVec3 *points, size_t count);

// Writes one of an agent's keys.
FtResult ft_agent_set_key(FtHandle ai, FtActor agent, const char *key, const struct FtValue *value);

// Reads one.
FtResult ft_agent_key(FtHandle ai, FtActor agent, const char *key, struct FtValue *value);

// How an agent wants to move, and where it is aiming.
FtResult ft_agent_intent(FtHandle ai, FtActor agent, struct FtIntent *intent);

// The label of an agent's outermost state.
FtResult ft_agent_state(FtHandle ai, FtActor agent, char *buffer, size_t capacity, size_t *length);

// What an agent is doing and why, for people to read.
FtResult ft_agent_explain(FtHandle ai, FtActor agent, char *buffer, size_t capacity, size_t *length);

// Gives the result of an action, or says that an awaited cue is over. `was_running`, which may be NULL, says if it still was.
FtResult ft_agent_finish_action(FtHandle ai,
                                FtActor agent,
                                uint32_t token,
                                uint32_t success,
                                uint32_t *was_running);

// Lets the next shot of a `release=game` ability leave, as from an animation's event.
FtResult ft_agent_release_shot(FtHandle ai, FtActor agent);

// Ends the active ability, as an `end=game` one needs.
FtResult ft_agent_end_ability(FtHandle ai, FtActor agent);

// Calls off an agent's move.
FtResult ft_agent_stop(FtHandle ai, FtActor agent);

// Says whether an agent's feet have left the ground.
FtResult ft_agent_set_airborne(FtHandle ai, FtActor agent, uint32_t airborne);

// Gives one's velocity for the next step, in place of the one that its positions imply.
FtResult ft_actor_set_velocity(FtHandle ai, FtActor actor, struct FtVec3 velocity);

// Starts to gather definitions. `presets` is a flag for the built-in ones, such as `turret`.
FtResult ft_sources_create(uint32_t presets, FtHandle *sources);

// Adds the bytes of a KDL file. `name` is what errors call it.
FtResult ft_sources_add(FtHandle sources, const char *name, const uint8_t *kdl, size_t length);

// Compiles them. If that is refused, ft_error() has each fault with its file and line.
FtResult ft_library_create(FtHandle sources, FtHandle *library);

// Makes an AI with no actors.
FtResult ft_ai_create(FtHandle library, const struct FtAiDef *def, FtHandle *ai);

// Runs one tick, with a level from ft_level_create() to answer its casts. With 0, nothing stops any.
FtResult ft_ai_step(FtHandle ai, FtHandle level);

// Runs one tick up to its first batch of casts, and sets `casts` to how many there are. The step is over when that is 0.
FtResult ft_ai_begin_step(FtHandle ai,
                          size_t *casts);

// The batch that the step is waiting on. Set the first one's `size`.
FtResult ft_ai_casts(FtHandle ai, struct FtCast *casts, size_t capacity, size_t *count);

// Takes a byte for each cast, which is 0 if nothing stopped it, and runs on to the next batch.
FtResult ft_ai_continue_step(FtHandle ai, const uint8_t *stopped, size_t count, size_t *casts);

// A hash of all that affects the future, which is the same on any machine and from any language.
FtResult ft_ai_state_hash(FtHandle ai, uint64_t *hash);

// Copies its state in memory, for rollback.
FtResult ft_ai_snapshot(FtHandle ai, FtHandle *snapshot);

// Goes to a snapshot.
FtResult ft_ai_restore(FtHandle ai, FtHandle snapshot);

// The bytes of a save.
FtResult ft_ai_save(FtHandle ai, uint8_t *bytes, size_t capacity, size_t *length);

// Takes a save's state in place of its own. Give it its navigation first, and read its events afterwards.
FtResult ft_ai_load(FtHandle ai, const uint8_t *bytes, size_t length);

// Changes to other definitions. Read its events afterwards.
FtResult ft_ai_reload(FtHandle ai, FtHandle library);

// Starts to record, for `fireteam replay`.
FtResult ft_ai_start_recording(FtHandle ai);

// Stops, and gives the recording.
FtResult ft_ai_stop_recording(FtHandle ai, FtHandle *recording);

// The bytes of a recording's file.
FtResult ft_recording_bytes(FtHandle recording, uint8_t *bytes, size_t capacity, size_t *length);

// Why this thread's last refused call was refused. Unlike other text, it is cut short to fit. Returns the whole length.
size_t ft_error(char *buffer, size_t capacity);

// The last step's events. Set the first one's `size`.
FtResult ft_ai_events(FtHandle ai, struct FtEvent *events, size_t capacity, size_t *count);

// A detail of the event at this place in the list that is text. They are as in the log, so `type` is such as `lost-sight`.
FtResult ft_event_text(FtHandle ai,
                       size_t index,
                       const char *name,
                       char *buffer,
                       size_t capacity,
                       size_t *length);

// One that is not text.
FtResult ft_event_value(FtHandle ai, size_t index, const char *name, struct FtValue *value);

// Destroys any object. Others that were made from it go on working. 0 is ignored.
FtResult ft_destroy(FtHandle handle);

// Makes a mesh with no triangles.
FtResult ft_mesh_create(FtHandle *mesh);

// Adds triangles, each as three indices. A cast meets them if it shares a bit with `layers`.
FtResult ft_mesh_add_triangles(FtHandle mesh,
                               const struct FtVec3 *vertices,
                               size_t vertex_count,
                               const uint32_t *indices,
                               size_t index_count,
                               uint32_t layers);

// Adds a box along the axes.
FtResult ft_mesh_add_box(FtHandle mesh, struct FtVec3 min, struct FtVec3 max, uint32_t layers);

// Makes a level for ft_ai_step(), for a game with no physics to ask.
FtResult ft_level_create(FtHandle mesh, FtHandle *level);

// Works out where a body can walk, and fly.
FtResult ft_navigation_bake(FtHandle mesh, const struct FtBakeDef *def, FtHandle *navigation);

// The bytes of a bake file.
FtResult ft_navigation_save(FtHandle navigation, uint8_t *bytes, size_t capacity, size_t *length);

// Loads a bake file, given the mesh that it was baked from.
FtResult ft_navigation_load(FtHandle mesh, const uint8_t *bytes, size_t length, FtHandle *navigation);

// Adds a link of an FtLinkKind. All but a drop go both ways.
FtResult ft_navigation_add_link(FtHandle navigation, uint32_t kind, struct FtVec3 from, struct FtVec3 to);

// The corners of a path on foot by any link, or with the flag, by air. There are none if there is no way.
FtResult ft_navigation_find_path(FtHandle navigation,
                                 struct FtVec3 from,
                                 struct FtVec3 to,
                                 uint32_t fly,
                                 struct FtVec3 *points,
                                 size_t capacity,
                                 size_t *count);

// Gives an AI a copy of the navigation.
FtResult ft_ai_set_navigation(FtHandle ai, FtHandle navigation);

// Adds a box to the AI's navigation that is to be gone round, and gives its number, which saves keep.
FtResult ft_ai_add_obstacle(FtHandle ai, struct FtVec3 min, struct FtVec3 max, uint32_t *obstacle);

// Removes one.
FtResult ft_ai_remove_obstacle(FtHandle ai, uint32_t obstacle);

// Answers a request for a path with its corners, or with none if there is no way.
FtResult ft_agent_set_path(FtHandle ai, FtActor agent, uint32_t token, const struct FtVec3 *points, size_t count);

// Says that an agent is across its link, or could not be taken across.
FtResult ft_agent_finish_link(FtHandle ai, FtActor agent, uint32_t success);

// Makes a server for an AI.
FtResult ft_server_create(FtHandle ai, FtHandle *server);

// What ft_client_create() takes. Send it once, reliably.
FtResult ft_server_catalogue(FtHandle server, uint8_t *bytes, size_t capacity, size_t *length);

// Takes in the last step. `is_new`, which may be NULL, is a flag that the catalogue has changed.
FtResult ft_server_update(FtHandle server, FtHandle ai, uint32_t *is_new);

// The packet for the client that you know by this number, with these actors, or with the flag, everyone.
FtResult ft_server_packet(FtHandle server,
                          uint64_t client,
                          uint32_t everyone,
                          const FtActor *relevant,
                          size_t count,
                          uint8_t *bytes,
                          size_t capacity,
                          size_t *length);

// Takes a client's acknowledgement.
FtResult ft_server_acknowledge(FtHandle server, uint64_t client, const uint8_t *bytes, size_t length);

// Forgets a client.
FtResult ft_server_remove_client(FtHandle server, uint64_t client);

// Makes a client from a server's catalogue.
FtResult ft_client_create(const uint8_t *catalogue, size_t length, FtHandle *client);

// Takes a packet. One that is stale or damaged is ignored.
FtResult ft_client_receive(FtHandle client, const uint8_t *bytes, size_t length);

// What to send back. It is at most 16 bytes.
FtResult ft_client_acknowledgement(FtHandle client, uint8_t *bytes, size_t capacity, size_t *length);

// Lets this many seconds pass.
FtResult ft_client_advance(FtHandle client, float seconds);

// Everyone that it is shown, as they are now. Set the first one's `size`.
FtResult ft_client_replicas(FtHandle client, struct FtReplica *replicas, size_t capacity, size_t *count);

// Those that came due in the last ft_client_advance(). Set the first one's `size`.
FtResult ft_client_acts(FtHandle client, struct FtAct *acts, size_t capacity, size_t *count);

// Text by a place in those lists: a replica's `definition` or `state`, or an act's `ability`, `projectile`, `kind` or `name`.
FtResult ft_client_text(FtHandle client,
                        size_t index,
                        const char *name,
                        char *buffer,
                        size_t capacity,
                        size_t *length);

// Makes a battle with nobody in it. The map is lines of `.` floor, `#` wall, `+` cover and `*` objective.
FtResult ft_battle_create(FtHandle library, const char *map, const struct FtBattleDef *def, FtHandle *battle);

// Copies a battle, to keep or to try something on.
FtResult ft_battle_clone(FtHandle battle, FtHandle *clone);

// Adds a team with a doctrine such as `teamwork`. With the flag, a human makes its choices.
FtResult ft_battle_add_team(FtHandle battle, uint32_t team, const char *doctrine, uint32_t human);

// Adds a unit such as `soldier`. `unit` may be NULL.
FtResult ft_battle_add_unit(FtHandle battle,
                            const char *definition,
                            uint32_t team,
                            int16_t x,
                            int16_t y,
                            uint32_t *unit);

// Plays one step.
FtResult ft_battle_step(FtHandle battle, struct FtStep *step);

// Answers a step that is waiting.
FtResult ft_battle_answer(FtHandle battle, const struct FtStep *answer);

// All that a unit could do from a tile: its own, or the one that its first action leads to.
FtResult ft_battle_legal_actions(FtHandle battle,
                                 uint32_t unit,
                                 int16_t x,
                                 int16_t y,
                                 struct FtAction *actions,
                                 size_t capacity,
                                 size_t *count);

// Every unit, the dead too. Set the first one's `size`.
FtResult ft_battle_units(FtHandle battle, struct FtUnit *units, size_t capacity, size_t *count);

// A team's points. `leads`, which may be NULL, is a flag for being ahead, and at the end, for having won.
FtResult ft_battle_score(FtHandle battle, uint32_t team, uint32_t *points, uint32_t *leads);

// A hash of all that affects its future.
FtResult ft_battle_state_hash(FtHandle battle, uint64_t *hash);

// The bytes of a save.
FtResult ft_battle_save(FtHandle battle, uint8_t *bytes, size_t capacity, size_t *length);

// Takes a save of a battle on the same map.
FtResult ft_battle_load(FtHandle battle, const uint8_t *bytes, size_t length);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FIRETEAM_H */
