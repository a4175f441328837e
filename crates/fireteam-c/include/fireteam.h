// fireteam: combat AI for any game. This file is generated from the table in src/calls.
//
// Results   Every call returns FT_RESULT_OK or why not, and ft_error() has the words. A refused call changes nothing.
// Handles   They are numbers, and never 0. One that is destroyed, made up or of another kind is refused. Any thread may
//           use one. A call that changes an object waits for the others that are using it. Nothing ever calls you back.
// Structs   Zero one, and set `size` to its sizeof. Zero is each field's default. Later versions only add fields. A size
//           that is too small is refused, unless an earlier release's programs give it. In an array that is to be
//           filled, set the first one's.
// Buffers   They are yours. `count` or `length`, which may be NULL, is set to what is needed. If that is more than the
//           `capacity`, the result is FT_RESULT_TOO_SMALL. So a call with NULL and 0 asks for the size.
// Text      It is UTF-8 and ends in a zero, which a `length` counts. Text that you are given a pointer to belongs to the
//           call's first object, and lasts until that is destroyed or, for an AI, until it steps, loads or is restored.
// Pointers  NULL is refused unless a comment allows it. Any other must lead to as much as it is said to. None is kept.
// Units     Points, directions, lengths and speeds are in the game's FtSpace, unless a comment says metres. Times are in
//           seconds, and angles in degrees.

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
  // The bake was cancelled.
  FT_RESULT_CANCELLED = 8,
  // A trace has reached its limit.
  FT_RESULT_FULL = 9,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtResult FtResult;
#else
typedef int32_t FtResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Ways to move beyond walking, as bits. The top sixteen mean what the game says, such as having a key.
enum FtMoves
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_MOVES_NONE = 0,
  // Jumps and vaults.
  FT_MOVES_JUMP = 1,
  FT_MOVES_DROP = 2,
  FT_MOVES_LADDER = 4,
  FT_MOVES_SWIM = 8,
  FT_MOVES_CROUCH = 16,
  FT_MOVES_SPECIAL = 32,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtMoves FtMoves;
#else
typedef uint32_t FtMoves;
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
  // It thinks, steers and aims twice a second.
  FT_LOD_DISTANT = 1,
  // It stands still, senses nothing, and its clock stops.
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
  FT_LINK_KIND_DOOR = 7,
  FT_LINK_KIND_LIFT = 8,
  FT_LINK_KIND_VAULT = 9,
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
  // It hits the first thing along its line, at once.
  FT_PROJECTILE_KIND_INSTANT = 0,
  // A blow: the same, within arm's reach.
  FT_PROJECTILE_KIND_MELEE = 1,
  FT_PROJECTILE_KIND_STRAIGHT = 2,
  // In an arc under gravity.
  FT_PROJECTILE_KIND_BALLISTIC = 3,
  // It steers towards its target.
  FT_PROJECTILE_KIND_HOMING = 4,
  // It flies in a line, and bursts at the aim point if it has hit nothing sooner.
  FT_PROJECTILE_KIND_SPLASH = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtProjectileKind FtProjectileKind;
#else
typedef uint32_t FtProjectileKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How an agent learnt of another actor.
enum FtSense
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_SENSE_SIGHT = 0,
  FT_SENSE_HEARING = 1,
  FT_SENSE_DAMAGE = 2,
  // By a friend, or by ft_agent_reveal().
  FT_SENSE_TOLD = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtSense FtSense;
#else
typedef uint32_t FtSense;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why a move is over.
enum FtMoveResult
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_MOVE_RESULT_ARRIVED = 0,
  FT_MOVE_RESULT_NO_PATH = 1,
  // Its body is not going where it asks.
  FT_MOVE_RESULT_STUCK = 2,
  FT_MOVE_RESULT_TIMED_OUT = 3,
  // The actor that it was going to is dead, removed or forgotten.
  FT_MOVE_RESULT_TARGET_GONE = 4,
  FT_MOVE_RESULT_ABORTED = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtMoveResult FtMoveResult;
#else
typedef uint32_t FtMoveResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a script came out.
enum FtScriptResult
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_SCRIPT_RESULT_FINISHED = 0,
  FT_SCRIPT_RESULT_FAILED = 1,
  // It changed to another script.
  FT_SCRIPT_RESULT_CHANGED = 2,
  FT_SCRIPT_RESULT_ABORTED = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtScriptResult FtScriptResult;
#else
typedef uint32_t FtScriptResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whom a brain raises an event for.
enum FtAudience
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_AUDIENCE_ITSELF = 0,
  FT_AUDIENCE_SQUAD = 1,
  FT_AUDIENCE_EVERYONE = 2,
  FT_AUDIENCE_FRIENDS = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtAudience FtAudience;
#else
typedef uint32_t FtAudience;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How the search for a path came out.
enum FtPathStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_PATH_STATUS_FOUND = 0,
  // The goal cannot be reached, and the path gets as near as it can.
  FT_PATH_STATUS_PARTIAL = 1,
  FT_PATH_STATUS_UNREACHABLE = 2,
  FT_PATH_STATUS_START_OFF_MESH = 3,
  FT_PATH_STATUS_GOAL_OFF_MESH = 4,
  // The path leads to the most promising place so far.
  FT_PATH_STATUS_OUT_OF_BUDGET = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtPathStatus FtPathStatus;
#else
typedef uint32_t FtPathStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a debugging item is about.
enum FtTopic
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_TOPIC_BODY = 0,
  FT_TOPIC_AIM = 1,
  FT_TOPIC_SIGHT = 2,
  FT_TOPIC_CONTACTS = 3,
  FT_TOPIC_MOVING = 4,
  FT_TOPIC_CLAIMS = 5,
  FT_TOPIC_KEYS = 6,
  FT_TOPIC_TAGS = 7,
  FT_TOPIC_WHY = 8,
  FT_TOPIC_DEVICES = 9,
  FT_TOPIC_SHOTS = 10,
  FT_TOPIC_GAME = 11,
  FT_TOPIC_HEARING = 12,
  FT_TOPIC_SEARCH = 13,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtTopic FtTopic;
#else
typedef uint32_t FtTopic;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a battle's unit stands.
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

// What a battle's tile is.
enum FtGround
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_GROUND_FLOOR = 0,
  FT_GROUND_WALL = 1,
  FT_GROUND_COVER = 2,
  FT_GROUND_OBJECTIVE = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtGround FtGround;
#else
typedef uint32_t FtGround;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What happened. Each kind has a struct of its name with the details. Treat one that you do not know as "other".
enum FtEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_EVENT_KIND_OTHER = 0,
  FT_EVENT_KIND_FIRED = 1,
  FT_EVENT_KIND_CUE = 2,
  FT_EVENT_KIND_ACTION_STARTED = 3,
  FT_EVENT_KIND_ACTION_ABORTED = 4,
  FT_EVENT_KIND_PATH_REQUESTED = 5,
  FT_EVENT_KIND_LINK_REACHED = 6,
  FT_EVENT_KIND_ABILITY_STARTED = 7,
  FT_EVENT_KIND_ABILITY_COMMITTED = 8,
  FT_EVENT_KIND_ABILITY_ENDED = 9,
  FT_EVENT_KIND_ABILITY_REFUSED = 10,
  FT_EVENT_KIND_RELOAD_STARTED = 11,
  FT_EVENT_KIND_RELOADED = 12,
  FT_EVENT_KIND_WEAPON_CHANGED = 13,
  FT_EVENT_KIND_EFFECT_EXPIRED = 14,
  FT_EVENT_KIND_SUSPECTED = 15,
  FT_EVENT_KIND_NOTICED = 16,
  FT_EVENT_KIND_SIGHTED = 17,
  FT_EVENT_KIND_LOST_SIGHT = 18,
  FT_EVENT_KIND_FORGOT = 19,
  FT_EVENT_KIND_HEARD = 20,
  FT_EVENT_KIND_STIMULATED = 21,
  FT_EVENT_KIND_MOVE_ENDED = 22,
  FT_EVENT_KIND_DEVICE_CALLED = 23,
  FT_EVENT_KIND_DEVICE_ARRIVED = 24,
  FT_EVENT_KIND_ANSWERED = 25,
  FT_EVENT_KIND_CLAIMED = 26,
  FT_EVENT_KIND_RELEASED = 27,
  FT_EVENT_KIND_TOKEN_TAKEN = 28,
  FT_EVENT_KIND_TOKEN_RETURNED = 29,
  FT_EVENT_KIND_STATE_ENTERED = 30,
  FT_EVENT_KIND_STATE_EXITED = 31,
  FT_EVENT_KIND_TRANSITION = 32,
  FT_EVENT_KIND_RAISED = 33,
  FT_EVENT_KIND_SCRIPT_STARTED = 34,
  FT_EVENT_KIND_SCRIPT_ENDED = 35,
  FT_EVENT_KIND_REQUESTED = 36,
  FT_EVENT_KIND_OVERFLOW = 37,
  FT_EVENT_KIND_EVENTS_DROPPED = 38,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtEventKind FtEventKind;
#else
typedef uint32_t FtEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Something that only one agent, or only a few, can have.
enum FtClaimKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_CLAIM_KIND_OTHER = 0,
  // A place to stand.
  FT_CLAIM_KIND_SPOT = 1,
  // Leave to attack an actor.
  FT_CLAIM_KIND_PERMIT = 2,
  // A place in a lift, or the turn to open a door.
  FT_CLAIM_KIND_DEVICE = 3,
  // A job from its team's board.
  FT_CLAIM_KIND_TICKET = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtClaimKind FtClaimKind;
#else
typedef uint32_t FtClaimKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Something that only the game can do for an agent.
enum FtRequestKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_REQUEST_KIND_OTHER = 0,
  // Put it at the `position`.
  FT_REQUEST_KIND_TELEPORT = 1,
  // Make it jump, and say when it leaves the ground and lands.
  FT_REQUEST_KIND_JUMP = 2,
  // Move it to the team that the game knows by the `name`.
  FT_REQUEST_KIND_TEAM = 3,
  // Add an agent of the definition in `name` to its team and its squad, and reveal any `target` to that.
  FT_REQUEST_KIND_SPAWN = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtRequestKind FtRequestKind;
#else
typedef uint32_t FtRequestKind;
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

// What an agent turns its aim to.
enum FtFocusKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Nothing: the aim stays as it is on its mount.
  FT_FOCUS_KIND_NONE = 0,
  // Its mount's facing.
  FT_FOCUS_KIND_REST = 1,
  // A contact, or its last known position.
  FT_FOCUS_KIND_ACTOR = 2,
  FT_FOCUS_KIND_POINT = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtFocusKind FtFocusKind;
#else
typedef uint32_t FtFocusKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What there is to draw.
enum FtShapeKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  FT_SHAPE_KIND_NONE = 0,
  // A dot at `from`.
  FT_SHAPE_KIND_POINT = 1,
  // From `from` to `to`.
  FT_SHAPE_KIND_LINE = 2,
  // A level circle of the `radius` round `from`.
  FT_SHAPE_KIND_DISC = 3,
  // A box along the axes, between `from` and `to`.
  FT_SHAPE_KIND_BOX = 4,
  // From its apex at `from`, within `half_angle` of the `direction`, out to the `radius`.
  FT_SHAPE_KIND_CONE = 5,
  // A capsule of the `radius`, with its feet at `from` and its top at `to`, that faces in the `direction`.
  FT_SHAPE_KIND_BODY = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FtShapeKind FtShapeKind;
#else
typedef uint32_t FtShapeKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an agent did, as a client is told.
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

// What a battle's unit can do, and how it can react: by waiting, shooting or dodging.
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

// What a battle's step did. An action or a reaction is in `first`, and a second action that is planned is in `second`.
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

// A handle to any object. No number is used twice.
typedef uint64_t FtHandle;

// Anything but 0 is yes.
typedef uint32_t FtFlag;

// One of a definition's `tuning` numbers.
typedef struct FtTuning {
  uint32_t size;
  float value;
  const char *name;
} FtTuning;

// The game's axes and unit of length. The axes are an unturned character's three directions, each as 1, 2 or 3 for X, Y or Z,
// and negative for the other way. Unity is {1, 2, 3, 1}, Godot is {1, 2, -3, 1}, and Unreal is {2, 3, 1, 100}.
typedef struct FtSpace {
  // If all three are 0, then X is right, Y is up, and -Z is forward.
  int32_t right;
  int32_t up;
  int32_t forward;
  // The default is 1.
  float units_per_metre;
} FtSpace;

// An AI's settings.
typedef struct FtAiDef {
  uint32_t size;
  // Steps a second, which is held to at most 1000. The default is 60.
  uint32_t tick_rate;
  // Where all random choices come from.
  uint64_t seed;
  struct FtSpace space;
  // The game finds paths on foot, and gets FT_EVENT_KIND_PATH_REQUESTED.
  FtFlag game_paths;
  // Leave it 0.
  uint32_t reserved;
} FtAiDef;

// A point or a direction, in the game's space.
typedef struct FtVec3 {
  float x;
  float y;
  float z;
} FtVec3;

// A ray or a sphere for the game's physics to send along a segment. All that matters is whether anything stops it.
typedef struct FtCast {
  uint32_t size;
  // Only what is on one of these stops it. All bits are set unless the definition gives `layers`.
  uint32_t layers;
  // The entity id of the agent that asks, or 0. Its colliders must not stop the cast.
  uint64_t asker;
  // The entity id of what it looks at, or 0. Nor must those.
  uint64_t subject;
  // Where it starts.
  struct FtVec3 from;
  // Where it ends.
  struct FtVec3 to;
  // Zero for a ray.
  float radius;
  // Leave it 0.
  uint32_t reserved;
} FtCast;

