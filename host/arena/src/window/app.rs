//! One frame: input, ticks, drawing.

use std::time::{Duration, Instant};

use eframe::egui::{
    CentralPanel, Context, CursorIcon, Event, PointerButton, RawInput, Rect, Ui, ViewportCommand, Visuals,
};
use playset::abilities::CueEvent;
use playset::services::{Content, Widget};
use playset::{Actor, EventKind, Key, Report, World};
use playset_ui::{ControlsScreen, HudPainter, Inspector};

use super::devices::{Devices, Route};
use super::effects::Effects;
use super::figures::Figures;
use super::keyboard::Keyboard;
use super::paint::{Camera, Canvas};
use super::{Game, field, theme};
use crate::Arena;

pub(super) struct App<'a> {
    game: &'a mut dyn Game,
    devices: Devices,
    #[cfg(feature = "gamepad")]
    gamepads: super::gamepad::Gamepads,
    keyboard: &'a Keyboard,
    figures: Figures,
    effects: Effects,
    hud: HudPainter,
    inspector: Inspector,
    screen: ControlsScreen,
    /// Whether the game has been told to let go of its keys for the controls screen.
    is_game_stopped: bool,
    /// The part of the window that the inspector leaves.
    area: Rect,
    opened: Instant,
    advanced: Instant,
}

impl<'a> App<'a> {
    pub fn new(game: &'a mut dyn Game, keyboard: &'a Keyboard) -> Self {
        Self {
            game,
            devices: Devices::default(),
            #[cfg(feature = "gamepad")]
            gamepads: super::gamepad::Gamepads::new(),
            keyboard,
            figures: Figures::default(),
            effects: Effects::default(),
            hud: HudPainter::default(),
            inspector: Inspector::default(),
            screen: ControlsScreen::default(),
            is_game_stopped: false,
            area: Rect::ZERO,
            opened: Instant::now(),
            advanced: Instant::now(),
        }
    }

    fn own_pawn(&self) -> Option<Actor> {
        let console = self.game.console();
        console.world().pawn(console.player()?)
    }

    fn camera(&self) -> Camera {
        Camera::fit(HudPainter::free_area(self.area))
    }

    fn hear(&mut self, report: &Report) {
        self.inspector.hear(report);
        if let Some(EventKind::Cue { cue, what }) = report.event().map(|event| &event.kind)
            && *what != CueEvent::Removed
            && report.json["world"] == self.game.console().world().name()
        {
            self.effects.play(cue, &self.figures);
        }
    }

    fn draw_arena(&mut self, ui: &mut Ui) {
        self.area = ui.max_rect();
        if ui.rect_contains_pointer(self.area) {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
        }
        let (console, own) = (self.game.console(), self.own_pawn());
        let (world, camera) = (console.world(), self.camera());
        let ground = Canvas { painter: ui.painter_at(camera.floor()), camera };
        field::draw_floor(&ground);
        self.figures.draw_ground(&ground, world, own);
        let canvas = Canvas { painter: ui.painter_at(self.area), camera };
        field::draw_walls(&canvas);
        self.figures.draw_standing(&canvas, own, self.opened.elapsed().as_secs_f32());
        self.effects.draw(&canvas, &self.figures);
        self.figures.draw_labels(&canvas, world, self.inspector.inspected(console.view()));
        let seen = world.state::<Arena>().zip(console.player()).map(|(arena, player)| arena.widgets(player));
        let notice = notice(world);
        self.hud.draw_around(ui, camera.floor(), world, seen.into_iter().flatten().chain(&notice));
    }

    /// Prompts name the keys as the player knows them, on the device in use.
    fn name_keys(&mut self) {
        let (console, layout) = (self.game.console(), self.keyboard.layout.borrow());
        let hint = format!("F1 inspector   {} console", layout.name(Key::Backquote));
        self.hud = std::mem::take(&mut self.hud).hint(hint);
        self.hud.layout.clone_from(&layout);
        if let Some(input) = console.player().and_then(|player| console.world().input(player)) {
            self.hud.follow(input);
        }
    }

    fn show_controls(&mut self, ui: &mut Ui) {
        let console = self.game.console();
        let Some(input) = console.player().and_then(|player| console.world().input(player)) else { return };
        if let Some(edit) = self.screen.show(ui, input, &self.hud.layout) {
            self.screen.report(self.game.edit_profile(&edit));
        }
    }
}

/// What to say while there is nothing to play, and nothing on its way.
fn notice(world: &World) -> Option<Widget> {
    let text = match (world.progress(), world.experience()) {
        (None, None) if world.config().role.has_authority() => {
            "No mode is loaded. Pick one in the inspector."
        }
        (None, None) => "Waiting for the server's mode",
        _ => return None,
    };
    Some(Widget::new("menu", Content::Text(text.to_owned())))
}

impl eframe::App for App<'_> {
    /// The console's keys are taken out before the game ticks, so that the game's own are not a frame late.
    fn raw_input_hook(&mut self, _: &Context, input: &mut RawInput) {
        let was_typing = self.inspector.is_typing();
        self.inspector.take_keys(&mut input.events);
        let is_playing = !self.screen.is_open();
        let mut route = Route { screen: &mut self.screen, game: self.game };
        for event in &input.events {
            match *event {
                // The click that leaves the console fires no shot.
                Event::PointerButton { pressed: true, .. } if was_typing => {}
                Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, .. }
                    if is_playing && self.hud.click(pos).is_some() =>
                {
                    self.hud.click(pos).into_iter().for_each(|row| route.feed(row));
                }
                _ => self.devices.take(event, self.area, &mut route),
            }
        }
        if self.inspector.is_typing() && !was_typing {
            self.devices.release_all(&mut route);
        }
        self.keyboard.is_typing.set(self.inspector.is_typing());
    }

    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        let (camera, pawn) = (self.camera(), self.own_pawn().and_then(|pawn| self.figures.get(pawn)));
        let mut route = Route { screen: &mut self.screen, game: self.game };
        #[cfg(feature = "gamepad")]
        if self.gamepads.poll(&mut route) {
            // Otherwise the cursor would pull on the aim too.
            self.devices.forget_cursor();
        }
        let is_open = route.screen.is_open();
        if !std::mem::replace(&mut self.is_game_stopped, is_open) && is_open {
            self.devices.stop_game(route.game);
        }
        if !is_open {
            self.devices.point(|cursor| Some(camera.ground(cursor) - pawn?.at), &mut route);
        }

        let reports = self.game.advance();
        self.figures.update(self.game.console().world(), self.game.tick_fraction());
        self.effects.age(std::mem::replace(&mut self.advanced, Instant::now()).elapsed().as_secs_f32());
        reports.iter().for_each(|report| self.hear(report));

        if self.game.is_over() {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
        if self.game.console().world().experience().is_some() {
            context.request_repaint();
        } else {
            // The first build needs the processor more than its progress bar does.
            context.request_repaint_after(Duration::from_millis(80));
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        for line in self.inspector.show(ui, self.game.console().view()) {
            self.game.execute(&line);
        }
        self.name_keys();
        CentralPanel::no_frame().show(ui, |ui| {
            self.draw_arena(ui);
            self.show_controls(ui);
        });
    }

    fn clear_color(&self, _: &Visuals) -> [f32; 4] {
        theme::BACKDROP.to_normalized_gamma_f32()
    }
}
