//! A menu in an input context of its own. The timing of its cursor is in `feature.toml`.

use playset_sdk::PlayerKind;
use playset_sdk::prelude::*;
use playset_services::{Content, Hud, Panel, Widget};

playset_sdk::export!(Zodiac);

const SIGNS: [(&str, &str); 12] = [
    ("Aries", "the Ram"),
    ("Taurus", "the Bull"),
    ("Gemini", "the Twins"),
    ("Cancer", "the Crab"),
    ("Leo", "the Lion"),
    ("Virgo", "the Maiden"),
    ("Libra", "the Scales"),
    ("Scorpio", "the Scorpion"),
    ("Sagittarius", "the Archer"),
    ("Capricorn", "the Goat"),
    ("Aquarius", "the Water Bearer"),
    ("Pisces", "the Fish"),
];

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
enum What {
    Opened,
    Moved,
    Chosen,
    Closed,
}

/// The fields of the event `zodiac`.
#[derive(serde::Serialize)]
struct Report {
    what: What,
    sign: &'static str,
}

struct Zodiac {
    hud: Service<dyn Hud>,
    context: Name,
    menus: Vec<Menu>,
}

struct Menu {
    player: Player,
    open: bool,
    cursor: usize,
    panel: Panel<usize>,
}

impl Feature for Zodiac {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
        for (action, what, step) in [
            ("ZodiacOpen", What::Opened, 0),
            ("ZodiacClose", What::Closed, 0),
            ("ZodiacChoose", What::Chosen, 0),
            ("ZodiacUp", What::Moved, SIGNS.len() - 1),
            ("ZodiacDown", What::Moved, 1),
        ] {
            registrar.on_input(action, move |this, cx, input| match input.phase {
                Phase::Triggered => this.act(cx, input.player, what, |cursor| cursor + step),
                _ => Ok(()),
            })?;
        }
        registrar.on_input("ZodiacClick", |this, cx, input| {
            match (input.phase, input.value[0] as usize) {
                (Phase::Triggered, row @ 1..=12) => this.act(cx, input.player, What::Chosen, |_| row - 1),
                _ => Ok(()),
            }
        })?;
        registrar.on_extension("Controller", |this, cx, controller, event| {
            let player = Player::from_controller(controller);
            if event.is_arrival() && cx.player_kind(player) == Some(PlayerKind::Local) {
                this.menus.push(Menu { player, open: false, cursor: 0, panel: Panel::new(this.hud) });
            } else if event.is_departure() {
                this.menus.retain(|menu| menu.player != player);
            }
            Ok(())
        })?;
        Ok(Self {
            hud: registrar.service()?,
            context: registrar.input_context("zodiac_open")?,
            menus: Vec::new(),
        })
    }
}

impl Zodiac {
    fn act(
        &mut self,
        cx: &mut Context,
        player: Player,
        what: What,
        to: impl Fn(usize) -> usize,
    ) -> Result<()> {
        let fits = |menu: &&mut Menu| menu.player == player && menu.open != (what == What::Opened);
        let Some(menu) = self.menus.iter_mut().find(fits) else { return Ok(()) };
        let controller = player.controller();
        menu.cursor = to(menu.cursor) % SIGNS.len();
        menu.open = matches!(what, What::Opened | What::Moved);
        cx.emit("zodiac", Some(controller), &Report { what, sign: SIGNS[menu.cursor].0 })?;
        if !menu.open {
            cx.remove_context(controller, self.context)?;
            return menu.panel.hide(cx);
        }
        if what == What::Opened {
            cx.add_context(controller, self.context)?;
        }
        menu.panel.show(cx, menu.cursor, |_| {
            let rows = SIGNS.iter().map(|(sign, figure)| format!("{sign}\t{figure}")).collect();
            let list = Content::List { title: "Zodiac".into(), rows, selected: Some(menu.cursor as u32) };
            Ok(Widget { player: Some(player), ..Widget::new("menu", list) })
        })
    }
}