// The most work that one step may do. What does not fit waits its turn.
typedef struct FtBudget {
  uint32_t size;
  // How many agents may look. By default there is no limit.
  uint32_t looks;
  // How many casts the looks may need. By default there is no limit.
  uint32_t casts;
  // How many agents may think. By default there is no limit.
  uint32_t thinks;
  // How many candidates position queries may make.
  uint32_t candidates;
  // After how many search nodes no more paths are started.
  uint32_t path_nodes;
  // How many tiles are rebuilt after a change.
  uint32_t tiles;
  // How many searchers may look over their squad's picture.
  uint32_t searchers;
  // No tiles are rebuilt, since the game calls ft_navigation_update() itself.
  FtFlag game_rebuilds;
} FtBudget;

// The work of the last step. Each `deferred` is what the budget put off.
typedef struct FtStats {
  uint32_t size;
  uint32_t looks;
  uint32_t looks_deferred;
  uint32_t casts;
  uint32_t thinks;
  uint32_t thinks_deferred;
  uint32_t queries;
  uint32_t queries_deferred;
  uint32_t paths;
  uint32_t paths_deferred;
  uint32_t tiles_deferred;
  // Agents that worked out a velocity.
  uint32_t moves;
  // Agents that turned their aim or worked their weapon.
  uint32_t acts;
  // Times that a full memory dropped a contact or turned one away.
  uint32_t contacts_crowded_out;
} FtStats;

// An entity id in a save, and the one that it has now.
typedef struct FtEntityChange {
  uint64_t saved;
  // With 0, the actor is left with no id.
  uint64_t now;
} FtEntityChange;

// An actor or an agent of one AI. 0 is nobody.
typedef uint64_t FtActor;

// How an actor starts.
typedef struct FtActorDef {
  uint32_t size;
  // From 0 to 65535. Different teams start as enemies.
  uint32_t team;
  // The game's own id for it, or 0. Events and casts carry it.
  uint64_t entity;
  // Its feet, or a flyer's middle.
  struct FtVec3 position;
  // The default is the space's forward.
  struct FtVec3 facing;
  // The default is the space's up.
  struct FtVec3 up;
  // Give this and the height, or neither for its definition's size.
  float radius;
  float height;
  // It is a player.
  FtFlag player;
  // Its position is its middle, as with many engines' capsules.
  FtFlag centred;
  // Leave it 0.
  uint32_t reserved;
} FtActorDef;

// The size of an actor's capsule.
typedef struct FtBodySize {
  uint32_t size;
  float radius;
  float height;
} FtBodySize;

// What a key holds, an action's argument, or an event's detail.
typedef struct FtValue {
  uint32_t size;
  // An FtValueKind.
  // Which of the other fields counts. The rest are zero.
  uint32_t kind;
  // An actor, who may be nobody.
  FtActor actor;
  // A bool, or for a position, whether it is set.
  FtFlag flag;
  // A number, in its definition's units.
  float number;
  // A position.
  struct FtVec3 position;
  // Leave it 0.
  uint32_t reserved;
} FtValue;

// A point, or none.
typedef struct FtMaybeVec3 {
  FtFlag is_set;
  struct FtVec3 point;
} FtMaybeVec3;

// The details of an event for a brain, which its handler can ask for.
typedef struct FtNotice {
  uint32_t size;
  // How much, such as of damage.
  float amount;
  // Who caused it.
  FtActor by;
  // Where it happened.
  struct FtMaybeVec3 at;
  // The push that came with it.
  struct FtMaybeVec3 momentum;
} FtNotice;

// A stimulus that has been posted.
typedef uint64_t FtStimulus;

// An actor that an agent has noticed and not yet forgotten.
typedef struct FtContact {
  uint32_t size;
  // An FtRelation.
  // What it is to the agent.
  uint32_t relation;
  FtActor actor;
  // Whether the last look found it. If not, it is remembered.
  FtFlag visible;
  // An FtSense.
  // The sense that its position comes from.
  uint32_t sense;
  // Its last known position.
  struct FtVec3 position;
  // Its velocity when it was last seen.
  struct FtVec3 velocity;
  // For how long it has been in view, or was the last time.
  float seen_for;
  // How long it is since it was last sensed.
  float age;
} FtContact;

// An upgrade that can be applied now, for a menu.
typedef struct FtUpgrade {
  uint32_t size;
  // In whatever the game counts.
  float cost;
  // The level that applying it would reach, from 1.
  uint32_t level;
  // The highest level.
  uint32_t levels;
  // What ft_agent_apply_upgrade() takes.
  const char *name;
  const char *title;
  const char *description;
} FtUpgrade;

// What an agent wants its body to do.
typedef struct FtIntent {
  uint32_t size;
  // An FtGait.
  // One who crouches should be made shorter.
  uint32_t gait;
  // What its `target` key holds.
  FtActor target;
  // The velocity to move at until the next step. It is level for one on foot: slopes and steps are the game's part.
  struct FtVec3 velocity;
  // The way that its body should face, which need not be the way that it is going.
  struct FtVec3 facing;
  // The barrel's direction.
  struct FtVec3 aim;
  // Where shots leave from.
  struct FtVec3 muzzle;
  // The barrel's angle to the right of its mount.
  float yaw;
  // The barrel's angle up from its mount.
  float pitch;
  // The barrel is on its target.
  FtFlag aligned;
  // For animation: how far to the right of its facing it is going. 90 is a strafe.
  float travel_angle;
  // Where it is going.
  struct FtMaybeVec3 destination;
  // Where it is trying to hit, lead included.
  struct FtMaybeVec3 aim_point;
} FtIntent;

// An order to go somewhere.
typedef struct FtMoveDef {
  uint32_t size;
  // The point to go to, unless there is an actor.
  struct FtVec3 to;
  // A contact or a friend to go up to, wherever that goes.
  FtActor toward;
  // It stops with this much of the path left. The default is 0.1 m from a point, and arm's length from an actor.
  float within;
  // It goes no faster than this. By default only its gait limits that.
  float at_most;
  // It arrives at full speed, ready for the next order.
  FtFlag without_braking;
  // Where there is no way, it goes as near as it can.
  FtFlag or_partial;
  // It heads a moving actor off, in place of following it.
  FtFlag intercept;
  // How much longer the way may be made by passing one of the places that `via` names.
  float via_worth;
} FtMoveDef;

// A door or a lift of a navigation.
typedef uint32_t FtDevice;

// What a position query is about. With neither an actor nor a point, that is the agent's own target.
typedef struct FtQuestionDef {
  uint32_t size;
  // Claims the spot that is found. Once the agent is there, going further than this from it releases the claim.
  float claim;
  // A contact, at its last known position, or a friend.
  FtActor about_actor;
  struct FtMaybeVec3 about_point;
} FtQuestionDef;

// One of the places that a query weighed.
typedef struct FtCandidate {
  uint32_t size;
  struct FtVec3 position;
  // From 0 to 1.
  float score;
  // It was the answer.
  FtFlag is_picked;
  // The friend whose spot is in its way.
  FtActor claimed_by;
  // Why it would not do, or NULL.
  const char *rejection;
} FtCandidate;

// One test that a candidate took.
typedef struct FtCandidateTest {
  uint32_t size;
  // What it measured. A length is in metres.
  float measure;
  // Its score, or -1 if it is a filter.
  float score;
  // Leave it 0.
  uint32_t reserved;
  // Its line of KDL.
  const char *line;
} FtCandidateTest;

// Something that an agent did or noticed. The call of its kind's name, such as ft_event_cue(), gives all its details by its
// place in the list. The fields after `entity` repeat those that most games act on.
typedef struct FtEvent {
  uint32_t size;
  // An FtEventKind.
  uint32_t kind;
  FtActor actor;
  // The game's id for that, or 0.
  uint64_t entity;
  // Whom a shot is meant for.
  FtActor other;
  // That of an action, an awaited cue or a request for a path.
  uint32_t token;
  // A shot's origin, or the start of a path or a link.
  struct FtVec3 from;
  // A shot's direction, or the end of a path or a link.
  struct FtVec3 to;
  // The rest are as in FtFiredEvent.
  float damage;
  float range;
  float speed;
  float gravity;
  float splash;
  float radius;
  float lifetime;
  float turn_rate;
  struct FtVec3 aim_point;
  // An FtProjectileKind.
  uint32_t projectile_kind;
  // Leave it 0.
  uint32_t reserved;
} FtEvent;

// It is time to play something.
typedef struct FtCueEvent {
  uint32_t size;
  // Unless this is 0, the agent is waiting: give it to ft_agent_finish_action() when the cue is over.
  uint32_t awaited;
  // Such as `animation`, `sound` or `bark`.
  const char *kind;
  const char *name;
} FtCueEvent;

// An ability began its wind-up.
typedef struct FtAbilityStartedEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  const char *ability;
} FtAbilityStartedEvent;

// An ability's tell is over. Its aim is fixed, and only a stun or death can stop it now.
typedef struct FtAbilityCommittedEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  const char *ability;
} FtAbilityCommittedEvent;

// An ability is over. Each start gets exactly one of these.
typedef struct FtAbilityEndedEvent {
  uint32_t size;
  // It was cut short.
  FtFlag cancelled;
  const char *ability;
} FtAbilityEndedEvent;

// No ability could start for ft_agent_activate().
typedef struct FtAbilityRefusedEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  // Why not, for people to read.
  const char *reason;
} FtAbilityRefusedEvent;

// An ability's magazine is being changed.
typedef struct FtReloadStartedEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  const char *ability;
} FtReloadStartedEvent;

// An ability's magazine is full again.
typedef struct FtReloadedEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  const char *ability;
} FtReloadedEvent;

// The agent now fights with the abilities that have this tag.
typedef struct FtWeaponChangedEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  const char *tag;
} FtWeaponChangedEvent;

// An effect ran out of time.
typedef struct FtEffectExpiredEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  const char *effect;
} FtEffectExpiredEvent;

// The agent's awareness of someone whom it has yet to notice has risen past a threshold.
typedef struct FtSuspectedEvent {
  uint32_t size;
  // Where the agent takes that one to be.
  struct FtVec3 position;
  FtActor other;
  const char *threshold;
} FtSuspectedEvent;

// The agent now knows of another actor: it is a contact.
typedef struct FtNoticedEvent {
  uint32_t size;
  // An FtSense.
  uint32_t sense;
  FtActor other;
} FtNoticedEvent;

// A contact came into view.
typedef struct FtSightedEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  FtActor other;
} FtSightedEvent;

// A contact left view, and is remembered where it was last seen.
typedef struct FtLostSightEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  FtActor other;
} FtLostSightEvent;

// A contact is one no more. Its id is stale if it was removed.
typedef struct FtForgotEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  FtActor other;
} FtForgotEvent;

// The agent heard a noise.
typedef struct FtHeardEvent {
  uint32_t size;
  struct FtVec3 position;
  // Who made it, if anyone did.
  FtActor source;
  float loudness;
  // Leave it 0.
  uint32_t reserved;
} FtHeardEvent;

// The agent has noticed a stimulus. It does so once for each.
typedef struct FtStimulatedEvent {
  uint32_t size;
  // Where the agent takes it to be.
  struct FtVec3 position;
  FtStimulus stimulus;
  // Who caused it, if anyone did.
  FtActor source;
  const char *kind;
} FtStimulatedEvent;

// A move is over. Each gets exactly one of these.
typedef struct FtMoveEndedEvent {
  uint32_t size;
  // An FtMoveResult.
  uint32_t result;
  // The result in more detail, for people to read.
  const char *reason;
} FtMoveEndedEvent;

// Find a path, and give it to ft_agent_set_path() with the `request` within five seconds.
typedef struct FtPathRequestedEvent {
  uint32_t size;
  uint32_t request;
  struct FtVec3 from;
  struct FtVec3 to;
} FtPathRequestedEvent;

// A link of a navigation.
typedef uint32_t FtLink;

// The agent is at a link, and has stopped. Take its body across, and call ft_agent_finish_link().
typedef struct FtLinkReachedEvent {
  uint32_t size;
  FtLink link;
  // An FtLinkKind.
  uint32_t kind;
  struct FtVec3 from;
  struct FtVec3 to;
  // At the share `t` of the way, the feet are `4 * arc * t * (1 - t)` above the straight line.
  float arc;
} FtLinkReachedEvent;

// Open a door, or send a lift to a stop. It may be asked again each second.
typedef struct FtDeviceCalledEvent {
  uint32_t size;
  FtDevice device;
  // The stop, or the side that the door is called from.
  size_t stop;
} FtDeviceCalledEvent;

// The door that the agent was waiting for has opened, or its lift has come to a stop where it gets on or off.
typedef struct FtDeviceArrivedEvent {
  uint32_t size;
  FtDevice device;
} FtDeviceArrivedEvent;

// The answer to ft_agent_ask().
typedef struct FtAnsweredEvent {
  uint32_t size;
  // From 0 to 1.
  float score;
  // The place that was picked, if any passed.
  struct FtMaybeVec3 spot;
  const char *query;
} FtAnsweredEvent;

// The agent has been granted a token of a pool.
typedef struct FtTokenTakenEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  const char *pool;
} FtTokenTakenEvent;

// The agent holds a token no more.
typedef struct FtTokenReturnedEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  const char *pool;
} FtTokenReturnedEvent;

