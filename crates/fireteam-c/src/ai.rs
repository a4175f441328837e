//! Definitions, the AI, its step, and its saves.

use std::ffi::c_char;

use fireteam::{Ai, AiDef, Axis, Hit, Level, Library, LibraryBuilder, Snapshot, Space, StepStatus};

use crate::boundary::{
    FtResult, FtVec3, Growing, Outcome, give, give_structs, guard, invalid, needed, slice, take, text,
};
use crate::handles::{FtHandle, copy, create, with};

/// An unturned character's three directions, each as 1, 2 or 3 for X, Y or Z, and negative for the other way. All zeros is
/// metres with Y up and -Z forward. Unity is {1, 2, 3, 1}, and Unreal is {2, 3, 1, 100}.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtSpace {
    pub right: i32,
    pub up: i32,
    pub forward: i32,
    pub units_per_metre: f32,
}

impl FtSpace {
    pub(crate) fn space(self) -> Outcome<Space> {
        if (self.right, self.up, self.forward, self.units_per_metre) == (0, 0, 0, 0.0) {
            return Ok(Space::Y_UP);
        }
        let axes = [(1, Axis::X), (2, Axis::Y), (3, Axis::Z), (-1, Axis::NegX), (-2, Axis::NegY), (-3, Axis::NegZ)];
        let axis = |number| {
            axes.iter()
                .find(|(known, _)| *known == number)
                .map(|(_, axis)| *axis)
                .ok_or_else(|| invalid("space", "an axis is 1, 2, 3 or their negatives"))
        };
        Ok(Space::new(axis(self.right)?, axis(self.up)?, axis(self.forward)?, self.units_per_metre)?)
    }
}

/// An AI's settings.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtAiDef {
    pub size: u32,
    /// Steps a second. The default is 60.
    pub tick_rate: u32,
    /// Where all random choices come from.
    pub seed: u64,
    pub space: FtSpace,
    /// A flag: the game finds paths on foot, and gets FT_EVENT_KIND_PATH_REQUESTED.
    pub game_paths: u32,
    /// Leave it 0. It keeps the struct free of padding, which a later field could not be told from.
    pub reserved: u32,
}

/// A ray or a sphere for the game's physics to send along a segment.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtCast {
    pub size: u32,
    /// Only what is on one of these stops it.
    pub layers: u32,
    /// Entities whose colliders must not stop it, or 0.
    pub asker: u64,
    pub subject: u64,
    pub from: FtVec3,
    pub to: FtVec3,
    /// Zero for a ray.
    pub radius: f32,
    /// Leave it 0. It keeps the struct free of padding, which a later field could not be told from.
    pub reserved: u32,
}

unsafe impl Growing for FtAiDef {}
unsafe impl Growing for FtCast {}

/// Starts to gather definitions. `presets` is a flag for the built-in ones, such as `turret`.
#[unsafe(no_mangle)]
pub extern "C" fn ft_sources_create(presets: u32, sources: Option<&mut FtHandle>) -> FtResult {
    guard(|| create(sources, || Ok(if presets != 0 { Library::builder().presets() } else { Library::builder() })))
}

/// Adds the bytes of a KDL file. `name` is what errors call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_sources_add(
    sources: FtHandle,
    name: *const c_char,
    kdl: *const u8,
    length: usize,
) -> FtResult {
    guard(|| {
        with(sources, |builder: &mut LibraryBuilder| unsafe {
            *builder = builder.clone().source(text("name", name)?, slice("kdl", kdl, length)?);
            Ok(())
        })
    })
}

/// Compiles them. If that is refused, ft_error() has each fault with its file and line.
#[unsafe(no_mangle)]
pub extern "C" fn ft_library_create(sources: FtHandle, library: Option<&mut FtHandle>) -> FtResult {
    guard(|| create(library, || Ok(copy::<LibraryBuilder>(sources)?.build()?)))
}

/// Makes an AI with no actors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_ai_create(library: FtHandle, def: *const FtAiDef, ai: Option<&mut FtHandle>) -> FtResult {
    guard(|| {
        create(ai, || {
            let def = unsafe { take("def", def) }?;
            let settings = AiDef::default().seed(def.seed).space(def.space.space()?).game_paths(def.game_paths != 0);
            Ok(Ai::new(copy(library)?, if def.tick_rate == 0 { settings } else { settings.tick_rate(def.tick_rate) }))
        })
    })
}

