//! `add_widgets`: HUD widgets for each local player whose pawn or controller is of a class.

use std::hash::{DefaultHasher, Hash, Hasher};

use playset_reader::Table;
use playset_sdk::prelude::*;
use playset_sdk::{HeldEffect, PlayerKind, Value};
use playset_services::{Badge, Charges, Color, Content, Hud, Panel, Widget};
use serde::Deserialize;

use crate::keys;

#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct AddWidgets {
    config: Value,
    #[serde(skip)]
    gauges: Vec<Gauge>,
    /// Each with a panel for each gauge.
    #[serde(skip)]
    viewers: Vec<(Player, Vec<Panel<Reading>>)>,
    /// Kept only for its memory.
    #[serde(skip)]
    players: Vec<Player>,
    /// Whether the definitions have been read since the mode last changed.
    #[serde(skip)]
    knows_charges: bool,
}

/// A widget as files have it.
pub(crate) struct Written {
    slot: String,
    attribute: Option<Name>,
    max: Option<Value>,
    ability: Option<Name>,
    effects: Option<bool>,
    input: Option<Name>,
    text: Option<String>,
    label: Option<String>,
    color: Option<Color>,
    icon: Option<String>,
}

/// A widget that has been checked.
struct Gauge {
    frame: Widget,
    label: String,
    source: Source,
    /// Whether the mode gives its ability `charges`.
    has_charges: bool,
}

#[derive(Clone, Copy)]
enum Source {
    Attribute(Name, Limit),
    Ability(Name, Option<Name>),
    Input(Name),
    Effects,
    Text,
}

#[derive(Clone, Copy)]
enum Limit {
    Attribute(Name),
    Number(f64),
}

/// All that a widget's content depends on, in a form that is cheap to take on every tick.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Absent,
    Present {
        part: f32,
        whole: f32,
        keys_revision: u32,
        charges: [u32; 2],
    },
    /// A digest of an actor's effects.
    Effects(Actor, u64),
}

impl GameFeatureAction for AddWidgets {
    fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        let (target, widgets) = keys::read(&self.config, read)?;
        for (index, widget) in widgets.into_iter().enumerate() {
            let gauge = widget.check(registrar).map_err(|error| error.at_item(index).at("widgets"))?;
            self.gauges.push(gauge);
        }
        if !registrar.role().has_display() {
            return Ok(());
        }
        let hud = registrar.service::<dyn Hud>()?;
        registrar.on_committed(|action, _| {
            action.knows_charges = false;
            Ok(())
        })?;
        registrar.on_tick(move |action, cx| action.refresh(cx, hud, target))
    }
}

impl AddWidgets {
    fn refresh(&mut self, cx: &mut Context, hud: Service<dyn Hud>, target: Name) -> Result<()> {
        if !hud.is_provided(cx) {
            self.viewers.clear();
            return Ok(());
        }
        if !std::mem::replace(&mut self.knows_charges, true) {
            for gauge in &mut self.gauges {
                if let Source::Ability(ability, _) = gauge.source {
                    gauge.has_charges =
                        cx.ability_definition(ability).is_ok_and(|it| it.get("charges").is_some());
                }
            }
        }
        cx.players(&mut self.players);
        self.players.retain(|&player| cx.player_kind(player) == Some(PlayerKind::Local));
        // The HUD takes a player's widgets away with the player.
        self.viewers.retain(|(viewer, _)| self.players.contains(viewer));
        for &player in &self.players {
            if self.viewers.iter().all(|&(viewer, _)| viewer != player) {
                self.viewers.push((player, self.gauges.iter().map(|_| Panel::new(hud)).collect()));
            }
        }
        for &mut (player, ref mut panels) in &mut self.viewers {
            let is_target = |&actor: &Actor| cx.class(actor).is_some_and(|class| class.is_a(target));
            let actor = cx.pawn(player).into_iter().chain([player.controller()]).find(is_target);
            for (gauge, panel) in self.gauges.iter().zip(panels) {
                // A hidden widget keeps its place in the slot.
                let reading =
                    actor.and_then(|actor| gauge.read(cx, player, actor)).unwrap_or(Reading::Absent);
                gauge.show(cx, panel, player, reading)?;
            }
        }
        Ok(())
    }
}