// A branch that is labelled as a state began.
typedef struct FtStateEnteredEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  const char *state;
} FtStateEnteredEvent;

// A branch that is labelled as a state is over.
typedef struct FtStateExitedEvent {
  uint32_t size;
  // It was cut short from outside.
  FtFlag aborted;
  const char *state;
} FtStateExitedEvent;

// A machine went from one state to another.
typedef struct FtTransitionEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  const char *from;
  const char *to;
  const char *reason;
} FtTransitionEvent;

// A brain raised an event.
typedef struct FtRaisedEvent {
  uint32_t size;
  // An FtAudience.
  uint32_t audience;
  // Whom it is about.
  FtActor who;
  // Where it is about.
  struct FtMaybeVec3 place;
  float amount;
  // Leave it 0.
  uint32_t reserved;
  const char *event;
} FtRaisedEvent;

// A script took over.
typedef struct FtScriptStartedEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  const char *script;
} FtScriptStartedEvent;

// A script is over. Each start gets exactly one of these.
typedef struct FtScriptEndedEvent {
  uint32_t size;
  // An FtScriptResult.
  uint32_t result;
  const char *script;
  // The result in more detail, for people to read.
  const char *reason;
} FtScriptEndedEvent;

// A brain made more jumps in one tick than it may, and goes on in the next.
typedef struct FtOverflowEvent {
  uint32_t size;
  // Leave it 0.
  uint32_t reserved;
  // Those jumps, with their files and lines.
  const char *trail;
} FtOverflowEvent;

// More events came for a brain between two of its thinks than can wait, and it will not be told of the last ones.
typedef struct FtEventsDroppedEvent {
  uint32_t size;
  uint32_t count;
} FtEventsDroppedEvent;

// A shot left the muzzle. The game spawns the projectile, or traces it, and deals the damage.
typedef struct FtFiredEvent {
  uint32_t size;
  // An FtProjectileKind.
  uint32_t projectile_kind;
  // Whom it is meant for, unless it is aimed at a place.
  FtActor target;
  // The muzzle.
  struct FtVec3 origin;
  // A unit vector, with the aim's error in it.
  struct FtVec3 direction;
  // Where it is expected to meet its target.
  struct FtVec3 aim_point;
  // The ability's, effects included.
  float damage;
  // How far an instant shot or a blow reaches.
  float range;
  // Agents hear it by themselves.
  float loudness;
  // Zero if it arrives at once.
  float speed;
  // Its downward acceleration.
  float gravity;
  // How fast it can steer, in degrees a second.
  float turn_rate;
  // How thick it is.
  float radius;
  // How far from where it bursts it does harm.
  float splash;
  // How long it flies before it is gone.
  float lifetime;
  const char *ability;
  // That ability's tag.
  const char *tag;
  const char *projectile;
} FtFiredEvent;

// Start one of the game's own actions, and later call ft_agent_finish_action() with the `token`. The event gives its arguments
// by name.
typedef struct FtActionStartedEvent {
  uint32_t size;
  // Which run of it this is.
  uint32_t token;
  // The name of its `action` definition.
  const char *action;
} FtActionStartedEvent;

// Stop an action that has not been finished.
typedef struct FtActionAbortedEvent {
  uint32_t size;
  uint32_t token;
} FtActionAbortedEvent;

// The agent has been granted a claim. Its kind says which other field counts.
typedef struct FtClaimedEvent {
  uint32_t size;
  // An FtClaimKind.
  uint32_t kind;
  FtActor target;
  struct FtVec3 spot;
  FtDevice device;
} FtClaimedEvent;

// The agent has lost a claim, or given it up. Its kind says which other field counts.
typedef struct FtReleasedEvent {
  uint32_t size;
  // An FtClaimKind.
  uint32_t kind;
  FtActor target;
  struct FtVec3 spot;
  FtDevice device;
} FtReleasedEvent;

// The game should do something for the agent. Its kind says which other fields count.
typedef struct FtRequestedEvent {
  uint32_t size;
  // An FtRequestKind.
  uint32_t kind;
  FtActor target;
  struct FtVec3 position;
  struct FtVec3 facing;
  const char *name;
} FtRequestedEvent;

// How to read a level's file.
typedef struct FtImportDef {
  uint32_t size;
  // Multiplies every coordinate. The default is 1.
  float scale;
  // The file has Z up, and is turned to have Y up.
  FtFlag z_up;
  // The layers to put the triangles on. The default is 1.
  uint32_t layers;
} FtImportDef;

// An upright box.
typedef struct FtVolume {
  struct FtVec3 min;
  struct FtVec3 max;
  // How far it is turned to the right about its middle.
  float turn;
} FtVolume;

// What a cast met.
typedef struct FtHit {
  uint32_t size;
  // Anything stopped it. If not, the rest means nothing.
  FtFlag is_stopped;
  // How far it got: 0 at its start and 1 at its end.
  float fraction;
  struct FtVec3 normal;
} FtHit;

// How to bake.
typedef struct FtBakeDef {
  uint32_t size;
  // It has to be the AI's.
  struct FtSpace space;
  // The body's, in metres. The default is 0.3.
  float radius;
  // The body's, in metres. The default is 1.8.
  float height;
  // The triangles are the game's own navigation mesh, which already keeps a body clear of walls.
  FtFlag navmesh;
  // Unless this is 0, there is an airspace with samples this many metres apart.
  float air_spacing;
  // A corner of that airspace, in the game's space.
  struct FtVec3 air_min;
  // The opposite corner.
  struct FtVec3 air_max;
  // The triangles go clockwise from the front although the space's usually do not, as in Godot.
  FtFlag clockwise;
  // Only triangles on these layers are baked. The default is all.
  uint32_t layers;
  // A tile's side, in voxels, from 16 to 1024.
  uint32_t tile_cells;
  // There is no mesh to walk on, only air.
  FtFlag flight_only;
} FtBakeDef;

// The size of those who walk on one mesh, and what they can climb. All lengths are in metres.
typedef struct FtBodyDef {
  uint32_t size;
  // The default is 0.3.
  float radius;
  // The default is 1.8.
  float height;
  // The height that it fits under when it crouches. The default is two thirds of its own.
  float crouched;
  // The highest ledge that it walks up or down. The default is two ninths of its height.
  float step;
  // The steepest floor that it walks on. The default is 45.
  float slope;
  // The width of a voxel. The default is 0.3 of the radius.
  float cell;
  // The widest gap that it jumps. With this or either of the next two, links are generated.
  float jump_across;
  // The highest ledge or wall that it gets on to or over.
  float jump_up;
  // The deepest drop that it takes.
  float jump_down;
  // How fast it runs, in metres a second, which sets what a jump costs. The default is 3.5.
  float jump_speed;
} FtBodyDef;

// An obstacle of a navigation. Saves keep it.
typedef uint32_t FtObstacle;

// The shape of an obstacle: a box, or an upright cylinder.
typedef struct FtObstacleShape {
  uint32_t size;
  // A box's lowest corner, or the middle of a cylinder's bottom.
  struct FtVec3 min;
  // A box's highest corner.
  struct FtVec3 max;
  // How far a box is turned to the right about its middle.
  float turn;
  // Unless this is 0, it is a cylinder.
  float radius;
  // A cylinder's.
  float height;
} FtObstacleShape;

// An obstacle, with its middle.
typedef struct FtObstacleInfo {
  uint32_t size;
  FtObstacle obstacle;
  struct FtVec3 position;
} FtObstacleInfo;

// A place that links join.
typedef uint32_t FtWaypoint;

// A waypoint, with its place.
typedef struct FtWaypointInfo {
  uint32_t size;
  FtWaypoint waypoint;
  struct FtVec3 position;
} FtWaypointInfo;

// What a link asks of those who take it.
typedef struct FtLinkDef {
  uint32_t size;
  // It leads only from its first waypoint to its second. A drop always does.
  FtFlag one_way;
  // An FtMoves.
  // Moves that it needs as well as its kind's.
  uint32_t needs;
  // With the height, the largest body that fits, in metres. By default any does.
  float radius;
  float height;
  // What each of its metres counts as, from 1 to 1000.
  float cost;
} FtLinkDef;

// A link, with its ends.
typedef struct FtLinkInfo {
  uint32_t size;
  FtLink link;
  // An FtLinkKind.
  uint32_t kind;
  struct FtVec3 from;
  struct FtVec3 to;
  // For a generated one, how far its arc is above the straight line at the middle.
  float arc;
} FtLinkInfo;

// A door. The mesh must not run through the doorway: leave it out, or put an obstacle there.
typedef struct FtDoorDef {
  uint32_t size;
  // A place to stand on one side of it.
  struct FtVec3 one_side;
  // A place to stand on the other.
  struct FtVec3 other_side;
  // Where to stand to call it from that side. With none, it is called from in front of it.
  struct FtMaybeVec3 one_button;
  // The same, for the other side.
  struct FtMaybeVec3 other_button;
} FtDoorDef;

// A lift.
typedef struct FtLiftDef {
  uint32_t size;
  // How far its platform reaches from its middle.
  float radius;
  // How many ride at once. The default is 1.
  uint32_t capacity;
  // What each metre of a ride counts as on a path. The default is 3.
  float cost;
} FtLiftDef;

// One of a lift's stops.
typedef struct FtLiftStop {
  // The middle of the platform's top when it is there.
  struct FtVec3 platform;
  // The place to wait for it, which is clear of the shaft.
  struct FtVec3 landing;
  // Where to stand to call it, if that is somewhere else.
  struct FtMaybeVec3 button;
} FtLiftStop;

// A door or a lift, with its first side or landing.
typedef struct FtDeviceInfo {
  uint32_t size;
  FtDevice device;
  struct FtVec3 position;
} FtDeviceInfo;

// What a traveller can do.
typedef struct FtTravellerDef {
  uint32_t size;
  // An FtMoves.
  // What it can do besides walk.
  uint32_t moves;
  // In the air, it takes the smallest baked radius that is at least this many metres.
  float flight_radius;
  // How far a point may be from where it can stand, in metres beyond its radius. The default is 1.
  float reach;
  // It wants a path that gets as near as it can, where the goal cannot be reached.
  FtFlag or_partial;
  // The most search nodes that one query may make. The default is 200,000.
  uint32_t budget;
} FtTravellerDef;

// How a search came out. ft_pathfinder_points() has the corners.
typedef struct FtPathInfo {
  uint32_t size;
  // An FtPathStatus.
  uint32_t status;
  // The sum of the distances between the corners.
  float length;
  // The length seen from above, with each part counted at its area's or link's cost.
  float cost;
  // How many search nodes it took.
  uint32_t nodes;
  // Which of several goals it leads to.
  uint32_t goal;
} FtPathInfo;

// A corner of a path.
typedef struct FtPathPoint {
  uint32_t size;
  struct FtVec3 position;
  // The leg to the next corner is a link, which the next three fields describe.
  FtFlag is_link;
  FtLink link;
  // An FtLinkKind.
  uint32_t link_kind;
  float arc;
  // An FtMoves.
  // What that leg needs, such as crouching.
  uint32_t needs;
  // Which of the goal's pickups is here, or -1.
  int32_t pickup;
} FtPathPoint;

// A line of a mesh, for drawing.
typedef struct FtMeshEdge {
  uint32_t size;
  // The edges of one polygon have the same number, and come in order.
  uint32_t polygon;
  struct FtVec3 from;
  struct FtVec3 to;
} FtMeshEdge;

// Something to draw. Its kind says which fields count.
typedef struct FtShape {
  // An FtShapeKind.
  uint32_t kind;
  struct FtVec3 from;
  struct FtVec3 to;
  // A unit vector.
  struct FtVec3 direction;
  float radius;
  float half_angle;
} FtShape;

// One thing to show of an actor or of the world. One with several shapes comes once for each. The wording may change.
typedef struct FtItem {
  uint32_t size;
  // An FtTopic.
  uint32_t topic;
  // The tick on which it happened, for something that is past, or 0.
  uint64_t tick;
  // Which thing it is, such as `destination`.
  const char *name;
  // What there is to say of it. This may be empty.
  const char *text;
  struct FtShape shape;
} FtItem;

// The time that one pass of a step took.
typedef struct FtPassTime {
  uint32_t size;
  float seconds;
  const char *name;
} FtPassTime;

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
  FtFlag alive;
  // The barrel is turning to a focus, or following one.
  FtFlag aiming;
  // The barrel is on its focus.
  FtFlag aligned;
  // The barrel is on its way back to rest.
  FtFlag returning;
  // It is empty for an actor that is no agent.
  const char *definition;
  // The label of its outermost state.
  const char *state;
  struct FtVec3 up;
  // Leave it 0.
  uint32_t reserved;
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
  // A shot's, without its scatter.
  struct FtVec3 direction;
  const char *ability;
  // A shot's projectile, or a cue's name.
  const char *name;
  // A cue's kind.
  const char *cue_kind;
} FtAct;

// A battle's settings.
typedef struct FtBattleDef {
  uint32_t size;
  // The default is 10.
  uint32_t rounds;
  uint64_t seed;
  // The score that ends it sooner.
  uint32_t points;
  // An enemy may react to any tile of a move.
  FtFlag watch_paths;
} FtBattleDef;

// A unit as it is now.
typedef struct FtUnit {
  uint32_t size;
  uint32_t team;
  int16_t x;
  int16_t y;
  float health;
  // An FtPosture.
  uint32_t posture;
  // It has been activated in this round.
  FtFlag has_acted;
  const char *definition;
  float full_health;
  // Leave it 0.
  uint32_t reserved;
} FtUnit;