/// Runs one tick, with a level from ft_level_create() to answer its casts. With 0, nothing stops any.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_step(ai: FtHandle, level: FtHandle) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| match level {
            0 => {
                ai.step(&mut |_: &_| None);
                Ok(())
            }
            _ => with(level, |level: &mut Level| {
                ai.step(level);
                Ok(())
            }),
        })
    })
}

fn waiting(ai: &Ai, status: StepStatus) -> usize {
    if status == StepStatus::Done { 0 } else { ai.casts().len() }
}

/// Runs one tick up to its first batch of casts, and sets `casts` to how many there are. The step is over when that is 0.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_begin_step(ai: FtHandle, casts: Option<&mut usize>) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| {
            let casts = needed("casts", casts)?;
            let status = ai.begin_step()?;
            *casts = waiting(ai, status);
            Ok(())
        })
    })
}

/// The batch that the step is waiting on. Set the first one's `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_ai_casts(
    ai: FtHandle,
    casts: *mut FtCast,
    capacity: usize,
    count: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| {
            let all = ai.casts().iter().map(|cast| {
                let [asker, subject] = cast.ignore.map(|entity| entity.unwrap_or(0));
                FtCast {
                    size: 0,
                    layers: cast.layers,
                    asker,
                    subject,
                    from: cast.from.into(),
                    to: cast.to.into(),
                    radius: cast.radius,
                    reserved: 0,
                }
            });
            unsafe { give_structs(all, casts, capacity, count) }
        })
    })
}

/// Takes a byte for each cast, which is 0 if nothing stopped it, and runs on to the next batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_ai_continue_step(
    ai: FtHandle,
    stopped: *const u8,
    count: usize,
    casts: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| {
            let hits = Vec::from_iter(
                unsafe { slice("stopped", stopped, count) }?
                    .iter()
                    .map(|stopped| (*stopped != 0).then(|| Hit::new(0.0, [0.0; 3]))),
            );
            let casts = needed("casts", casts)?;
            let status = ai.continue_step(&hits)?;
            *casts = waiting(ai, status);
            Ok(())
        })
    })
}

/// A hash of all that affects the future, which is the same on any machine and from any language.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_state_hash(ai: FtHandle, hash: Option<&mut u64>) -> FtResult {
    guard(|| with(ai, |ai: &mut Ai| needed("hash", hash).map(|hash| *hash = ai.state_hash())))
}

/// Copies its state in memory, for rollback.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_snapshot(ai: FtHandle, snapshot: Option<&mut FtHandle>) -> FtResult {
    guard(|| create(snapshot, || with(ai, |ai: &mut Ai| Ok(ai.snapshot()?))))
}

/// Goes to a snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_restore(ai: FtHandle, snapshot: FtHandle) -> FtResult {
    guard(|| with(ai, |ai: &mut Ai| with(snapshot, |snapshot: &mut Snapshot| Ok(ai.restore(snapshot)?))))
}

/// The bytes of a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_ai_save(
    ai: FtHandle,
    bytes: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> FtResult {
    guard(|| with(ai, |ai: &mut Ai| unsafe { give(&ai.save()?, bytes, capacity, length) }))
}

/// Takes a save's state in place of its own. Give it its navigation first, and read its events afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_ai_load(ai: FtHandle, bytes: *const u8, length: usize) -> FtResult {
    guard(|| with(ai, |ai: &mut Ai| Ok(ai.load("the save", unsafe { slice("bytes", bytes, length) }?).map(drop)?)))
}

/// Changes to other definitions. Read its events afterwards.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_reload(ai: FtHandle, library: FtHandle) -> FtResult {
    guard(|| with(ai, |ai: &mut Ai| Ok(ai.reload(copy(library)?).map(drop)?)))
}

/// Starts to record, for `fireteam replay`.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_start_recording(ai: FtHandle) -> FtResult {
    guard(|| with(ai, |ai: &mut Ai| Ok(ai.start_recording()?)))
}

/// Stops, and gives the recording.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_stop_recording(ai: FtHandle, recording: Option<&mut FtHandle>) -> FtResult {
    guard(|| {
        create(recording, || {
            with(ai, |ai: &mut Ai| ai.stop_recording().ok_or_else(|| invalid("ai", "it is not recording")))
        })
    })
}

/// The bytes of a recording's file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_recording_bytes(
    recording: FtHandle,
    bytes: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(recording, |recording: &mut fireteam::record::Recording| unsafe {
            give(&recording.to_bytes(), bytes, capacity, length)
        })
    })
}