/// The class and the widgets.
pub(crate) fn read(table: &Table<'_>) -> Option<(Name, Vec<Written>)> {
    let target = keys::target(table);
    let widgets = table.required("widgets", "What to show").list(|widget| widget.table(Written::read));
    Some((target?, widgets))
}

impl Written {
    fn read(table: &Table<'_>) -> Option<Self> {
        let slot = table.required("slot", "Where it goes, such as status, abilities or keys").get();
        Some(Self {
            attribute: table.key("attribute", "Shows this attribute as a bar").get(),
            max: table.key("max", "The bar's end: a number or an attribute").get(),
            ability: table.key("ability", "Shows this ability's cooldown").get(),
            effects: table.key("effects", "Shows the lasting effects that have a label or an icon").get(),
            input: table.key("input", "Shows the key of this input action").get(),
            text: table.key("text", "Shows this text").get(),
            label: table.key("label", "What it is called").get(),
            color: table.key("color", "Red, green and blue, from 0 to 255").get(),
            icon: table.key("icon", "A PNG in assets/").get(),
            slot: slot?,
        })
    }

    fn check(self, registrar: &mut Registrar<AddWidgets>) -> Result<Gauge> {
        let input = self.input.map(|input| registrar.input_action(input).map_err(|error| error.at("input")));
        let (source, name) = match (self.attribute, self.ability, input.transpose()?, self.text) {
            (None, None, None, None) if self.effects == Some(true) => (Source::Effects, String::new()),
            _ if self.effects == Some(true) => {
                return Err(Error::new("a row of effects shows nothing else")
                    .help("give it a widget of its own")
                    .at("effects"));
            }
            (Some(attribute), None, None, None) => {
                (Source::Attribute(attribute, Limit::read(self.max.as_ref())?), attribute.to_string())
            }
            _ if self.max.is_some() && self.attribute.is_none() => {
                return Err(Error::new("`max` is only for an attribute").help("remove it").at("max"));
            }
            (None, Some(ability), input, None) => {
                registrar.ability_name(ability).map_err(|error| error.at("ability"))?;
                (Source::Ability(ability, input), ability.to_string())
            }
            (None, None, Some(input), None) => (Source::Input(input), input.to_string()),
            (None, None, None, Some(text)) if self.label.is_none() => (Source::Text, text),
            _ => {
                return Err(Error::new("a widget shows exactly one thing").help(
                    "give it `attribute` and `max`, `ability` and perhaps `input`, `input` alone, `effects = true`, \
                     or `text` with no `label`",
                ));
            }
        };
        let icon = self.icon.map(|icon| registrar.asset(&icon).map_err(|error| error.at("icon")));
        let icon = icon.transpose()?.map(|path| path.to_string_lossy().into_owned());
        let frame = Widget { icon, color: self.color, ..Widget::new(&self.slot, Content::Hidden) };
        Ok(Gauge { frame, label: self.label.unwrap_or(name), source, has_charges: false })
    }
}

impl Limit {
    fn read(max: Option<&Value>) -> Result<Self> {
        let help = "write `max = 100`, or the name of an attribute, as in `max = \"MaxHealth\"`";
        let max = max.ok_or_else(|| Error::new("a bar needs a `max`").help(help))?;
        let attribute = max.as_str().and_then(|name| Name::parse(name).ok()).map(Self::Attribute);
        attribute
            .or(max.as_f64().filter(|&max| max > 0.0).map(Self::Number))
            .ok_or_else(|| Error::new("`max` must be an attribute or above zero").help(help).at("max"))
    }
}

