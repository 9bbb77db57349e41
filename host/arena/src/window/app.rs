//! One frame: input, ticks, drawing.

use std::time::{Duration, Instant};

use eframe::egui::{
    self, CentralPanel, Context, CursorIcon, Event, RawInput, Rect, Ui, ViewportCommand, Visuals,
};
use playset::abilities::CueEvent;
use playset::{Actor, EventKind, Report};

use super::devices::Devices;
use super::effects::Effects;
use super::figures::Figures;
use super::hud::Hud;
use super::inspector::{Inspector, Typed};
use super::paint::{Camera, Canvas};
use super::{Game, field, hud, theme};

pub(super) struct App<'a> {
    game: &'a mut dyn Game,
    devices: Devices,
    #[cfg(feature = "gamepad")]
    gamepads: super::gamepad::Gamepads,
    /// Events that came after a console key in the same frame, and wait for it to be acted on.
    postponed: Vec<Event>,
    figures: Figures,
    effects: Effects,
    hud: Hud,
    inspector: Inspector,
    /// The part of the window that the inspector leaves.
    area: Rect,
    opened: Instant,
    advanced: Instant,
}

impl<'a> App<'a> {
    pub fn new(game: &'a mut dyn Game) -> Self {
        Self {
            game,
            devices: Devices::default(),
            #[cfg(feature = "gamepad")]
            gamepads: super::gamepad::Gamepads::new(),
            postponed: Vec::new(),
            figures: Figures::default(),
            effects: Effects::default(),
            hud: Hud::default(),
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
        Camera::fit(hud::between_bands(self.area))
    }

    /// Gives an event to the window, the console or the game, and says whether egui should see it too.
    fn route(&mut self, event: &Event) -> bool {
        let was_typing = self.inspector.is_typing();
        match *event {
            Event::Key { key: egui::Key::F1, pressed, .. } => self.inspector.on_toggle_key(pressed),
            Event::Key { physical_key: Some(egui::Key::Backtick), pressed: true, .. } => {
                self.inspector.on_console_key();
                if !was_typing {
                    self.devices.release_all(self.game);
                }
            }
            Event::Key { key, pressed: true, .. } if was_typing => match Typed::of(key) {
                Some(typed) => self.inspector.on_typed(typed),
                None => return true,
            },
            Event::Key { .. } | Event::Text(_) | Event::Ime(_) if was_typing => return true,
            Event::Key { .. } => {
                self.hud.shows_gamepad = false;
                self.devices.take(event, self.area, self.game);
            }
            Event::Text(_) | Event::Ime(_) => {}
            Event::PointerButton { pos, pressed: true, .. } if was_typing && self.area.contains(pos) => {
                self.inspector.on_typed(Typed::Leave);
                return true;
            }
            _ => {
                self.devices.take(event, self.area, self.game);
                return true;
            }
        }
        false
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
        self.figures.draw_labels(&canvas, world, self.inspector.inspected(console));
        self.hud.draw(&canvas.painter, camera.floor(), console);
    }
}

impl eframe::App for App<'_> {
    /// Keys go to the game or to the console and never to both, so Space cannot also press a button.
    fn raw_input_hook(&mut self, _: &Context, input: &mut RawInput) {
        let mut events = std::mem::take(&mut self.postponed);
        events.append(&mut input.events);
        let mut events = events.into_iter().peekable();
        while let Some(event) = events.next_if(|_| !self.inspector.has_key_to_act_on()) {
            if let Event::Key { physical_key: Some(egui::Key::Backtick), pressed: true, .. } = event {
                events.next_if(|next| matches!(next, Event::Text(_)));
            }
            if self.route(&event) {
                input.events.push(event);
            }
        }
        self.postponed.extend(events);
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
        let was_typing = self.inspector.is_typing();
        for line in self.inspector.show(ui, self.game.console()) {
            self.game.execute(&line);
        }
        if self.inspector.is_typing() && !was_typing {
            self.devices.release_all(self.game);
        }
        CentralPanel::no_frame().show(ui, |ui| self.draw_arena(ui));
    }

    fn clear_color(&self, _: &Visuals) -> [f32; 4] {
        theme::BACKDROP.to_normalized_gamma_f32()
    }
}
