//! The menu of game modes. It needs no pawn: its contexts go on the controller.

use playset_sdk::prelude::*;
use playset_sdk::{ExperienceInfo, PlayerKind};
use playset_services::{Content, Hud, Panel, Widget};

playset_sdk::export!(FrontEnd);

#[derive(serde::Deserialize)]
struct Settings {
    title: String,
    always_open: bool,
    first: Vec<String>,
    hidden: Vec<String>,
}

struct FrontEnd {
    settings: Settings,
    hud: Service<dyn Hud>,
    context: Name,
    menus: Vec<Menu>,
}

/// An open menu.
struct Menu {
    player: Player,
    modes: Vec<ExperienceInfo>,
    cursor: usize,
    panel: Panel<usize>,
}

#[derive(Clone, Copy)]
enum Command {
    Toggle,
    Choose,
    /// On this row, counted from 1.
    Click(usize),
    Up,
    Down,
}

impl Feature for FrontEnd {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        for (action, command) in [
            ("MenuToggle", Command::Toggle),
            ("MenuChoose", Command::Choose),
            ("MenuUp", Command::Up),
            ("MenuDown", Command::Down),
        ] {
            registrar.on_input(action, move |this, cx, input| match input.phase {
                Phase::Triggered => this.obey(cx, input.player, command),
                _ => Ok(()),
            })?;
        }
        registrar.on_input("MenuClick", |this, cx, input| match input.phase {
            Phase::Triggered => this.obey(cx, input.player, Command::Click(input.value[0] as usize)),
            _ => Ok(()),
        })?;
        registrar.on_extension("Controller", |this, cx, controller, event| {
            let player = Player::from_controller(controller);
            if event.is_departure() {
                this.menus.retain(|menu| menu.player != player);
            }
            if event.is_arrival() && this.settings.always_open { this.open(cx, player) } else { Ok(()) }
        })?;
        let context = registrar.input_context("front_end_open")?;
        Ok(Self { settings, hud: registrar.service()?, context, menus: Vec::new() })
    }
}

impl FrontEnd {
    fn obey(&mut self, cx: &mut Context, player: Player, command: Command) -> Result<()> {
        let Some(menu) = self.menus.iter_mut().find(|menu| menu.player == player) else {
            return if matches!(command, Command::Toggle) { self.open(cx, player) } else { Ok(()) };
        };
        let count = menu.modes.len().max(1);
        match command {
            Command::Toggle if self.settings.always_open => {}
            Command::Toggle => return self.close(cx, player),
            Command::Choose => return menu.start(cx, menu.cursor),
            Command::Click(row) => return menu.start(cx, row.wrapping_sub(1)),
            Command::Up => menu.cursor = (menu.cursor + count - 1) % count,
            Command::Down => menu.cursor = (menu.cursor + 1) % count,
        }
        menu.draw(cx, &self.settings.title)
    }

    /// Only somebody at the machine that runs the world may choose its mode.
    fn open(&mut self, cx: &mut Context, player: Player) -> Result<()> {
        if cx.player_kind(player) != Some(PlayerKind::Local) || !cx.role().has_authority() {
            return Ok(());
        }
        let Settings { first, hidden, title, .. } = &self.settings;
        let mut modes = cx.experiences()?;
        modes.retain(|mode| !hidden.contains(&mode.name));
        modes.sort_by_key(|mode| first.iter().position(|name| *name == mode.name).unwrap_or(first.len()));
        cx.add_context(player.controller(), self.context)?;
        self.menus.push_mut(Menu { player, modes, cursor: 0, panel: Panel::new(self.hud) }).draw(cx, title)
    }

    fn close(&mut self, cx: &mut Context, player: Player) -> Result<()> {
        let Some(at) = self.menus.iter().position(|menu| menu.player == player) else { return Ok(()) };
        self.menus.remove(at).panel.hide(cx)?;
        cx.remove_context(player.controller(), self.context)
    }
}

impl Menu {
    fn start(&self, cx: &mut Context, row: usize) -> Result<()> {
        self.modes.get(row).map_or(Ok(()), |mode| cx.switch_fresh(&mode.name))
    }

    fn draw(&mut self, cx: &mut Context, title: &str) -> Result<()> {
        self.panel.show(cx, self.cursor, |_| {
            let rows = self.modes.iter().map(|mode| format!("{}\t{}", mode.title, mode.description));
            let selected = (!self.modes.is_empty()).then_some(self.cursor as u32);
            let list = Content::List { title: title.to_owned(), rows: rows.collect(), selected };
            Ok(Widget { player: Some(self.player), ..Widget::new("menu", list) })
        })
    }
}
