//! Keeps the navigation in step with the built-in level, a chunk at a time.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_tasks::futures::check_ready;
use bevy_tasks::{AsyncComputeTaskPool, Task, TaskPool};
use fireteam::nav::{BakeDef, Chunk, Navigation};
use fireteam::{Ai, Error};

use crate::level::{Cell, Cells, PREFIX};
use crate::{AiError, Fireteam};

/// With this resource, navigation is baked from the [`LevelGeometry`](crate::LevelGeometry). The first bake holds up the frame, as
/// does one after this resource has changed or all the geometry has gone. From then on, what changes is baked as a task, and takes effect some ticks later.
#[derive(Resource, Clone, Debug, Default)]
pub struct BakeSettings(pub BakeDef);

#[derive(Default)]
pub(crate) struct Baker {
    /// The chunks that the navigation should have, by name.
    chunks: BTreeMap<String, Chunk>,
    /// One cell is baked at a time, so that each is joined to the one before.
    task: Option<Task<Result<Chunk, Error>>>,
    /// Whether the navigation that the chunks are for has been given to the AI.
    has_begun: bool,
}

/// The work of baking a cell, if there is anything in it.
fn job(cell: Cell, cells: &Cells) -> Result<Option<impl FnOnce(&Navigation) -> Result<Chunk, Error> + use<>>, Error> {
    let [min, max] = cell.corners();
    Ok(cells
        .mesh(cell)?
        .map(|mesh| move |navigation: &Navigation| navigation.bake_chunk(&cell.name(), min, max, &mesh)))
}

impl Baker {
    /// Returns the errors of the cells that could not be baked, which are left out.
    fn bake_all(&mut self, ai: &mut Fireteam, cells: &mut Cells, def: &BakeDef) -> Result<Vec<Error>, Error> {
        *self = Self::default();
        cells.unbaked.clear();
        let mut navigation = Navigation::without_mesh(def)?;
        let mut add = |cell: &Cell| -> Result<(), Error> {
            let Some(bake) = job(*cell, cells)? else { return Ok(()) };
            let chunk = bake(&navigation)?;
            navigation.add_chunk(&chunk)?;
            self.chunks.insert(cell.name(), chunk);
            Ok(())
        };
        // A roof looks like reversed ground until the floor under it is there.
        let refused = Vec::from_iter(cells.all().filter(|cell| add(cell).is_err()));
        let errors = refused.iter().filter_map(|cell| add(cell).err()).collect();
        navigation.update(usize::MAX);
        ai.set_navigation(navigation)?;
        self.has_begun = !self.chunks.is_empty();
        Ok(errors)
    }

    fn bake_changes(&mut self, ai: &mut Ai, cells: &mut Cells) -> Result<(), Error> {
        if let Some(baked) = self.task.as_mut().and_then(check_ready) {
            self.task = None;
            let chunk = baked?;
            self.chunks.insert(chunk.name().to_owned(), chunk);
        }
        self.give_chunks(ai).inspect_err(|_| self.has_begun = false)?;
        while self.task.is_none()
            && let Some(cell) = cells.unbaked.pop_first()
        {
            match job(cell, cells)?.zip(ai.navigation().cloned()) {
                Some((bake, navigation)) => {
                    let pool = AsyncComputeTaskPool::get_or_init(TaskPool::default);
                    self.task = Some(pool.spawn(async move { bake(&navigation) }));
                }
                None => _ = self.chunks.remove(&cell.name()),
            }
        }
        Ok(())
    }

    /// This is done on every tick, since loading a save brings back the chunks that there were then.
    fn give_chunks(&self, ai: &mut Ai) -> Result<(), Error> {
        fn own(navigation: &Navigation) -> impl Iterator<Item = &Chunk> {
            navigation.chunks().filter(|chunk| chunk.name().starts_with(PREFIX))
        }
        if ai.navigation().is_none_or(|navigation| own(navigation).eq(self.chunks.values())) {
            return Ok(());
        }
        let navigation = ai.navigation_mut()?;
        let present = BTreeMap::from_iter(own(navigation).map(|chunk| (chunk.name().to_owned(), chunk.clone())));
        present
            .keys()
            .filter(|name| !self.chunks.contains_key(*name))
            .try_for_each(|name| navigation.remove_chunk(name))?;
        let mut new = self.chunks.iter().filter(|(name, chunk)| present.get(*name) != Some(chunk));
        new.try_for_each(|(_, chunk)| navigation.add_chunk(chunk))
    }
}

pub(crate) fn follow_level(
    mut ai: ResMut<Fireteam>,
    mut cells: ResMut<Cells>,
    settings: Option<Res<BakeSettings>>,
    mut baker: Local<Baker>,
    mut errors: MessageWriter<AiError>,
) {
    let Some(settings) = settings else { return cells.unbaked.clear() };
    let is_empty = cells.all().next().is_none();
    let is_edited = !cells.unbaked.is_empty();
    let result = if settings.is_changed() && !is_empty || is_edited && (is_empty || !baker.has_begun) {
        baker.bake_all(&mut ai, &mut cells, &settings.0)
    } else if baker.has_begun {
        baker.bake_changes(&mut ai, &mut cells).map(|()| Vec::new())
    } else {
        Ok(Vec::new())
    };
    errors
        .write_batch(result.unwrap_or_else(|error| vec![error]).into_iter().map(|error| AiError::logged(None, error)));
}
