//! What systems ask of the world, and learn about it.

use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use playset::sdk::{Error, Result};
use playset::{Change, Context, LoadState, Name, Player, Progress};

use crate::ActorId;
use crate::driver::Driver;
use crate::links::Links;

type Edit = Box<dyn FnOnce(&mut Context) -> Result<()> + Send + Sync>;

/// The mode as of the last fixed step, and requests for the next.
///
/// A request that is refused changes nothing. It is logged, and sent as a [`WorldEvent`](crate::WorldEvent)
/// if it was a change of mode.
#[derive(Resource)]
pub struct Playset {
    changes: Vec<Change>,
    edits: Vec<Edit>,
    experience: Option<Name>,
    features: Vec<Name>,
    load_state: Option<LoadState>,
    loading: bool,
    progress: Option<Progress>,
    pawns: Vec<(Entity, Entity)>,
}

impl Playset {
    /// Requests another experience.
    pub fn switch(&mut self, experience: &str) {
        self.request(Change::switch(experience));
    }

    /// Requests a feature.
    pub fn enable(&mut self, feature: &str) {
        self.request(Change::enable(feature));
    }

    /// Requests that a feature go.
    pub fn disable(&mut self, feature: &str) {
        self.request(Change::disable(feature));
    }

    /// Requests any change of mode.
    pub fn request(&mut self, change: Change) {
        self.changes.push(change);
    }

    /// Runs `edit` on an entity's actor before the next tick, with the context that packs have: to apply an
    /// effect, add a tag or activate an ability.
    pub fn edit(
        &mut self,
        entity: Entity,
        edit: impl FnOnce(&mut Context, playset::Actor) -> Result<()> + Send + Sync + 'static,
    ) {
        self.edits.push(Box::new(move |cx| actor_of(cx, entity).and_then(|actor| edit(cx, actor))));
    }

    /// Gives a player another pawn, or with `None` takes it away.
    pub fn possess(&mut self, player: Entity, pawn: Option<Entity>) {
        self.edit(player, move |cx, controller| {
            let pawn = pawn.map(|pawn| actor_of(cx, pawn)).transpose()?;
            cx.possess(Player::from_controller(controller), pawn)
        });
    }

    /// The entity that a player possesses.
    pub fn pawn(&self, player: Entity) -> Option<Entity> {
        self.pawns.iter().find_map(|&(owner, pawn)| (owner == player).then_some(pawn))
    }

    /// The experience that runs.
    pub fn experience(&self) -> Option<Name> {
        self.experience
    }

    /// The active features, in the order in which they became so.
    pub fn features(&self) -> &[Name] {
        &self.features
    }

    /// Whether a feature is active.
    pub fn is_active(&self, feature: &str) -> bool {
        self.features.iter().any(|active| *active == feature)
    }

    /// The state of the switch that is under way, or else how the last one came out. `None` before the first.
    pub fn load_state(&self) -> Option<LoadState> {
        self.asked_switch().map(|_| LoadState::Loading).or(self.load_state)
    }

    /// Whether a requested change has yet to be committed or refused.
    pub fn is_loading(&self) -> bool {
        self.loading || !self.changes.is_empty()
    }

    /// How far the change that is being prepared has come, for a loading screen.
    pub fn progress(&self) -> Option<&Progress> {
        self.progress.as_ref()
    }

    pub(crate) fn new() -> Self {
        Self {
            changes: Vec::new(),
            edits: Vec::new(),
            experience: None,
            features: Vec::new(),
            load_state: None,
            loading: false,
            progress: None,
            pawns: Vec::new(),
        }
    }

    pub(crate) fn asked_switch(&self) -> Option<&Change> {
        self.changes.iter().rfind(|change| matches!(change, Change::Switch { .. }))
    }

    pub(crate) fn submit(world: &mut playset::World, ecs: &mut World) {
        let mut playset = ecs.resource_mut::<Self>();
        let edits = std::mem::take(&mut playset.edits);
        playset.changes.drain(..).for_each(|change| world.request(change));
        for edit in edits {
            if let Err(error) = world.with(ecs).edit(edit) {
                tracing::error!("{}", playset::printable(&error.to_string()));
            }
        }
    }

    pub(crate) fn refresh(world: &playset::World, ecs: &mut World) {
        let links = ecs.resource::<Links>();
        let pawn = |player: Player| links.entity(player.controller()).zip(links.entity(world.pawn(player)?));
        let pawns = world.players().filter_map(pawn).collect();
        let driver = ecs.get_resource::<Driver>();
        let (is_loading, change) = driver.map_or((false, None), |it| (it.is_loading, it.change.clone()));
        let mut playset = ecs.resource_mut::<Self>();
        playset.pawns = pawns;
        playset.experience = world.experience().map(|experience| experience.name);
        playset.features.clear();
        playset.features.extend(world.features().map(|feature| feature.pack.name));
        playset.load_state = match change {
            Some((Change::Switch { .. }, _)) => Some(LoadState::Loading),
            _ => world.load_state(),
        };
        playset.loading = is_loading || world.is_loading();
        playset.progress = change.map(|it| it.1).or_else(|| world.progress().map(|it| it.1.clone()));
    }
}

pub(crate) fn actor_of(cx: &mut Context, entity: Entity) -> Result<playset::Actor> {
    cx.with_game(|ecs: &mut World| ecs.get::<ActorId>(entity).map(ActorId::get))?.ok_or_else(|| {
        Error::new(format!("the entity {entity} is no actor")).help("give it an `Actor` or a `LocalPlayer`")
    })
}

/// The world itself, for what [`Playset`] does not cover, such as the ledger.
///
/// It is out of Bevy's `World` while packs run, so observers of `Add` and services cannot have it. To run
/// pack code yourself, use [`PlaysetAccess`](crate::PlaysetAccess).
#[derive(Resource)]
pub struct PlaysetWorld(SyncCell<playset::World>);

impl PlaysetWorld {
    pub(crate) fn new(world: playset::World) -> Self {
        Self(SyncCell::new(world))
    }

    /// The world. Reading needs `&mut` too, since packs need not be `Sync`.
    pub fn get(&mut self) -> &mut playset::World {
        self.0.get()
    }
}

/// A run condition: this feature is active.
pub fn feature_active(feature: impl Into<Name>) -> impl FnMut(Res<Playset>) -> bool + Clone {
    let feature = feature.into();
    move |playset: Res<Playset>| playset.features.contains(&feature)
}

/// A run condition: this experience runs.
pub fn in_experience(experience: impl Into<Name>) -> impl FnMut(Res<Playset>) -> bool + Clone {
    let experience = experience.into();
    move |playset: Res<Playset>| playset.experience == Some(experience)
}

/// A run condition: a switch or a toggle is under way.
pub fn is_loading(playset: Res<Playset>) -> bool {
    playset.is_loading()
}