// A column and a row of a battle's map, from 0.
typedef struct FtTile {
  int16_t x;
  int16_t y;
} FtTile;

// One ticket on a team's board.
typedef struct FtTicket {
  uint32_t size;
  uint32_t team;
  const char *kind;
  // The unit that it is for, or -1.
  int32_t unit;
  // The objective that it is for, or -1.
  int32_t objective;
  // A higher one is taken first.
  uint32_t priority;
  // How many may hold it.
  uint32_t cap;
  // How many do.
  uint32_t holders;
  // Leave it 0.
  uint32_t reserved;
} FtTicket;

// An action or a reaction. Units are numbered in the order that they were added.
typedef struct FtAction {
  // An FtActionKind.
  uint32_t kind;
  // Whom it shoots or heals.
  uint32_t unit;
  // Where it moves to.
  int16_t x;
  int16_t y;
  // Leave it 0.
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
  // It killed its target.
  FtFlag is_kill;
} FtStep;

// What a tile is worth to a unit.
typedef struct FtHeat {
  uint32_t size;
  struct FtTile tile;
  // The move there, or for the unit's own tile, the best that it can do on it.
  struct FtAction action;
  float score;
} FtHeat;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last refused call was refused. Unlike other text, it is cut short to fit. Returns the whole length.
size_t ft_error(char *buffer, size_t capacity);

// Destroys any object. Others that were made from it go on working. 0 is ignored.
FtResult ft_destroy(FtHandle handle);

// Starts to gather definitions, with or without the built-in ones, such as `turret` and `guard`.
FtResult ft_sources_create(FtFlag presets, FtHandle *sources);

// Adds the bytes of a KDL file. `name` is what errors call it.
FtResult ft_sources_add(FtHandle sources, const char *name, const uint8_t *kdl, size_t kdl_length);

// Compiles them. If that is refused, the error has each fault with its file and line.
FtResult ft_library_create(FtHandle sources, FtHandle *library);

// The names of its agents.
FtResult ft_library_agents(FtHandle library, const char **agents, size_t capacity, size_t *count);

// The `tuning` numbers of one kind of agent.
FtResult ft_library_tuning(FtHandle library,
                           const char *definition,
                           struct FtTuning *numbers,
                           size_t capacity,
                           size_t *count);

// The states that one kind of agent can enter. It is slow, so it is for loading.
FtResult ft_library_state_labels(FtHandle library,
                                 const char *definition,
                                 const char **labels,
                                 size_t capacity,
                                 size_t *count);

// The agents that one kind of agent can ask the game to spawn. It is slow, so it is for loading.
FtResult ft_library_spawned_by(FtHandle library,
                               const char *definition,
                               const char **definitions,
                               size_t capacity,
                               size_t *count);

// Spreads steps over this many threads, and bakes over as many others, for the whole process. That changes no result. With 0 or
// 1, which is the default, all work is done on the caller's thread. The old threads have ended when this returns: pass 0 before
// unloading the library.
FtResult ft_workers_set_count(uint32_t count);

// Makes an AI with no actors.
FtResult ft_ai_create(FtHandle library, const struct FtAiDef *def, FtHandle *ai);

// Its definitions.
FtResult ft_ai_library(FtHandle ai, FtHandle *library);

// How many steps make a second.
FtResult ft_ai_tick_rate(FtHandle ai, uint32_t *result);

// Where its random choices come from. After a load, that is the save's seed.
FtResult ft_ai_seed(FtHandle ai, uint64_t *result);

// How many steps it has begun.
FtResult ft_ai_tick(FtHandle ai, uint64_t *result);

// Runs one tick, with a level to answer its casts. With none, nothing stops any. If a step is already waiting for its hits, this
// finishes that one.
// `level` may be 0.
FtResult ft_ai_step(FtHandle ai,
                    FtHandle level);

// Runs one tick up to its first batch of casts, and gives how many there are. The step is over when that is 0.
FtResult ft_ai_begin_step(FtHandle ai, size_t *result);

// The batch that the step is waiting on.
FtResult ft_ai_casts(FtHandle ai, struct FtCast *casts, size_t capacity, size_t *count);

// Takes a byte for each cast, which is 0 if nothing stopped it. Runs on to the next batch, and gives how many casts that has.
FtResult ft_ai_continue_step(FtHandle ai,
                             const uint8_t *stopped,
                             size_t stopped_length,
                             size_t *result);

// Changes the budget from the next step on.
FtResult ft_ai_set_budget(FtHandle ai, const struct FtBudget *budget);

// How much work the last step did.
FtResult ft_ai_stats(FtHandle ai, struct FtStats *stats);

// Makes a pacer for this many ticks a second.
FtResult ft_pacer_create(uint32_t tick_rate, FtHandle *pacer);

// How many steps are due after a frame of this many seconds. No frame counts for more than a quarter of a second.
FtResult ft_pacer_ticks(FtHandle pacer, float seconds, uint32_t *result);

// How far it is from the last tick to the next, from 0 to 1, for blending what is drawn.
FtResult ft_pacer_blend(FtHandle pacer, float *result);

// A hash of all that affects the future, which is the same on any machine and from any language.
FtResult ft_ai_state_hash(FtHandle ai, uint64_t *result);

// Copies its state in memory, for rollback.
FtResult ft_ai_snapshot(FtHandle ai, FtHandle *snapshot);

// Goes back, or forward, to a snapshot.
FtResult ft_ai_restore(FtHandle ai, FtHandle snapshot);

// The bytes of a save. It has the changes to the navigation, but not the bake or the definitions.
FtResult ft_ai_save(FtHandle ai, uint8_t *bytes, size_t capacity, size_t *length);

// Takes a save's state in place of its own. Give it its navigation first, and read its events afterwards.
FtResult ft_ai_load(FtHandle ai, const uint8_t *bytes, size_t bytes_length);

// Loads a save for a game whose entity ids have changed. Those that are not listed stay as they were.
FtResult ft_ai_load_mapped(FtHandle ai,
                           const uint8_t *bytes,
                           size_t bytes_length,
                           const struct FtEntityChange *changes,
                           size_t changes_count);

// Changes to other definitions. Read its events afterwards.
FtResult ft_ai_reload(FtHandle ai, FtHandle library);

// The agents whose brains the last load or reload has restarted.
FtResult ft_ai_restarted(FtHandle ai, FtActor *agents, size_t capacity, size_t *count);

// The agents whose definitions the last load did not find, and who are now plain actors.
FtResult ft_ai_orphaned(FtHandle ai, FtActor *actors, size_t capacity, size_t *count);

// One agent or actor as the bytes of a file. It stays here too, until it is removed.
FtResult ft_agent_export(FtHandle ai, FtActor agent, uint8_t *bytes, size_t capacity, size_t *length);

// Adds an exported agent as it was. Its brain starts from the top.
FtResult ft_agent_import(FtHandle ai, const uint8_t *bytes, size_t bytes_length, FtActor *actor);

// Adds an exported agent to another level, with the team, the entity id and the pose of `start`. It forgets all places.
FtResult ft_agent_import_at(FtHandle ai,
                            const uint8_t *bytes,
                            size_t bytes_length,
                            const struct FtActorDef *start,
                            FtActor *actor);

// Adds an agent of this definition, or with none, an actor that the game drives.
// `definition` may be NULL.
FtResult ft_actor_add(FtHandle ai, const char *definition, const struct FtActorDef *def, FtActor *actor);

// Makes an actor as it would be if it had just been added, as when it comes out of a pool. It keeps its id and its definition.
FtResult ft_actor_reset(FtHandle ai,
                        FtActor actor,
                        const struct FtActorDef *def);

// Removes an actor. Its id is stale at once.
FtResult ft_actor_remove(FtHandle ai, FtActor actor);

// Every actor and agent, the dead too.
FtResult ft_ai_actors(FtHandle ai, FtActor *actors, size_t capacity, size_t *count);

// Whether an actor's id is good.
FtResult ft_ai_contains(FtHandle ai, FtActor actor, FtFlag *result);

// The actor that has this entity id of the game's, if any has.
FtResult ft_actor_of(FtHandle ai, uint64_t entity, FtActor *actor);

// The game's id for an actor, or 0.
FtResult ft_actor_entity(FtHandle ai, FtActor actor, uint64_t *result);

// The name of an agent's definition. Other actors have none.
// The text is empty if there is none.
FtResult ft_actor_definition(FtHandle ai, FtActor actor, char *buffer, size_t capacity, size_t *length);

// Says where an actor is. Its velocity, which others lead their shots by, is worked out from this.
FtResult ft_actor_set_position(FtHandle ai, FtActor actor, struct FtVec3 position);

// Says that an actor has been put somewhere, and has not moved there.
FtResult ft_actor_teleport(FtHandle ai, FtActor actor, struct FtVec3 position);

// Where the game last said that an actor is.
FtResult ft_actor_position(FtHandle ai, FtActor actor, struct FtVec3 *result);

// Where an actor's feet are.
FtResult ft_actor_feet(FtHandle ai, FtActor actor, struct FtVec3 *result);

// Gives an actor's velocity for the next step, in place of the one that its positions imply.
FtResult ft_actor_set_velocity(FtHandle ai, FtActor actor, struct FtVec3 velocity);

// Says which way an actor faces. An agent is taken to turn as its intent asks, unless this says otherwise.
FtResult ft_actor_set_facing(FtHandle ai, FtActor actor, struct FtVec3 direction);

// Says which way is up for an actor, or for its mount.
FtResult ft_actor_set_up(FtHandle ai, FtActor actor, struct FtVec3 direction);

// Changes an actor's size for a while, as when it crouches.
FtResult ft_actor_set_size(FtHandle ai, FtActor actor, float radius, float height);

// Changes the size that an actor has when it stands, as when it grows.
FtResult ft_actor_resize(FtHandle ai, FtActor actor, float radius, float height);

// An actor's size now.
FtResult ft_actor_size(FtHandle ai, FtActor actor, struct FtBodySize *body_size);

// Says whether an actor is a player.
FtResult ft_actor_set_player(FtHandle ai, FtActor actor, FtFlag player);

// Whether an actor is a player.
FtResult ft_actor_is_player(FtHandle ai, FtActor actor, FtFlag *result);

// Kills or revives an actor. A dead one is forgotten by all.
FtResult ft_actor_set_alive(FtHandle ai, FtActor actor, FtFlag alive);

// Whether an actor is alive.
FtResult ft_actor_is_alive(FtHandle ai, FtActor actor, FtFlag *result);

// Moves an actor to another team.
FtResult ft_actor_set_team(FtHandle ai, FtActor actor, uint32_t team);

// An actor's team.
FtResult ft_actor_team(FtHandle ai, FtActor actor, uint32_t *result);

// Sets how two teams regard each other.
// `relation` is an FtRelation.
FtResult ft_ai_set_relation(FtHandle ai, uint32_t one, uint32_t other, uint32_t relation);

// How two teams regard each other.
// `result` is an FtRelation.
FtResult ft_ai_relation(FtHandle ai, uint32_t one, uint32_t other, uint32_t *result);

// Stuns an agent for this long, in place of any earlier stun. 0 ends one.
FtResult ft_agent_stun(FtHandle ai, FtActor agent, float seconds);

// Stops or restarts an actor's clock.
FtResult ft_actor_set_paused(FtHandle ai, FtActor actor, FtFlag paused);

// Sets an agent's level of detail.
// `lod` is an FtLod.
FtResult ft_agent_set_lod(FtHandle ai, FtActor agent, uint32_t lod);

// An agent's level of detail.
// `result` is an FtLod.
FtResult ft_agent_lod(FtHandle ai, FtActor agent, uint32_t *result);

// Writes one of an agent's keys.
FtResult ft_agent_set_key(FtHandle ai, FtActor agent, const char *key, const struct FtValue *value);

// What one of an agent's keys holds.
FtResult ft_agent_key(FtHandle ai, FtActor agent, const char *key, struct FtValue *value);

// What an agent's `target` key holds.
FtResult ft_agent_target(FtHandle ai, FtActor agent, FtActor *actor);

// The label of an agent's outermost state.
// The text is empty if there is none.
FtResult ft_agent_state(FtHandle ai, FtActor agent, char *buffer, size_t capacity, size_t *length);

// The labels of all the states that an agent is in, outermost first.
FtResult ft_agent_states(FtHandle ai, FtActor agent, const char **labels, size_t capacity, size_t *count);

// Raises an event for an actor's brain. A `took-hit` also tells it where the attacker is.
// `by` may be 0.
FtResult ft_actor_notify(FtHandle ai, FtActor actor, const char *event, FtActor by, float amount);

// Raises an event for an actor's brain, with all its details. `kind` is a tag such as `Damage.Fire`.
// `kind` may be NULL.
FtResult ft_actor_notify_with(FtHandle ai,
                              FtActor actor,
                              const char *event,
                              const struct FtNotice *notice,
                              const char *kind);

// Raises an event for every agent, or for those with the `tag`.
// `kind` may be NULL. `tag` may be NULL.
FtResult ft_ai_notify_all(FtHandle ai,
                          const char *event,
                          const struct FtNotice *notice,
                          const char *kind,
                          const char *tag);

// Switches one event off for an agent, or on again.
FtResult ft_agent_set_muted(FtHandle ai, FtActor agent, const char *event, FtFlag muted);

// Has a script take over, or with none, hands back to the brain.
// `script` may be NULL.
FtResult ft_agent_play_script(FtHandle ai, FtActor agent, const char *script);

