//! The `hud` service, as a list of widgets for the game to draw.

use std::any::Any;
use std::collections::BTreeMap;

use playset_sdk::{Context, Player, Result, Ticket};
use playset_services::{Badge, Content, Hud, Widget, WidgetId};

use crate::HostBuilder;

/// What packs show on one world's HUD, as data for the game's own UI. A widget goes when the feature that
/// showed it does, and with its player. A row of effects is a [`Content::Cooldown`] for each, in the row's slot.
///
/// ```
/// use playset::services::Content;
/// use playset::{Change, Host, PlayerKind, Widgets, WorldConfig};
///
/// let mode = r#"
///     pawn = "Pawn"
///     actions = [{ type = "add_widgets", target = "Pawn", widgets = [{ slot = "prompt", text = "Run!" }] }]
/// "#;
/// let host = Widgets::install(Host::builder()).experience("chase", mode).build()?;
/// let mut world = host.world(WorldConfig::default());
/// let player = world.add_player(PlayerKind::Local);
/// world.apply(Change::switch("chase"))?;
/// world.tick();
///
/// let widget = world.state::<Widgets>().unwrap().seen_by(player).next().unwrap();
/// assert_eq!((widget.slot.as_str(), &widget.content), ("prompt", &Content::Text("Run!".into())));
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[derive(Debug, Default)]
#[doc(alias = "hud")]
pub struct Widgets {
    /// Each with the ticket of its undo. Ids only grow, so these are oldest first.
    shown: BTreeMap<WidgetId, (Widget, Ticket)>,
    /// The tiles of each row of effects. They are widgets too.
    rows: BTreeMap<WidgetId, Vec<WidgetId>>,
    issued: u64,
}

impl Widgets {
    /// Provides the `hud` service. Each world then has its widgets in `world.state::<Widgets>()`.
    pub fn install(host: HostBuilder) -> HostBuilder {
        Self::install_in(host.state(Self::default), |widgets: &mut Self| widgets)
    }

    /// Provides the `hud` service, with widgets that the game keeps in a state of its own, which it lends
    /// with [`World::with`](crate::World::with) or adds with [`HostBuilder::state`].
    pub fn install_in<G: Any + Send>(host: HostBuilder, find: fn(&mut G) -> &mut Self) -> HostBuilder {
        host.service::<dyn Hud, _>(Provider(find))
    }

    /// Every widget, oldest first. An id stays the same for as long as its widget is shown.
    pub fn iter(&self) -> impl Iterator<Item = (WidgetId, &Widget)> {
        self.shown.iter().map(|(&id, (widget, _))| (id, widget))
    }

    /// The widgets for this player and those for everybody, oldest first.
    pub fn seen_by(&self, player: Player) -> impl Iterator<Item = &Widget> {
        let all = self.iter().map(|(_, widget)| widget);
        all.filter(move |widget| widget.player.is_none_or(|only| only == player))
    }
}

struct Provider<G>(fn(&mut G) -> &mut Widgets);

impl<G> Clone for Provider<G> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<G: Any + Send> Provider<G> {
    fn edit<T>(&self, cx: &mut Context, edit: impl FnOnce(&mut Widgets) -> T) -> Result<T> {
        cx.with_game(|game: &mut G| edit(self.0(game)))
    }

    fn remove_tiles(&mut self, cx: &mut Context, row: WidgetId) -> Result<()> {
        let tiles = self.edit(cx, |widgets| widgets.rows.remove(&row))?;
        tiles.into_iter().flatten().try_for_each(|tile| self.remove(cx, tile))
    }
}

impl<G: Any + Send> Hud for Provider<G> {
    fn show(&mut self, cx: &mut Context, widget: Widget) -> Result<WidgetId> {
        let id = self.edit(cx, |widgets| {
            widgets.issued += 1;
            WidgetId(widgets.issued)
        })?;
        let undo = cx.on_undo(widget.player.map(Player::controller), move |hud: &mut Self, cx| {
            hud.edit(cx, |widgets| _ = (widgets.shown.remove(&id), widgets.rows.remove(&id)))
        })?;
        self.edit(cx, |widgets| widgets.shown.insert(id, (widget, undo)))?;
        Ok(id)
    }

    fn update(&mut self, cx: &mut Context, widget: WidgetId, content: Content) -> Result<()> {
        self.remove_tiles(cx, widget)?;
        self.edit(cx, |widgets| {
            if let Some((widget, _)) = widgets.shown.get_mut(&widget) {
                widget.content = content;
            }
        })
    }

    fn remove(&mut self, cx: &mut Context, widget: WidgetId) -> Result<()> {
        self.remove_tiles(cx, widget)?;
        self.edit(cx, |widgets| widgets.shown.remove(&widget))?.map_or(Ok(()), |(_, undo)| cx.withdraw(undo))
    }

    fn update_effects(&mut self, cx: &mut Context, row: WidgetId, effects: Vec<Badge>) -> Result<()> {
        let found = self.edit(cx, |widgets| {
            let (frame, _) = widgets.shown.get_mut(&row)?;
            frame.content = Content::Hidden;
            Some((frame.clone(), widgets.rows.remove(&row).unwrap_or_default()))
        })?;
        let Some((frame, mut tiles)) = found else { return Ok(()) };
        for spare in tiles.split_off(effects.len().min(tiles.len())) {
            self.remove(cx, spare)?;
        }
        for (at, Badge { label, icon, stacks, left, total }) in effects.into_iter().enumerate() {
            let label = if stacks > 1 { format!("{label} ×{stacks}") } else { label };
            let tile = Widget {
                icon,
                content: Content::Cooldown { label, key: String::new(), left, total },
                ..frame.clone()
            };
            match tiles.get(at) {
                Some(id) => {
                    _ = self.edit(cx, |widgets| widgets.shown.get_mut(id).map(|shown| shown.0 = tile))?
                }
                None => tiles.push(self.show(cx, tile)?),
            }
        }
        self.edit(cx, |widgets| _ = widgets.rows.insert(row, tiles))
    }

    fn widgets(&mut self, cx: &mut Context) -> Result<Vec<Widget>> {
        self.edit(cx, |widgets| widgets.iter().map(|(_, widget)| widget.clone()).collect())
    }
}
