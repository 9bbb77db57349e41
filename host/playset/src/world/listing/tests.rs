//! Shows that comparing ledgers and snapshots finds a leak, by leaving out each inverse in turn.

use playset_sdk::prelude::*;
use playset_sdk::{Pack, PlayerKind};
use serde_json::json;

use crate::world::ledger::{Author, Grant, Token};
use crate::{Change, Host, LedgerEntry, Snapshot, World, WorldConfig};

struct Everything;

impl Feature for Everything {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
        let set = registrar.ability_set(json!({ "attributes": { "Health": 1 } }))?;
        registrar.on_extension("Pawn", move |_, cx, pawn, event| {
            if !event.is_arrival() {
                return Ok(());
            }
            cx.give(pawn, set)?;
            cx.add_context(pawn, "air")?;
            cx.add_tag(pawn, "Marked")?;
            cx.block_input(pawn, "Fly", true)?;
            cx.inhibit(pawn, true)?;
            cx.apply(pawn, "glow", None)?;
            cx.add_component(pawn, "Wings", &2)?;
            cx.set_component(pawn, "Wings", &3)?;
            cx.replicate("score", Some(pawn), &7)?;
            cx.replicate("score", None, &7)?;
            cx.spawn("Drone").map(drop)
        })?;
        Ok(Self)
    }
}

static EVERYTHING: Pack = Pack::new::<Everything>("name = 'everything'\nversion = '1.0.0'\nlibrary = 'code'");

/// The mode holds most of what the pack adds too, so that a snapshot alone would show nothing.
const MODE: &str = "
    pawn = 'Pawn'
    input_actions.Fly = {}
    input_contexts.air.mappings = [{ action = 'Fly', key = 'F' }]
    effects.glow.duration = 'infinite'
    actions = [
        { type = 'add_abilities', target = 'Pawn', attributes.Health = 1, tags = ['Marked'], effects = ['glow'] },
        { type = 'add_components', target = 'Pawn', components.Wings = 3 },
    ]";

fn trace(world: &mut World) -> (Snapshot, Vec<LedgerEntry>) {
    (world.snapshot(), world.ledger())
}

/// Whether a trace is left after `sabotage` has had the pack's entries, oldest first, and the pack has gone.
fn leaves_a_trace(sabotage: impl FnOnce(&mut World, &[Token])) -> bool {
    let host = Host::builder().link(&EVERYTHING).experience("main", MODE).build().unwrap();
    let mut world = host.world(WorldConfig::default());
    world.add_player(PlayerKind::Local);
    world.apply(Change::switch("main")).unwrap();
    let before = trace(&mut world);
    world.apply(Change::enable("everything")).unwrap();
    let pack = *world.0.units.order().last().unwrap();
    let mut tokens = Vec::from_iter(world.0.ledger.of_owner(pack).map(|(token, _)| token));
    tokens.reverse();
    assert_eq!(tokens.len(), 11);
    sabotage(&mut world, &tokens);
    world.apply(Change::disable("everything")).unwrap();
    trace(&mut world) != before
}

#[test]
fn with_every_inverse_nothing_remains() {
    assert!(!leaves_a_trace(|_, _| ()));
}

#[test]
fn leaving_out_any_one_inverse_leaves_a_trace() {
    for at in 0..11 {
        assert!(leaves_a_trace(|world, tokens| _ = world.0.ledger.remove(tokens[at])), "entry {at}");
    }
}

#[test]
fn an_entry_whose_owner_is_gone_is_listed() {
    let host = Host::builder().link(&EVERYTHING).build().unwrap();
    let mut world = host.world(WorldConfig::default());
    world.apply(Change::enable("everything")).unwrap();
    let pack = *world.0.units.order().last().unwrap();
    world.apply(Change::disable("everything")).unwrap();
    let by = Author { owner: pack, maker: pack, ..Author::GAME };
    world.0.ledger.add(Grant::Timer, None, by);
    assert_eq!(
        Vec::from_iter(world.ledger().into_iter().map(|it| (it.owner, it.kind))),
        [("an owner that is gone".into(), "timer")]
    );
}