// Plays a script that is made in play. `steps` is the KDL that would be between its braces, in metres with Y up.
FtResult ft_agent_play_steps(FtHandle ai, FtActor agent, const char *name, const char *steps);

// The name of the script that an agent is playing.
// The text is empty if there is none.
FtResult ft_agent_script(FtHandle ai, FtActor agent, char *buffer, size_t capacity, size_t *length);

// Makes one of the library's trees an agent's brain, or with none, its definition's again.
// `tree` may be NULL.
FtResult ft_agent_set_brain(FtHandle ai, FtActor agent, const char *tree);

// Detaches an agent's brain, as while a player drives it, or attaches it again.
FtResult ft_agent_set_detached(FtHandle ai, FtActor agent, FtFlag detached);

// Gives the result of an action, or says that an awaited cue is over. Gives whether it was still running.
// `result` may be NULL.
FtResult ft_agent_finish_action(FtHandle ai, FtActor agent, uint32_t token, FtFlag success, FtFlag *result);

// Whether an action is still waiting for its result.
FtResult ft_agent_is_running(FtHandle ai, FtActor agent, uint32_t token, FtFlag *result);

// Makes a noise, which is heard within the hearing radius times `loudness`, unless solids are in the way.
// `source` may be 0.
FtResult ft_ai_report_noise(FtHandle ai, struct FtVec3 position, float loudness, FtActor source);

// Says that `attacker` has hurt `victim`, who then learns where the attacker is.
FtResult ft_ai_report_damage(FtHandle ai, FtActor victim, FtActor attacker);

// Says that a shot which was no agent's has gone along a line. Those whom it came near get a `near-miss`.
// `shooter` may be 0.
FtResult ft_ai_report_shot(FtHandle ai, struct FtVec3 from, struct FtVec3 to, FtActor shooter);

// Posts a stimulus of a kind that the library declares, such as `body` or `grenade`. `cause` is whoever it is owed to.
// `cause` may be 0.
FtResult ft_ai_post_stimulus(FtHandle ai,
                             const char *kind,
                             struct FtVec3 position,
                             FtActor cause,
                             FtStimulus *stimulus);

// Moves a stimulus, as when a grenade rolls. Gives whether it was still there.
// `result` may be NULL.
FtResult ft_ai_move_stimulus(FtHandle ai, FtStimulus stimulus, struct FtVec3 position, FtFlag *result);

// Ends a stimulus before its life is over. Gives whether it was still there.
// `result` may be NULL.
FtResult ft_ai_end_stimulus(FtHandle ai, FtStimulus stimulus, FtFlag *result);

// Adds or changes smoke or foliage in a box. `clarity` is the share of sight that each metre lets through.
FtResult ft_ai_set_box_haze(FtHandle ai, const char *name, struct FtVec3 min, struct FtVec3 max, float clarity);

// Adds or changes smoke or foliage in a ball. `clarity` is the share of sight that each metre lets through.
FtResult ft_ai_set_sphere_haze(FtHandle ai, const char *name, struct FtVec3 centre, float radius, float clarity);

// Removes the haze of this name.
FtResult ft_ai_remove_haze(FtHandle ai, const char *name);

// Says how well an actor shows, from 0 to 10, for the light that it is in or its camouflage. Full light is 1.
FtResult ft_actor_set_visibility(FtHandle ai, FtActor actor, float visibility);

// How well an actor shows.
FtResult ft_actor_visibility(FtHandle ai, FtActor actor, float *result);

// How hard pressed a player is, from 0 to 1.
FtResult ft_actor_stress(FtHandle ai, FtActor player, float *result);

// Tells an agent where another actor is, whatever its senses.
FtResult ft_agent_reveal(FtHandle ai, FtActor agent, FtActor other);

// How near an agent is to noticing another actor, from 0 to 1, as for a stealth game's meter.
FtResult ft_agent_awareness(FtHandle ai, FtActor agent, FtActor other, float *result);

// Everyone that an agent has noticed and not forgotten, oldest first.
FtResult ft_agent_contacts(FtHandle ai, FtActor agent, struct FtContact *contacts, size_t capacity, size_t *count);

// Gives an actor a tag, or takes it back. Tags are counted, so each that is given has to be taken back.
FtResult ft_actor_set_tag(FtHandle ai, FtActor actor, const char *tag, FtFlag has);

// Whether an actor has this tag, or one under it.
FtResult ft_actor_has_tag(FtHandle ai, FtActor actor, const char *tag, FtFlag *result);

// A tuning number such as `range` or a setting such as `sight.radius`, effects included, in its definition's units.
FtResult ft_agent_number(FtHandle ai, FtActor agent, const char *name, float *result);

// Gives one agent its own value for a number, in its definition's units. Effects work on top of that.
FtResult ft_agent_set_number(FtHandle ai, FtActor agent, const char *name, float value);

// Goes back to its definition's value for a number.
FtResult ft_agent_reset_number(FtHandle ai, FtActor agent, const char *name);

// Starts an effect, for as long as its definition says.
FtResult ft_actor_apply_effect(FtHandle ai, FtActor actor, const char *effect, float level);

// Starts an effect for this long. With infinity it lasts until it is removed.
FtResult ft_actor_apply_effect_for(FtHandle ai, FtActor actor, const char *effect, float level, float seconds);

// Ends an effect.
FtResult ft_actor_remove_effect(FtHandle ai, FtActor actor, const char *effect);

// Gives every agent but allies an effect such as `easy` or `hard`, in place of the last one. Later agents get it too.
// `effect` may be NULL.
FtResult ft_ai_set_difficulty(FtHandle ai, const char *effect);

// The upgrades that an agent could be given now.
FtResult ft_agent_upgrades(FtHandle ai, FtActor agent, struct FtUpgrade *upgrades, size_t capacity, size_t *count);

// Applies the next level of an upgrade.
FtResult ft_agent_apply_upgrade(FtHandle ai, FtActor agent, const char *upgrade);

// Makes one of an agent's abilities fire this projectile, or with none, its own again.
// `projectile` may be NULL.
FtResult ft_agent_set_projectile(FtHandle ai, FtActor agent, const char *ability, const char *projectile);

// The shots left in an ability's magazine, or -1 if it has no limit.
FtResult ft_agent_rounds(FtHandle ai, FtActor agent, const char *ability, int32_t *result);

// Turns an agent's aim to something, until this is called again or a node takes the aim. The `focus` says whether `actor` or
// `point` counts.
// `focus` is an FtFocusKind.
FtResult ft_agent_aim_at(FtHandle ai,
                         FtActor agent,
                         uint32_t focus,
                         FtActor actor,
                         struct FtVec3 point);

// Starts the first ability with this tag as soon as it is ready. Gives false if the agent is stunned, dead or busy.
// `result` may be NULL.
FtResult ft_agent_activate(FtHandle ai, FtActor agent, const char *tag, FtFlag *result);

// Lets the next shot of a `release=game` ability leave, as from an animation's event.
FtResult ft_agent_release_shot(FtHandle ai, FtActor agent);

// Ends the active ability, as an `end=game` one needs.
FtResult ft_agent_end_ability(FtHandle ai, FtActor agent);

// How an agent wants to move, and where it is aiming.
FtResult ft_agent_intent(FtHandle ai, FtActor agent, struct FtIntent *intent);

// Just the velocity of an agent's intent. It is much quicker, for bodies that nobody is drawing.
FtResult ft_agent_velocity(FtHandle ai, FtActor agent, struct FtVec3 *result);

// Sends an agent to a point, in place of any other move. FT_EVENT_KIND_MOVE_ENDED follows.
// `gait` is an FtGait.
FtResult ft_agent_move_to(FtHandle ai, FtActor agent, struct FtVec3 goal, uint32_t gait);

// Gives an agent any order to move. `via` names a set of places to pass. Gives false if the agent is stunned or dead.
// `gait` is an FtGait. `via` may be NULL. `result` may be NULL.
FtResult ft_agent_move(FtHandle ai,
                       FtActor agent,
                       uint32_t gait,
                       const struct FtMoveDef *def,
                       const char *via,
                       FtFlag *result);

// Calls off an agent's move.
FtResult ft_agent_stop(FtHandle ai, FtActor agent);

// Gives an agent the loop that it patrols.
FtResult ft_agent_set_patrol(FtHandle ai, FtActor agent, const struct FtVec3 *points, size_t points_count);

// The line of an agent's patrol, for drawing.
FtResult ft_agent_patrol(FtHandle ai, FtActor agent, struct FtVec3 *points, size_t capacity, size_t *count);

// The corners that an agent has yet to pass, next first.
FtResult ft_agent_path(FtHandle ai, FtActor agent, struct FtVec3 *points, size_t capacity, size_t *count);

// Answers FT_EVENT_KIND_PATH_REQUESTED with the path's corners, or with none if there is no way.
FtResult ft_agent_set_path(FtHandle ai,
                           FtActor agent,
                           uint32_t request,
                           const struct FtVec3 *points,
                           size_t points_count);

// Whether an agent flies. Its position is then its middle.
FtResult ft_agent_flies(FtHandle ai, FtActor agent, FtFlag *result);

// Changes what an agent can do besides walk, as when it finds a key.
// `moves` is an FtMoves.
FtResult ft_agent_set_moves(FtHandle ai, FtActor agent, uint32_t moves);

// Goes back to its definition's moves.
FtResult ft_agent_reset_moves(FtHandle ai, FtActor agent);

// Says that an agent is across its link, or could not be taken across.
FtResult ft_agent_finish_link(FtHandle ai, FtActor agent, FtFlag success);

// Where an agent's link ends, while it is waiting for ft_agent_finish_link(), as it may be after a load.
FtResult ft_agent_link_end(FtHandle ai, FtActor agent, struct FtMaybeVec3 *result);

// Says whether an agent's feet have left the ground.
FtResult ft_agent_set_airborne(FtHandle ai, FtActor agent, FtFlag airborne);

// Lends an agent's body to the game, as for an animation that moves it, or takes it back. Its move waits meanwhile.
FtResult ft_agent_hold_movement(FtHandle ai, FtActor agent, FtFlag held);

// Says that an agent has run into something that the navigation does not know of. Say so on each tick that it touches.
FtResult ft_agent_report_wall(FtHandle ai, FtActor agent, struct FtVec3 normal);

// Says whether a door is open far enough to walk through. Until then it is taken to be shut.
FtResult ft_ai_set_door(FtHandle ai, FtDevice door, FtFlag open);

// Says where the middle of the top of a lift's platform is: at the start, and on each tick that it moves.
FtResult ft_ai_set_lift(FtHandle ai, FtDevice lift, struct FtVec3 platform);

// Adds a floor that can move and turn, with a copy of a navigation that was baked round its own origin.
FtResult ft_ai_add_deck(FtHandle ai, const char *name, FtHandle navigation);

// Says where a deck's origin is, and which ways its forward and its up point, on each tick that it moves.
FtResult ft_ai_set_deck(FtHandle ai, const char *name, struct FtVec3 position, struct FtVec3 facing, struct FtVec3 up);

// Removes a deck. Those who were aboard are on the level again.
FtResult ft_ai_remove_deck(FtHandle ai, const char *name);

// Says which deck an agent stands on, or with none, that it is on the level. Its velocity is then over that deck.
// `deck` may be NULL.
FtResult ft_agent_set_aboard(FtHandle ai, FtActor agent, const char *deck);

// The deck that an agent stands on.
// The text is empty if there is none.
FtResult ft_agent_aboard(FtHandle ai, FtActor agent, char *buffer, size_t capacity, size_t *length);

// Puts an actor in a squad, or in none. A squad lasts for as long as it has a member or a goal.
// `squad` may be NULL.
FtResult ft_actor_set_squad(FtHandle ai, FtActor actor, const char *squad);

// The name of an actor's squad.
// The text is empty if there is none.
FtResult ft_actor_squad(FtHandle ai, FtActor actor, char *buffer, size_t capacity, size_t *length);

// Gives a squad the place that its members read with `locate-goal`, or takes that away.
FtResult ft_ai_set_squad_goal(FtHandle ai, const char *squad, struct FtMaybeVec3 goal);

// Whom a squad is after, if anyone.
FtResult ft_ai_squad_enemy(FtHandle ai, const char *squad, FtActor *actor);

// The role that an agent has in its squad.
// The text is empty if there is none.
FtResult ft_agent_role(FtHandle ai, FtActor agent, char *buffer, size_t capacity, size_t *length);

// The kind of the ticket that an agent holds.
// The text is empty if there is none.
FtResult ft_agent_ticket(FtHandle ai, FtActor agent, char *buffer, size_t capacity, size_t *length);

// The pool of each token that an agent holds.
FtResult ft_agent_tokens(FtHandle ai, FtActor agent, const char **pools, size_t capacity, size_t *count);

// Puts an agent in line to attack a target. At most `most` of its team hold a permit at once, and each gives way after `turn`
// seconds if another is waiting. Gives false if the agent is stunned or dead.
// `result` may be NULL.
FtResult ft_agent_request_permit(FtHandle ai,
                                 FtActor agent,
                                 FtActor target,
                                 uint32_t most,
                                 float turn,
                                 FtFlag *result);

// Whom an agent holds a permit to attack, if anyone.
FtResult ft_agent_permit(FtHandle ai, FtActor agent, FtActor *actor);

// Gives up an agent's permit, and its place in the line.
FtResult ft_agent_release_permit(FtHandle ai, FtActor agent);

// Gives the hand-placed points that the generator `places NAME` offers, in place of any before.
FtResult ft_ai_set_places(FtHandle ai, const char *name, const struct FtVec3 *points, size_t points_count);

