//! One frame: input, ticks, drawing.

use std::cell::Cell;
use std::time::{Duration, Instant};

use eframe::egui::{CentralPanel, Context, CursorIcon, Event, RawInput, Rect, Ui, ViewportCommand, Visuals};
use playset::abilities::CueEvent;
use playset::services::{Content, Widget};
use playset::{Actor, EventKind, Report, World};
use playset_ui::{HudPainter, Inspector};

use super::devices::Devices;
use super::effects::Effects;
use super::figures::Figures;
use super::paint::{Camera, Canvas};
use super::{Game, field, theme};
use crate::Arena;

pub(super) struct App<'a> {
    game: &'a mut dyn Game,
    devices: Devices,
    #[cfg(feature = "gamepad")]
    gamepads: super::gamepad::Gamepads,
    /// Tells the event loop whose the keys are.
    is_typing: &'a Cell<bool>,
    figures: Figures,
    effects: Effects,
    hud: HudPainter,
    inspector: Inspector,
    /// The part of the window that the inspector leaves.
    area: Rect,
    opened: Instant,
    advanced: Instant,
}

impl<'a> App<'a> {
    pub fn new(game: &'a mut dyn Game, is_typing: &'a Cell<bool>) -> Self {
        Self {
            game,
            devices: Devices::default(),
            #[cfg(feature = "gamepad")]
            gamepads: super::gamepad::Gamepads::new(),
            is_typing,
            figures: Figures::default(),
            effects: Effects::default(),
            hud: HudPainter::default().hint("F1 inspector   ` console"),
            inspector: Inspector::default(),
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
        for event in &input.events {
            match event {
                // The click that leaves the console fires no shot.
                Event::PointerButton { pressed: true, .. } if was_typing => continue,
                Event::Key { pressed: true, .. } => self.hud.shows_gamepad = false,
                _ => {}
            }
            self.devices.take(event, self.area, self.game);
        }
        if self.inspector.is_typing() && !was_typing {
            self.devices.release_all(self.game);
        }
        self.is_typing.set(self.inspector.is_typing());
    }

    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        #[cfg(feature = "gamepad")]
        if self.gamepads.poll(self.game) {
            self.hud.shows_gamepad = true;
            // Otherwise the cursor would pull on the aim too.
            self.devices.forget_cursor();
        }
        let (camera, pawn) = (self.camera(), self.own_pawn().and_then(|pawn| self.figures.get(pawn)));
        self.devices.point(|cursor| Some(camera.ground(cursor) - pawn?.at), self.game);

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
        CentralPanel::no_frame().show(ui, |ui| self.draw_arena(ui));
    }

    fn clear_color(&self, _: &Visuals) -> [f32; 4] {
        theme::BACKDROP.to_normalized_gamma_f32()
    }
}
