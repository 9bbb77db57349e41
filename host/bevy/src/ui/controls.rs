//! The controls screen.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_egui::egui::Ui;
use bevy_input::keyboard::KeyboardFocusLost;
use playset::{Player, PlayerKind};
use playset_ui::ControlsScreen;

use crate::input::{self, Layout};
use crate::links::Links;
use crate::{LocalPlayer, PlaysetSystems, PlaysetWorld, console};

/// A screen on which a player changes the keys and options of every active pack. While it is open, that player's
/// devices are the screen's.
#[derive(Debug, Default)]
pub struct ControlsPlugin {
    is_hidden: bool,
}

impl ControlsPlugin {
    /// With no button and no keys to open it, for a game whose own menu does that through [`ControlsMenu`].
    pub fn hidden() -> Self {
        Self { is_hidden: true }
    }
}

impl Plugin for ControlsPlugin {
    fn build(&self, app: &mut App) {
        let screen = if self.is_hidden { ControlsScreen::hidden() } else { ControlsScreen::default() };
        super::add_drawing(app).insert_resource(ControlsMenu {
            screen,
            player: None,
            has_released_keys: false,
        });
        app.add_systems(PreUpdate, filter.in_set(PlaysetSystems::ReadInput).after(input::read));
    }
}

/// Opens and closes the screen of [`ControlsPlugin`]. It is the first local player's, unless it is opened for another.
#[derive(Resource)]
pub struct ControlsMenu {
    screen: ControlsScreen,
    player: Option<Entity>,
    has_released_keys: bool,
}

impl ControlsMenu {
    /// Whether it is on the screen, and so wants a free cursor.
    pub fn is_open(&self) -> bool {
        self.screen.is_open()
    }

    /// Opens it for the player with this entity.
    pub fn open(&mut self, player: Entity) {
        self.screen.forget_keys();
        self.screen.set_open(true);
        (self.player, self.has_released_keys) = (Some(player), false);
    }

    /// Closes it.
    pub fn close(&mut self) {
        self.screen.set_open(false);
    }

    fn player(&self, world: &playset::World, links: &Links) -> Option<(Player, Entity)> {
        let local = world.players().filter(|&player| world.player_kind(player) == Some(PlayerKind::Local));
        let linked = local.filter_map(|player| Some((player, links.entity(player.controller())?)));
        linked.min_by_key(|&(_, entity)| Some(entity) != self.player)
    }
}

fn filter(
    mut menu: ResMut<ControlsMenu>,
    mut world: ResMut<PlaysetWorld>,
    links: Res<Links>,
    mut players: Query<&mut LocalPlayer>,
    mut focus_lost: MessageReader<KeyboardFocusLost>,
) {
    let world = world.bypass_change_detection().get();
    let Some((player, entity)) = menu.player(world, &links) else { return };
    if let Ok(mut local) = players.get_mut(entity) {
        local.filter_new(|event| menu.screen.filter(event));
    }
    if focus_lost.read().count() > 0 {
        menu.screen.forget_keys();
    }
    let is_open = menu.is_open();
    if !std::mem::replace(&mut menu.has_released_keys, is_open) && is_open {
        world.release_keys(player);
    }
}

pub(super) fn draw(ecs: &mut World, ui: &mut Ui) {
    ecs.try_resource_scope(|ecs, mut menu: Mut<ControlsMenu>| {
        ecs.try_resource_scope(|ecs, mut world: Mut<PlaysetWorld>| {
            let world = world.get();
            let Some((player, _)) = menu.player(world, ecs.resource()) else { return };
            let layout = &ecs.resource::<Layout>().0;
            if let Some(edit) = world.input(player).and_then(|input| menu.screen.show(ui, input, layout)) {
                console::with_shell(ecs, |shell, _| {
                    menu.screen.report(shell.edit_profile(world, player, &edit))
                });
            }
        });
    });
}