// Runs a position query for an agent. FT_EVENT_KIND_ANSWERED follows. Gives false if the agent is stunned or dead.
// `result` may be NULL.
FtResult ft_agent_ask(FtHandle ai, FtActor agent, const char *query, const struct FtQuestionDef *def, FtFlag *result);

// The spot that an agent has claimed.
FtResult ft_agent_spot(FtHandle ai, FtActor agent, struct FtMaybeVec3 *result);

// Gives up an agent's spot.
FtResult ft_agent_release_spot(FtHandle ai, FtActor agent);

// Makes an agent's queries keep every candidate, for ft_agent_candidates(). That costs more casts, and changes no answer.
FtResult ft_agent_keep_candidates(FtHandle ai,
                                  FtActor agent,
                                  FtFlag keep);

// The candidates of an agent's last query, best first and the rejected last.
FtResult ft_agent_candidates(FtHandle ai,
                             FtActor agent,
                             struct FtCandidate *candidates,
                             size_t capacity,
                             size_t *count);

// The tests that the candidate at this place in that list took, in order.
FtResult ft_agent_candidate_tests(FtHandle ai,
                                  FtActor agent,
                                  size_t index,
                                  struct FtCandidateTest *tests,
                                  size_t capacity,
                                  size_t *count);

// The last step's events. An actor's come in the order that they happened.
FtResult ft_ai_events(FtHandle ai, struct FtEvent *events, size_t capacity, size_t *count);

// An action's `text` argument, or a detail of any event as it is in the log, where `type` is such as `lost-sight`.
FtResult ft_event_text(FtHandle ai, size_t index, const char *name, char *buffer, size_t capacity, size_t *length);

// An argument or a detail that is not text.
FtResult ft_event_value(FtHandle ai, size_t index, const char *name, struct FtValue *value);

// Reads an FT_EVENT_KIND_CUE.
FtResult ft_event_cue(FtHandle ai, size_t index, struct FtCueEvent *event);

// Reads an FT_EVENT_KIND_ABILITY_STARTED.
FtResult ft_event_ability_started(FtHandle ai, size_t index, struct FtAbilityStartedEvent *event);

// Reads an FT_EVENT_KIND_ABILITY_COMMITTED.
FtResult ft_event_ability_committed(FtHandle ai, size_t index, struct FtAbilityCommittedEvent *event);

// Reads an FT_EVENT_KIND_ABILITY_ENDED.
FtResult ft_event_ability_ended(FtHandle ai, size_t index, struct FtAbilityEndedEvent *event);

// Reads an FT_EVENT_KIND_ABILITY_REFUSED.
FtResult ft_event_ability_refused(FtHandle ai, size_t index, struct FtAbilityRefusedEvent *event);

// Reads an FT_EVENT_KIND_RELOAD_STARTED.
FtResult ft_event_reload_started(FtHandle ai, size_t index, struct FtReloadStartedEvent *event);

// Reads an FT_EVENT_KIND_RELOADED.
FtResult ft_event_reloaded(FtHandle ai, size_t index, struct FtReloadedEvent *event);

// Reads an FT_EVENT_KIND_WEAPON_CHANGED.
FtResult ft_event_weapon_changed(FtHandle ai, size_t index, struct FtWeaponChangedEvent *event);

// Reads an FT_EVENT_KIND_EFFECT_EXPIRED.
FtResult ft_event_effect_expired(FtHandle ai, size_t index, struct FtEffectExpiredEvent *event);

// Reads an FT_EVENT_KIND_SUSPECTED.
FtResult ft_event_suspected(FtHandle ai, size_t index, struct FtSuspectedEvent *event);

// Reads an FT_EVENT_KIND_NOTICED.
FtResult ft_event_noticed(FtHandle ai, size_t index, struct FtNoticedEvent *event);

// Reads an FT_EVENT_KIND_SIGHTED.
FtResult ft_event_sighted(FtHandle ai, size_t index, struct FtSightedEvent *event);

// Reads an FT_EVENT_KIND_LOST_SIGHT.
FtResult ft_event_lost_sight(FtHandle ai, size_t index, struct FtLostSightEvent *event);

// Reads an FT_EVENT_KIND_FORGOT.
FtResult ft_event_forgot(FtHandle ai, size_t index, struct FtForgotEvent *event);

// Reads an FT_EVENT_KIND_HEARD.
FtResult ft_event_heard(FtHandle ai, size_t index, struct FtHeardEvent *event);

// Reads an FT_EVENT_KIND_STIMULATED.
FtResult ft_event_stimulated(FtHandle ai, size_t index, struct FtStimulatedEvent *event);

// Reads an FT_EVENT_KIND_MOVE_ENDED.
FtResult ft_event_move_ended(FtHandle ai, size_t index, struct FtMoveEndedEvent *event);

// Reads an FT_EVENT_KIND_PATH_REQUESTED.
FtResult ft_event_path_requested(FtHandle ai, size_t index, struct FtPathRequestedEvent *event);

// Reads an FT_EVENT_KIND_LINK_REACHED.
FtResult ft_event_link_reached(FtHandle ai, size_t index, struct FtLinkReachedEvent *event);

// Reads an FT_EVENT_KIND_DEVICE_CALLED.
FtResult ft_event_device_called(FtHandle ai, size_t index, struct FtDeviceCalledEvent *event);

// Reads an FT_EVENT_KIND_DEVICE_ARRIVED.
FtResult ft_event_device_arrived(FtHandle ai, size_t index, struct FtDeviceArrivedEvent *event);

// Reads an FT_EVENT_KIND_ANSWERED.
FtResult ft_event_answered(FtHandle ai, size_t index, struct FtAnsweredEvent *event);

// Reads an FT_EVENT_KIND_TOKEN_TAKEN.
FtResult ft_event_token_taken(FtHandle ai, size_t index, struct FtTokenTakenEvent *event);

// Reads an FT_EVENT_KIND_TOKEN_RETURNED.
FtResult ft_event_token_returned(FtHandle ai, size_t index, struct FtTokenReturnedEvent *event);

// Reads an FT_EVENT_KIND_STATE_ENTERED.
FtResult ft_event_state_entered(FtHandle ai, size_t index, struct FtStateEnteredEvent *event);

// Reads an FT_EVENT_KIND_STATE_EXITED.
FtResult ft_event_state_exited(FtHandle ai, size_t index, struct FtStateExitedEvent *event);

// Reads an FT_EVENT_KIND_TRANSITION.
FtResult ft_event_transition(FtHandle ai, size_t index, struct FtTransitionEvent *event);

// Reads an FT_EVENT_KIND_RAISED.
FtResult ft_event_raised(FtHandle ai, size_t index, struct FtRaisedEvent *event);

// Reads an FT_EVENT_KIND_SCRIPT_STARTED.
FtResult ft_event_script_started(FtHandle ai, size_t index, struct FtScriptStartedEvent *event);

// Reads an FT_EVENT_KIND_SCRIPT_ENDED.
FtResult ft_event_script_ended(FtHandle ai, size_t index, struct FtScriptEndedEvent *event);

// Reads an FT_EVENT_KIND_OVERFLOW.
FtResult ft_event_overflow(FtHandle ai, size_t index, struct FtOverflowEvent *event);

// Reads an FT_EVENT_KIND_EVENTS_DROPPED.
FtResult ft_event_events_dropped(FtHandle ai, size_t index, struct FtEventsDroppedEvent *event);

// Reads an FT_EVENT_KIND_FIRED.
FtResult ft_event_fired(FtHandle ai, size_t index, struct FtFiredEvent *event);

// Reads an FT_EVENT_KIND_ACTION_STARTED. ft_event_value() and ft_event_text() give its arguments.
FtResult ft_event_action_started(FtHandle ai, size_t index, struct FtActionStartedEvent *event);

// Reads an FT_EVENT_KIND_ACTION_ABORTED.
FtResult ft_event_action_aborted(FtHandle ai, size_t index, struct FtActionAbortedEvent *event);

// Reads an FT_EVENT_KIND_CLAIMED.
FtResult ft_event_claimed(FtHandle ai, size_t index, struct FtClaimedEvent *event);

// Reads an FT_EVENT_KIND_RELEASED.
FtResult ft_event_released(FtHandle ai, size_t index, struct FtReleasedEvent *event);

// Reads an FT_EVENT_KIND_REQUESTED.
FtResult ft_event_requested(FtHandle ai, size_t index, struct FtRequestedEvent *event);

// Makes a mesh with no triangles.
FtResult ft_mesh_create(FtHandle *mesh);

// Reads an OBJ, glTF or GLB file.
FtResult ft_mesh_load(const char *path, const struct FtImportDef *def, FtHandle *mesh);

// Reads such a file from memory. `name` is what errors call it.
FtResult ft_mesh_from_bytes(const char *name,
                            const uint8_t *bytes,
                            size_t bytes_length,
                            const struct FtImportDef *def,
                            FtHandle *mesh);

// Adds triangles, each as three indices. A cast meets them if it shares a bit with `layers`, which is usually 1.
FtResult ft_mesh_add_triangles(FtHandle mesh,
                               const struct FtVec3 *vertices,
                               size_t vertices_count,
                               const uint32_t *indices,
                               size_t indices_count,
                               uint32_t layers);

// Adds a convex polygon, as a fan of triangles.
FtResult ft_mesh_add_polygon(FtHandle mesh, const struct FtVec3 *corners, size_t corners_count, uint32_t layers);

// Adds a box along the axes. A cast meets it if it shares a bit with `layers`, which is usually 1.
FtResult ft_mesh_add_box(FtHandle mesh, struct FtVec3 min, struct FtVec3 max, uint32_t layers);

// Adds another mesh's triangles.
FtResult ft_mesh_append(FtHandle mesh, FtHandle other);

// The three corners of each triangle, in the order that they were added.
FtResult ft_mesh_corners(FtHandle mesh, struct FtVec3 *corners, size_t capacity, size_t *count);

// The box round its triangles. It is all zero if there are none.
FtResult ft_mesh_bounds(FtHandle mesh, struct FtVolume *volume);

// Makes a level of a mesh's triangles.
FtResult ft_level_create(FtHandle mesh, FtHandle *level);

// The nearest hit of a ray, or with a radius, of a sphere.
FtResult ft_level_cast(FtHandle level,
                       struct FtVec3 from,
                       struct FtVec3 to,
                       float radius,
                       uint32_t layers,
                       struct FtHit *hit);

// Whether anything is in the way of a ray, or with a radius, of a sphere. That is quicker to find than what is nearest.
FtResult ft_level_blocks(FtHandle level,
                         struct FtVec3 from,
                         struct FtVec3 to,
                         float radius,
                         uint32_t layers,
                         FtFlag *result);

// Adds another level's triangles under a name, in place of any that had it. That copies nothing.
FtResult ft_level_add_chunk(FtHandle level, const char *name, FtHandle chunk);

// Removes a chunk. Gives whether there was one of this name.
// `result` may be NULL.
FtResult ft_level_remove_chunk(FtHandle level, const char *name, FtFlag *result);

// Takes away the triangles that lie wholly inside a box, and adds these.
FtResult ft_level_replace_triangles(FtHandle level, struct FtVec3 min, struct FtVec3 max, FtHandle mesh);

// The triangles that it has now.
FtResult ft_level_to_mesh(FtHandle level, FtHandle *mesh);

// Makes a box of this many cubes along each axis, with none solid.
FtResult ft_voxels_create(uint32_t x, uint32_t y, uint32_t z, FtHandle *voxels);

// Reads a `.3dmap` file from memory. `name` is what errors call it.
FtResult ft_voxels_from_bytes(const char *name, const uint8_t *bytes, size_t bytes_length, FtHandle *voxels);

// Makes the cube with this lowest corner solid.
FtResult ft_voxels_fill(FtHandle voxels, uint32_t x, uint32_t y, uint32_t z);

// Starts from these settings. Bodies that are added take the place of the one that they have.
FtResult ft_bake_settings_create(const struct FtBakeDef *def, FtHandle *bake_settings);

// Adds a body, which gets a mesh of its own. Each agent walks on that of the smallest body that it fits in.
FtResult ft_bake_settings_add_body(FtHandle settings, const char *name, const struct FtBodyDef *def);

// Adds the ground in some boxes as an area, in which each metre counts as `cost`. Only those who can swim cross `water`.
FtResult ft_bake_settings_add_area(FtHandle settings,
                                   const char *name,
                                   float cost,
                                   FtFlag water,
                                   const struct FtVolume *volumes,
                                   size_t volumes_count);

// Adds a box to fly in, with samples `spacing` metres apart. Its front is tilted up by `pitch`, and its right down by `roll`.
FtResult ft_bake_settings_add_airspace(FtHandle settings,
                                       struct FtVolume volume,
                                       float spacing,
                                       float pitch,
                                       float roll);

// Sets how many metres flight paths keep from everything, for each size of flyer. The default is 0.4 alone.
FtResult ft_bake_settings_set_flight_radii(FtHandle settings, const float *radii, size_t radii_count);

// How much of the bake that is using them is done, from 0 to 1.
FtResult ft_bake_settings_progress(FtHandle settings, float *result);

// Cancels the bake that is using them, and any later one.
FtResult ft_bake_settings_cancel(FtHandle settings);

// Works out where a body can walk, and fly.
FtResult ft_navigation_bake(FtHandle mesh, const struct FtBakeDef *def, FtHandle *navigation);

// Works out where each of the settings' bodies can walk, and fly.
FtResult ft_navigation_bake_with(FtHandle mesh, FtHandle settings, FtHandle *navigation);