impl Gauge {
    fn read(&self, cx: &Context, player: Player, actor: Actor) -> Option<Reading> {
        let mut charges = [1, 1];
        let (part, whole) = match self.source {
            Source::Attribute(name, Limit::Number(max)) => (cx.attribute(actor, name)?, max),
            Source::Attribute(name, Limit::Attribute(max)) => {
                (cx.attribute(actor, name)?, cx.attribute(actor, max)?)
            }
            Source::Ability(ability, _) if !self.has_charges => {
                let cooldown = cx.has_ability(actor, ability).then(|| cx.cooldown(actor, ability))?;
                (cooldown.left, cooldown.total)
            }
            Source::Ability(ability, _) => {
                let held = cx.abilities(actor).find(|held| held.name == ability)?;
                charges = [held.charges, held.max_charges];
                (held.recharge.left, held.recharge.total)
            }
            Source::Effects => {
                let mut digest = DefaultHasher::new();
                for effect in cx.effects(actor).filter(|effect| !effect.suspended) {
                    (effect.name, effect.stacks, tenths(&effect).map(f32::to_bits)).hash(&mut digest);
                }
                return Some(Reading::Effects(actor, digest.finish()));
            }
            Source::Input(_) | Source::Text => (0.0, 0.0),
        };
        let shows_keys = matches!(self.source, Source::Ability(_, Some(_)) | Source::Input(_));
        let keys_revision = if shows_keys { cx.keys_revision(player) } else { 0 };
        Some(Reading::Present { part: part as f32, whole: whole as f32, keys_revision, charges })
    }

    fn show(
        &self,
        cx: &mut Context,
        panel: &mut Panel<Reading>,
        player: Player,
        reading: Reading,
    ) -> Result<()> {
        let frame = || Widget { player: Some(player), ..self.frame.clone() };
        match (reading, self.source) {
            (Reading::Effects(actor, _), _) => {
                panel.show_effects(cx, reading, |cx| Ok((frame(), badges(cx, actor))))
            }
            (
                Reading::Present { part: left, whole: total, charges: [ready, most], .. },
                Source::Ability(_, input),
            ) if most > 1 => panel.show_charges(cx, reading, |cx| {
                let key = input.map(|input| cx.keys(player, input).join(" ")).unwrap_or_default();
                Ok((frame(), Charges { label: self.label.clone(), key, ready, most, left, total }))
            }),
            _ => panel
                .show(cx, reading, |cx| Ok(Widget { content: self.content(cx, player, reading), ..frame() })),
        }
    }

    fn content(&self, cx: &Context, player: Player, reading: Reading) -> Content {
        let Reading::Present { part, whole, .. } = reading else { return Content::Hidden };
        let (label, keys) = (self.label.clone(), |input: Name| cx.keys(player, input).join(" "));
        match self.source {
            Source::Attribute(..) => Content::Bar { label, value: part, max: whole },
            Source::Ability(_, input) => Content::Cooldown {
                label,
                key: input.map(keys).unwrap_or_default(),
                left: part,
                total: whole,
            },
            Source::Input(input) => match keys(input) {
                keys if keys.is_empty() => Content::Hidden,
                keys => Content::List {
                    title: String::new(),
                    rows: vec![format!("{keys}\t{label}")],
                    selected: None,
                },
            },
            Source::Text => Content::Text(label),
            Source::Effects => Content::Hidden,
        }
    }
}

/// The seconds that an effect has left, rounded up to tenths, and those in all.
fn tenths(effect: &HeldEffect) -> [f32; 2] {
    effect.time.map_or([0.0; 2], |time| [((time.left * 10.0).ceil() / 10.0) as f32, time.total as f32])
}

fn badges(cx: &Context, actor: Actor) -> Vec<Badge> {
    Vec::from_iter(cx.effects(actor).filter(|effect| !effect.suspended).filter_map(|effect| {
        let definition = cx.effect_definition(effect.name).ok()?;
        let [label, icon] = ["label", "icon"].map(|key| definition[key].as_str().map(str::to_owned));
        let label = label.or_else(|| icon.as_ref().map(|_| effect.name.to_string()))?;
        let [left, total] = tenths(&effect);
        Some(Badge { label, icon, stacks: effect.stacks, left, total })
    }))
}
