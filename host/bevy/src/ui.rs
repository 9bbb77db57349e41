//! The HUD's default look, the inspector, the console and the controls screen, through bevy_egui.
//!
//! Add these plugins after `DefaultPlugins` and [`PlaysetPlugin`](crate::PlaysetPlugin). They add `EguiPlugin`
//! if the game has not.

mod controls;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
pub use bevy_egui;
use bevy_egui::egui::{LayerId, Ui, UiBuilder};
use bevy_egui::{EguiContext, EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext};
use playset::{Player, PlayerKind};
use playset_ui::{HudPainter, Inspector};

pub use self::controls::{ControlsMenu, ControlsPlugin};
use crate::console::{self, Console};
use crate::hud::HudWidgets;
use crate::input::{Captured, Layout};
use crate::{LocalPlayer, PlaysetAccess, PlaysetSystems, PlaysetWorld, input};

/// Draws the first local player's [`HudWidgets`] as the arena does.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct HudPlugin;

impl Plugin for HudPlugin {
    fn build(&self, app: &mut App) {
        add_drawing(app).insert_resource(Hud(HudPainter::default()));
        app.add_systems(PreUpdate, click_menus.in_set(PlaysetSystems::ReadInput).after(input::read));
    }
}

/// A click on a row of a menu is that row, and no shot.
fn click_menus(
    hud: Res<Hud>,
    screen: Option<Res<ControlsMenu>>,
    mut context: Query<&mut EguiContext, With<PrimaryEguiContext>>,
    mut players: Query<&mut LocalPlayer>,
) {
    let pointer = context.single_mut().ok().and_then(|mut context| context.get_mut().pointer_hover_pos());
    if let Some(row) =
        pointer.and_then(|at| hud.0.click(at)).filter(|_| screen.is_none_or(|it| !it.is_open()))
    {
        players.iter_mut().for_each(|mut player| player.replace_clicks(row));
    }
}

/// The inspector, which F1 shows, and the console, which the key left of 1 opens. While the player types, or
/// points at them, the keys or the clicks do not reach the game's players.
#[derive(Debug, Default)]
pub struct InspectorPlugin {
    only: Option<Vec<String>>,
}

impl InspectorPlugin {
    /// For a retail build: the console alone, which takes `help` and these commands.
    pub fn console_only(commands: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { only: Some(commands.into_iter().map(Into::into).collect()) }
    }
}

impl Plugin for InspectorPlugin {
    fn build(&self, app: &mut App) {
        let panel = if self.only.is_some() { Inspector::console_only() } else { Inspector::closed() };
        let ecs = add_drawing(app).insert_resource(Panel(panel)).world_mut();
        let mut console = ecs.get_resource_or_init::<Console>();
        (console.allowed, console.unread) = (self.only.clone(), Some(Vec::new()));
        ecs.try_resource_scope(|ecs, mut world: Mut<PlaysetWorld>| console::attach(world.get(), ecs));
        // Apart from drawing, which stops while there is no window or camera.
        app.add_systems(Update, hear);
    }
}

#[derive(Resource)]
struct Hud(HudPainter);

#[derive(Resource)]
struct Panel(Inspector);

#[derive(Resource)]
struct Drawing;

/// The plugins draw in one system, since the others get the room that the inspector leaves.
fn add_drawing(app: &mut App) -> &mut App {
    if !app.is_plugin_added::<EguiPlugin>() {
        app.add_plugins(EguiPlugin::default());
    }
    if !app.world().contains_resource::<Drawing>() {
        app.insert_resource(Drawing).insert_resource(Layout(playset_ui::system_layout()));
        app.add_systems(EguiPrimaryContextPass, draw);
    }
    app
}

fn hear(mut console: ResMut<Console>, mut panel: ResMut<Panel>) {
    for report in console.unread.iter_mut().flat_map(|unread| unread.drain(..)) {
        panel.0.hear(&report);
    }
}

fn draw(ecs: &mut World, contexts: &mut QueryState<&mut EguiContext, With<PrimaryEguiContext>>) {
    let Ok(context) = contexts.single_mut(ecs).map(|mut context| context.get_mut().clone()) else { return };
    let whole = UiBuilder::new().layer_id(LayerId::background()).max_rect(context.viewport_rect());
    let mut ui = Ui::new(context, "playset".into(), whole);
    let mut lines = Vec::new();
    ecs.try_resource_scope(|ecs, mut world: Mut<PlaysetWorld>| {
        let world = &*world.get();
        ecs.try_resource_scope(|ecs, mut panel: Mut<Panel>| {
            console::with_shell(ecs, |shell, _| lines = panel.0.show(&mut ui, shell.view(world)));
            let pointer = ui.input(|input| input.pointer.hover_pos());
            let mouse = pointer.is_some_and(|at| !ui.available_rect_before_wrap().contains(at));
            *ecs.resource_mut() = Captured { keyboard: panel.0.is_typing(), mouse };
        });
        ecs.try_resource_scope(|ecs, mut hud: Mut<Hud>| {
            let is_local = |&player: &Player| world.player_kind(player) == Some(PlayerKind::Local);
            let player = world.players().find(is_local);
            player.and_then(|player| world.input(player)).into_iter().for_each(|input| hud.0.follow(input));
            hud.0.layout.clone_from(&ecs.resource::<Layout>().0);
            let seen = ecs.get_resource::<HudWidgets>().zip(player);
            hud.0.draw(&ui, world, seen.into_iter().flat_map(|(widgets, player)| widgets.seen_by(player)));
        });
    });
    controls::draw(ecs, &mut ui);
    for line in lines {
        // The console shows the answers.
        let _ = ecs.run_console(&line);
    }
}