// Works out where there is room to fly among voxels.
FtResult ft_navigation_bake_voxels(FtHandle voxels, FtHandle settings, FtHandle *navigation);

// Navigation with no mesh, for a level that has only waypoints, or that is all in chunks.
FtResult ft_navigation_without_mesh(FtHandle settings, FtHandle *navigation);

// What came of the bake, with any warnings, for people to read.
FtResult ft_navigation_report(FtHandle navigation, char *buffer, size_t capacity, size_t *length);

// The bytes of a bake file.
FtResult ft_navigation_save(FtHandle navigation, uint8_t *bytes, size_t capacity, size_t *length);

// Loads a bake file, given the mesh that it was baked from. That may be the level as an engine has imported it.
FtResult ft_navigation_load(FtHandle mesh, const uint8_t *bytes, size_t bytes_length, FtHandle *navigation);

// Loads a bake file, given the voxels that it was baked from.
FtResult ft_navigation_load_voxels(FtHandle voxels, const uint8_t *bytes, size_t bytes_length, FtHandle *navigation);

// A copy, for a game with other axes or units.
FtResult ft_navigation_in_space(FtHandle navigation, struct FtSpace space, FtHandle *result);

// Bakes the piece of the level that is in a box, for ft_navigation_add_chunk(). It changes nothing, so a copy of the navigation
// can do it on another thread.
FtResult ft_navigation_bake_chunk(FtHandle navigation,
                                  const char *name,
                                  struct FtVec3 min,
                                  struct FtVec3 max,
                                  FtHandle mesh,
                                  FtHandle *chunk);

// The name that it was baked under.
FtResult ft_chunk_name(FtHandle chunk, char *buffer, size_t capacity, size_t *length);

// The bytes of a chunk file.
FtResult ft_chunk_save(FtHandle chunk, uint8_t *bytes, size_t capacity, size_t *length);

// Loads a chunk file.
FtResult ft_chunk_load(const uint8_t *bytes, size_t bytes_length, FtHandle *chunk);

// Gives an AI a copy of the navigation, which must have been baked in its space. To change or ask that copy, pass the AI where a
// call takes a navigation.
FtResult ft_ai_set_navigation(FtHandle ai,
                              FtHandle navigation);

// Adds a box to the AI's navigation that is to be gone round.
FtResult ft_ai_add_obstacle(FtHandle ai, struct FtVec3 min, struct FtVec3 max, FtObstacle *obstacle);

// Removes an obstacle from the AI's navigation.
FtResult ft_ai_remove_obstacle(FtHandle ai, FtObstacle obstacle);

// A copy, which shares the tiles.
FtResult ft_navigation_clone(FtHandle navigation, FtHandle *result);

// Rebuilds up to this many of the tiles that have changed, and gives how many are left. An AI's steps do this for its own.
FtResult ft_navigation_update(FtHandle navigation,
                              size_t tiles,
                              size_t *result);

// How many tiles are waiting to be rebuilt. Until then, paths do not heed the changes to them.
FtResult ft_navigation_stale_tiles(FtHandle navigation, size_t *result);

// Adds something to be walked or flown round.
FtResult ft_navigation_add_obstacle(FtHandle navigation, const struct FtObstacleShape *shape, FtObstacle *obstacle);

// Adds an obstacle with the convex outline of these points, from the lowest up to the highest.
FtResult ft_navigation_add_convex_obstacle(FtHandle navigation,
                                           const struct FtVec3 *points,
                                           size_t points_count,
                                           FtObstacle *obstacle);

// Moves, turns or reshapes an obstacle. In an AI, one that keeps moving is steered round.
FtResult ft_navigation_move_obstacle(FtHandle navigation, FtObstacle obstacle, const struct FtObstacleShape *shape);

// Gives an obstacle the convex outline of these points.
FtResult ft_navigation_move_convex_obstacle(FtHandle navigation,
                                            FtObstacle obstacle,
                                            const struct FtVec3 *points,
                                            size_t points_count);

// Removes an obstacle.
FtResult ft_navigation_remove_obstacle(FtHandle navigation, FtObstacle obstacle);

// Every obstacle, in the order that they were added.
FtResult ft_navigation_obstacles(FtHandle navigation, struct FtObstacleInfo *obstacles, size_t capacity, size_t *count);

// Adds a link between two new waypoints. All but a drop go both ways.
// `kind` is an FtLinkKind.
FtResult ft_navigation_add_link(FtHandle navigation, uint32_t kind, struct FtVec3 from, struct FtVec3 to);

// Adds a place for links to join. If it is within a metre of where a body can stand, it joins that body's mesh.
FtResult ft_navigation_add_waypoint(FtHandle navigation, struct FtVec3 position, FtWaypoint *waypoint);

// Every waypoint, in the order that they were added.
FtResult ft_navigation_waypoints(FtHandle navigation, struct FtWaypointInfo *waypoints, size_t capacity, size_t *count);

// Adds a link between two waypoints.
// `kind` is an FtLinkKind.
FtResult ft_navigation_link_waypoints(FtHandle navigation,
                                      uint32_t kind,
                                      FtWaypoint from,
                                      FtWaypoint to,
                                      const struct FtLinkDef *def,
                                      FtLink *link);

// Every link that has been added, in that order.
FtResult ft_navigation_links(FtHandle navigation, struct FtLinkInfo *links, size_t capacity, size_t *count);

// Switches a link off, or on again.
FtResult ft_navigation_set_link_enabled(FtHandle navigation, FtLink link, FtFlag enabled);

// Adds a door. Agents call it with FT_EVENT_KIND_DEVICE_CALLED, and ft_ai_set_door() says how it stands.
FtResult ft_navigation_add_door(FtHandle navigation, const struct FtDoorDef *def, FtDevice *device);

// Adds a lift, whose stops are numbered from 0. ft_ai_set_lift() says where it is.
FtResult ft_navigation_add_lift(FtHandle navigation,
                                const struct FtLiftDef *def,
                                const struct FtLiftStop *stops,
                                size_t stops_count,
                                FtDevice *device);

// Every door and lift, in the order that they were added.
FtResult ft_navigation_doors_and_lifts(FtHandle navigation,
                                       struct FtDeviceInfo *devices,
                                       size_t capacity,
                                       size_t *count);

// Switches a door or a lift off, or on again. Those who were waiting for it find another way.
FtResult ft_navigation_set_device_enabled(FtHandle navigation, FtDevice device, FtFlag enabled);

// Adds a chunk, in place of any of its name.
FtResult ft_navigation_add_chunk(FtHandle navigation, FtHandle chunk);

// Removes a chunk.
FtResult ft_navigation_remove_chunk(FtHandle navigation, const char *name);

// The names of the chunks that are in play.
FtResult ft_navigation_chunks(FtHandle navigation, const char **chunks, size_t capacity, size_t *count);

// Takes away the triangles that lie wholly inside a box, and adds these, as when a wall is blown up.
FtResult ft_navigation_replace_triangles(FtHandle navigation, struct FtVec3 min, struct FtVec3 max, FtHandle mesh);

// Takes out every tile that a box touches, seen from above, and gives them for ft_navigation_load_tiles().
FtResult ft_navigation_unload_tiles(FtHandle navigation,
                                    struct FtVolume volume,
                                    uint8_t *bytes,
                                    size_t capacity,
                                    size_t *length);

// Puts back tiles that were taken out of this bake.
FtResult ft_navigation_load_tiles(FtHandle navigation, const uint8_t *bytes, size_t bytes_length);

// Makes a traveller with the baked body of this name, or else the first.
// `body` may be NULL.
FtResult ft_traveller_create(const struct FtTravellerDef *def, const char *body, FtHandle *traveller);

// The name of its body, unless that is left to be the first.
// The text is empty if there is none.
FtResult ft_traveller_body(FtHandle traveller, char *buffer, size_t capacity, size_t *length);

// Gives it its own cost for an area, in place of the baked one.
FtResult ft_traveller_set_cost(FtHandle traveller, const char *area, float cost);

// The body, moves and costs with which an agent walks.
FtResult ft_agent_traveller(FtHandle ai, FtActor agent, FtHandle *traveller);

// Makes a goal at whichever of these points is cheapest to get to.
FtResult ft_goal_create(const struct FtVec3 *points, size_t points_count, FtHandle *goal);

// Makes a goal where someone who goes at `speed` can meet a target that keeps its velocity.
FtResult ft_goal_intercept(struct FtVec3 position, struct FtVec3 velocity, float speed, FtHandle *goal);

// Adds something to pick up on the way, if that costs less than `worth` more length.
FtResult ft_goal_add_pickup(FtHandle goal, struct FtVec3 pickup, float worth);

// Makes a goal at an actor.
FtResult ft_ai_goal_at(FtHandle ai, FtActor actor, FtHandle *goal);

// Makes a goal where someone who goes at `speed` can meet an actor that keeps its velocity.
FtResult ft_ai_goal_ahead_of(FtHandle ai, FtActor actor, float speed, FtHandle *goal);

// Makes a goal at the nearest living actor with a tag. A path's `goal` is a place in ft_ai_tagged().
FtResult ft_ai_goal_at_tag(FtHandle ai, const char *tag, FtHandle *goal);

// The living actors with a tag.
FtResult ft_ai_tagged(FtHandle ai, const char *tag, FtActor *actors, size_t capacity, size_t *count);

// Makes a pathfinder.
FtResult ft_pathfinder_create(FtHandle *pathfinder);

// Finds the path on foot between two points. With no traveller, it is for one that can only walk.
// `traveller` may be 0.
FtResult ft_pathfinder_find(FtHandle pathfinder,
                            FtHandle navigation,
                            struct FtVec3 from,
                            struct FtVec3 to,
                            FtHandle traveller,
                            struct FtPathInfo *path_info);

// Finds the path on foot to a goal. With no traveller, it is for one that can only walk.
// `traveller` may be 0.
FtResult ft_pathfinder_find_goal(FtHandle pathfinder,
                                 FtHandle navigation,
                                 struct FtVec3 from,
                                 FtHandle goal,
                                 FtHandle traveller,
                                 struct FtPathInfo *path_info);

// Finds the path through the air between two points.
// `traveller` may be 0.
FtResult ft_pathfinder_fly(FtHandle pathfinder,
                           FtHandle navigation,
                           struct FtVec3 from,
                           struct FtVec3 to,
                           FtHandle traveller,
                           struct FtPathInfo *path_info);

// The corners of the last path that it found.
FtResult ft_pathfinder_points(FtHandle pathfinder, struct FtPathPoint *points, size_t capacity, size_t *count);

// Finds the path that an agent would take to a point: with its own size, moves and costs, round the obstacles, and through the
// doors that it can use.
FtResult ft_agent_find_path(FtHandle ai,
                            FtActor agent,
                            struct FtVec3 to,
                            FtHandle pathfinder,
                            struct FtPathInfo *path_info);

// Whether an agent could get to a point. On foot, this needs no search.
FtResult ft_agent_can_reach(FtHandle ai, FtActor agent, struct FtVec3 to, FtFlag *result);

// Whether an agent could go to a point without turning, as for a charge.
FtResult ft_agent_can_go_straight(FtHandle ai, FtActor agent, struct FtVec3 to, FtFlag *result);

// The nearest place to a point where an agent on foot could stand, if there is one within a metre of its body.
FtResult ft_agent_nearest_floor(FtHandle ai, FtActor agent, struct FtVec3 point, struct FtMaybeVec3 *result);

// The corners of a path on foot by any link, or by air. There are none if there is no way. A pathfinder is quicker.
FtResult ft_navigation_find_path(FtHandle navigation,
                                 struct FtVec3 from,
                                 struct FtVec3 to,
                                 FtFlag fly,
                                 struct FtVec3 *points,
                                 size_t capacity,
                                 size_t *count);

// The nearest place within reach where a traveller can stand. It is never through a wall, a floor or a ceiling.
// `traveller` may be 0.
FtResult ft_navigation_nearest_point(FtHandle navigation,
                                     struct FtVec3 point,
                                     FtHandle traveller,
                                     struct FtMaybeVec3 *result);

// Whether there is any path from one point to another. This needs no search.
// `traveller` may be 0.
FtResult ft_navigation_is_reachable(FtHandle navigation,
                                    struct FtVec3 from,
                                    struct FtVec3 to,
                                    FtHandle traveller,
                                    FtFlag *result);

// Whether a traveller can walk from one point to another without turning.
// `traveller` may be 0.
FtResult ft_navigation_is_straight(FtHandle navigation,
                                   struct FtVec3 from,
                                   struct FtVec3 to,
                                   FtHandle traveller,
                                   FtFlag *result);

// A place within `radius` that a traveller can get to. The same seed gives the same place.
// `traveller` may be 0.
FtResult ft_navigation_random_point(FtHandle navigation,
                                    struct FtVec3 from,
                                    float radius,
                                    uint64_t seed,
                                    FtHandle traveller,
                                    struct FtMaybeVec3 *result);

// The edges of each polygon of a body's mesh, for drawing.
// `traveller` may be 0.
FtResult ft_navigation_edges(FtHandle navigation,
                             FtHandle traveller,
                             struct FtMeshEdge *edges,
                             size_t capacity,
                             size_t *count);

// The eight corners of each box of air, for drawing. Bits 0, 1 and 2 of a corner's place choose its side along each axis.
FtResult ft_navigation_rooms(FtHandle navigation,
                             struct FtVec3 *corners,
                             size_t capacity,
                             size_t *count);

// The jumps, drops and vaults that have been generated for a body.
// `traveller` may be 0.
FtResult ft_navigation_generated_links(FtHandle navigation,
                                       FtHandle traveller,
                                       struct FtLinkInfo *links,
                                       size_t capacity,
                                       size_t *count);

// What an agent is doing and why, for people to read. Actors are called by their entity ids.
FtResult ft_agent_explain(FtHandle ai, FtActor agent, char *buffer, size_t capacity, size_t *length);

// Text and shapes that show how an actor stands, for the game's own debug drawing.
FtResult ft_actor_inspect(FtHandle ai, FtActor actor, struct FtItem *items, size_t capacity, size_t *count);

// Each door and lift, as the game has said that it stands.
FtResult ft_ai_inspect_devices(FtHandle ai, struct FtItem *items, size_t capacity, size_t *count);

// Each haze, and for each search, the places where its target could be.
FtResult ft_ai_inspect_senses(FtHandle ai, struct FtItem *items, size_t capacity, size_t *count);

// The value of an expression for an actor, where a test is 1 or 0 and lengths are in metres. It is slow, so it is for tests and consoles.
FtResult ft_actor_evaluate(FtHandle ai,
                           FtActor actor,
                           const char *expression,
                           float *result);

// Checks that the whole state agrees with itself. It is slow, so it is for tests: an error is a fault in fireteam.
FtResult ft_ai_validate(FtHandle ai);

// Checks that the meshes and the links agree with themselves. It is slow, so it is for tests.
FtResult ft_navigation_validate(FtHandle navigation);

// Checks that the level's search tree agrees with itself. It is slow, so it is for tests.
FtResult ft_level_validate(FtHandle level);

// Checks that the battle agrees with itself. It is for tests.
FtResult ft_battle_validate(FtHandle battle);

// Starts or stops timing each step's passes, for ft_ai_profile(). That changes no result.
FtResult ft_ai_set_profiling(FtHandle ai, FtFlag on);

// Where the last step's time went: each pass, and then `casts`, which is the wait for the game's physics.
FtResult ft_ai_profile(FtHandle ai, struct FtPassTime *passes, size_t capacity, size_t *count);

// Makes a report of a kind such as `died`, with no details yet.
// `actor` may be 0.
FtResult ft_report_create(const char *kind, FtActor actor, FtHandle *report);

// Adds a detail that is text.
FtResult ft_report_add_text(FtHandle report, const char *name, const char *words);

// Adds a detail that is not text.
FtResult ft_report_add_value(FtHandle report, const char *name, const struct FtValue *value);

// Starts to record, in place of any recording that is under way. That changes no result.
FtResult ft_ai_start_recording(FtHandle ai);

// Whether it is recording.
FtResult ft_ai_is_recording(FtHandle ai, FtFlag *result);

// Whether its recording has stopped at the limit of 768 MiB.
FtResult ft_ai_is_recording_full(FtHandle ai, FtFlag *result);

// Puts an event of the game's own in the recording.
FtResult ft_ai_record_report(FtHandle ai, FtHandle report);

// Puts an actor's health in the recording. Call it when that changes.
FtResult ft_ai_record_health(FtHandle ai, FtActor actor, float health, float full);

// A copy of what has been recorded so far. The recording goes on.
FtResult ft_ai_copy_recording(FtHandle ai, FtHandle *recording);

// Stops, and gives the recording.
FtResult ft_ai_stop_recording(FtHandle ai, FtHandle *recording);

// The bytes of a recording's file.
FtResult ft_recording_bytes(FtHandle recording, uint8_t *bytes, size_t capacity, size_t *length);

// Reads a recording's file.
FtResult ft_recording_load(const uint8_t *bytes, size_t bytes_length, FtHandle *recording);

// Whether it reached its limit, so that it lacks the end of the fight.
FtResult ft_recording_is_full(FtHandle recording, FtFlag *result);

// Names an actor, for the replay page.
FtResult ft_recording_set_name(FtHandle recording, FtActor actor, const char *name);

// Names a team. The page uses a name such as `red` for its colour.
FtResult ft_recording_set_team_name(FtHandle recording, uint32_t team, const char *name);

// Adds the level, for the replay page. Without it, that shows what the navigation was baked from.
FtResult ft_recording_set_level(FtHandle recording, FtHandle mesh);

// Plays it again, and gives the trace. It is refused, with the tick, if the fight does not go as it was recorded.
FtResult ft_recording_replay(FtHandle recording, const char *title, FtHandle *trace);

// Makes an empty trace of an AI.
FtResult ft_trace_create(FtHandle ai, const char *title, FtHandle *trace);

// Takes in the AI as it is, with the last step's events. Call it once before the first step too.
FtResult ft_trace_capture(FtHandle trace, FtHandle ai);

// Names an actor. Do so before it is first captured.
FtResult ft_trace_set_name(FtHandle trace, FtActor actor, const char *name);

// Names a team. The page uses a name such as `red` for its colour.
FtResult ft_trace_set_team_name(FtHandle trace, uint32_t team, const char *name);

// Gives the level to draw.
FtResult ft_trace_set_level(FtHandle trace, FtHandle mesh);

// Keeps only the bodies of all but those that this has been called for. A large fight needs that.
FtResult ft_trace_follow(FtHandle trace, FtActor actor);

// Adds something of the game's own, about an actor or the world, to the tick that was captured last.
// `topic` is an FtTopic. `actor` may be 0.
FtResult ft_trace_add(FtHandle trace,
                      uint32_t topic,
                      const char *name,
                      const char *words,
                      struct FtShape shape,
                      FtActor actor);

// Adds an actor's health to the tick that was captured last.
FtResult ft_trace_add_health(FtHandle trace, FtActor actor, float health, float full);

// Adds an event of the game's own to the tick that was captured last.
FtResult ft_trace_add_report(FtHandle trace, FtHandle report);

// Whether it has reached its limit of 256 MiB, and takes no more.
FtResult ft_trace_is_full(FtHandle trace, FtFlag *result);

// The part between two times.
FtResult ft_trace_cut(FtHandle trace, double from, double to, FtHandle *result);

// The bytes of a trace file.
FtResult ft_trace_save(FtHandle trace, uint8_t *bytes, size_t capacity, size_t *length);

// All that has been captured since the last call. Add each piece to the end of one file, and `fireteam view --follow` shows
// the fight as that grows.
FtResult ft_trace_take_piece(FtHandle trace,
                             uint8_t *bytes,
                             size_t capacity,
                             size_t *length);

// Makes a server for an AI.
FtResult ft_server_create(FtHandle ai, FtHandle *server);

// What a client is made from. Send it once, reliably.
FtResult ft_server_catalogue(FtHandle server, uint8_t *bytes, size_t capacity, size_t *length);

// Takes in the last step. Gives whether the catalogue has changed, in which case each client has to be made anew.
// `result` may be NULL.
FtResult ft_server_update(FtHandle server, FtHandle ai, FtFlag *result);

// The packet for the client that you know by this number, with everyone, or else with these actors.
FtResult ft_server_packet(FtHandle server,
                          uint64_t client,
                          FtFlag everyone,
                          const FtActor *relevant,
                          size_t relevant_count,
                          uint8_t *bytes,
                          size_t capacity,
                          size_t *length);

// Takes a client's acknowledgement.
FtResult ft_server_acknowledge(FtHandle server, uint64_t client, const uint8_t *bytes, size_t bytes_length);

// Forgets a client.
FtResult ft_server_remove_client(FtHandle server, uint64_t client);

// Makes a client from a server's catalogue.
FtResult ft_client_create(const uint8_t *catalogue, size_t catalogue_length, FtHandle *client);

// Sets how far behind the newest update it shows. The default is 0.15 seconds.
FtResult ft_client_set_delay(FtHandle client, float seconds);

// Takes a packet. One that is stale or damaged is ignored.
FtResult ft_client_receive(FtHandle client, const uint8_t *bytes, size_t bytes_length);

// What to send back. It is at most 16 bytes.
FtResult ft_client_acknowledgement(FtHandle client, uint8_t *bytes, size_t capacity, size_t *length);

// Lets this much time pass.
FtResult ft_client_advance(FtHandle client, float seconds);

// The server's time that it is showing, or -1 until it has had a packet.
FtResult ft_client_time(FtHandle client, double *result);

// Everyone that it is shown, as they are now.
FtResult ft_client_replicas(FtHandle client, struct FtReplica *replicas, size_t capacity, size_t *count);

// The acts that came due in the last ft_client_advance().
FtResult ft_client_acts(FtHandle client, struct FtAct *acts, size_t capacity, size_t *count);

// Copies text by a place in those lists: a replica's `definition` or `state`, or an act's `ability`, `projectile`, `kind` or
// `name`.
FtResult ft_client_text(FtHandle client,
                        size_t index,
                        const char *name,
                        char *buffer,
                        size_t capacity,
                        size_t *length);

// Makes a battle with nobody in it. The map is lines of `.` floor, `#` wall, `+` cover and `*` objective.
FtResult ft_battle_create(FtHandle library, const char *map, const struct FtBattleDef *def, FtHandle *battle);

// Copies a battle, to keep or to try something on.
FtResult ft_battle_clone(FtHandle battle, FtHandle *result);

// Gives the random numbers a new seed, so that a copy can try a plan without learning which real shots will hit.
FtResult ft_battle_reseed(FtHandle battle, uint64_t seed);

// Adds a team with a doctrine such as `teamwork`, and says whether a human makes its choices.
FtResult ft_battle_add_team(FtHandle battle, uint32_t team, const char *doctrine, FtFlag human);

// Says whether a human makes a team's choices.
FtResult ft_battle_set_human(FtHandle battle, uint32_t team, FtFlag human);

// Adds a unit such as `soldier`. Units are numbered in the order that they are added.
// `unit` may be NULL.
FtResult ft_battle_add_unit(FtHandle battle,
                            const char *definition,
                            uint32_t team,
                            int16_t x,
                            int16_t y,
                            uint32_t *unit);

// Every unit, the dead too.
FtResult ft_battle_units(FtHandle battle, struct FtUnit *units, size_t capacity, size_t *count);

// What a tile is. All beyond the map is wall.
// `result` is an FtGround.
FtResult ft_battle_ground(FtHandle battle, struct FtTile tile, uint32_t *result);

// Whether the line between two tiles is clear of walls.
FtResult ft_battle_sees(FtHandle battle, struct FtTile from, struct FtTile to, FtFlag *result);

// Whether a tile has cover on a side that faces a threat.
FtResult ft_battle_is_covered(FtHandle battle, struct FtTile tile, struct FtTile threat, FtFlag *result);

// The round that is being played.
FtResult ft_battle_round(FtHandle battle, uint32_t *result);

// Whether the rounds are up, a team has enough points, or only one has anyone left.
FtResult ft_battle_is_over(FtHandle battle, FtFlag *result);

// A team's points, and whether it is ahead, which at the end is having won.
// `leads` may be NULL.
FtResult ft_battle_score(FtHandle battle, uint32_t team, uint32_t *points, FtFlag *leads);

// Every team's tickets.
FtResult ft_battle_tickets(FtHandle battle, struct FtTicket *tickets, size_t capacity, size_t *count);

// The kind of the ticket that a unit holds.
// The text is empty if there is none.
FtResult ft_battle_ticket(FtHandle battle, uint32_t unit, char *buffer, size_t capacity, size_t *length);

// A hash of all that affects its future.
FtResult ft_battle_state_hash(FtHandle battle, uint64_t *result);

// The bytes of a save.
FtResult ft_battle_save(FtHandle battle, uint8_t *bytes, size_t capacity, size_t *length);

// Takes a save of a battle on the same map.
FtResult ft_battle_load(FtHandle battle, const uint8_t *bytes, size_t bytes_length);

// Plays one step.
FtResult ft_battle_step(FtHandle battle, struct FtStep *step);

// Starts to record a battle, which must then be played by ft_recording_step_battle().
FtResult ft_recording_of_battle(FtHandle battle, uint32_t steps_per_second, FtHandle *recording);

// Plays a battle's next step, and records that with whatever the game has done to it since the last.
FtResult ft_recording_step_battle(FtHandle recording, FtHandle battle, struct FtStep *step);

// Answers a step that is waiting.
FtResult ft_battle_answer(FtHandle battle, const struct FtStep *answer);

// The activation that is under way, as the steps that have been chosen in it: the unit's, and then each reaction.
FtResult ft_battle_activation(FtHandle battle, struct FtStep *steps, size_t capacity, size_t *count);

// All that a unit could do from a tile: its own, or the one that its first action leads to.
FtResult ft_battle_legal_actions(FtHandle battle,
                                 uint32_t unit,
                                 int16_t x,
                                 int16_t y,
                                 struct FtAction *actions,
                                 size_t capacity,
                                 size_t *count);

// The tiles that a unit would cross in a move, from its own on. There are none if that is too far.
FtResult ft_battle_path(FtHandle battle,
                        uint32_t unit,
                        struct FtTile to,
                        struct FtTile *tiles,
                        size_t capacity,
                        size_t *count);

// The chance that a unit would have of hitting another from a tile.
FtResult ft_battle_hit_chance(FtHandle battle, uint32_t shooter, struct FtTile from, uint32_t target, float *result);

// The chance that a unit's reaction to the active one would have.
FtResult ft_battle_reaction_chance(FtHandle battle, uint32_t unit, float *result);

// What each tile in range would be worth to a unit if it were activated now. Its own comes first.
FtResult ft_battle_heat_map(FtHandle battle, uint32_t unit, struct FtHeat *tiles, size_t capacity, size_t *count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FIRETEAM_H */
