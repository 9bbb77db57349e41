//! Every command of the console.

use playset_core::nearest;

use super::grammar::{Call, Command, Outcome, error, refusal};
use super::line::Step;
use super::state::State;
use super::{actors, bindings, inspect, modes, operating, overrides, players, saves};
use crate::World;

const fn command(usage: &'static str, run: fn(&mut Call<'_, '_>) -> Outcome, about: &'static str) -> Command {
    Command { usage, about, run }
}

/// The commands of release 1.0. They hide a pack's command of the same name, so this list never grows.
const FIRST: &[Command] = &[
    command("tick [N]", tick, "advance the selected world"),
    command(
        "enable FEATURE [--cascade] [--force] [--keep]",
        modes::enable,
        "add a feature, or also what was disabled with it",
    ),
    command(
        "disable FEATURE [--cascade] [--force] [--keep]",
        modes::disable,
        "take a feature out, or also what requires it",
    ),
    command(
        "reload [FEATURE…] [--fresh] [--force]",
        modes::reload,
        "swap in their newest builds, or all that has changed",
    ),
    command(
        "switch EXPERIENCE [--fresh] [--force]",
        modes::switch,
        "change the mode, or also restart what is shared",
    ),
    command("block FEATURE", overrides::block, "keep a feature out of every world, for good"),
    command("unblock FEATURE", overrides::unblock, "lift a block"),
    command("pin FEATURE@VERSION", overrides::pin, "fix a version in every world, for good"),
    command("unpin FEATURE", overrides::unpin, "lift a pin"),
    command("world NAME [EXPERIENCE]", modes::world, "select a world, creating it if it is new"),
    command("spawn NAME CLASS [X Y]", actors::spawn, "add an actor"),
    command("despawn ACTOR", actors::despawn, "remove an actor"),
    command("possess ACTOR", players::possess, "make an actor the player's pawn"),
    command("unpossess", players::unpossess, "leave the player without a pawn"),
    command("press KEY", players::press, "hold a key down"),
    command("release KEY", players::release, "let a key go"),
    command("axis KEY X [Y]", players::axis, "set an axis, which keeps its value"),
    command("player NAME [--bot]", players::player, "select a player, adding it if it is new"),
    command(
        "rebind [ACTION] [KEY] [--from KEY] [--add] [--swap] [--replace] [--toggle] [--hold]",
        bindings::rebind,
        "choose an action's key, or list keys",
    ),
    command("unbind ACTION [--from KEY]", bindings::unbind, "go back to an action's default keys"),
    command("activate ACTOR ABILITY", actors::activate, "try an ability"),
    command("apply ACTOR EFFECT [NAME=NUMBER…] [--by ACTOR]", actors::apply, "apply an effect"),
    command("tag ACTOR +TAG|-TAG", actors::tag, "add or remove one count of a loose tag"),
    command("cheat cooldowns|costs on|off", actors::cheat, "while on, abilities ignore that"),
    command("state", inspect::state, "print the selected world"),
    command("why NAME [--actor ACTOR]", inspect::why, "say who owns a feature, context, ability or tag"),
    command("ledger [NAME] [--actor ACTOR]", inspect::ledger, "list what all owners, or one, have added"),
    command("expect EVENT [KEY=VALUE…]", expect, "fail unless such an event came since the last expect"),
    command("help [COMMAND]", help, "list the commands"),
    command("quit", |_| Ok(Step::Quit), "end the run"),
];

/// The commands that came later. Each gives way to a pack's command of the same name.
const LATER: &[Command] = &[
    command("save FILE [--actor ACTOR]", saves::save, "save the selected world, or one actor"),
    command(
        "load FILE [--fresh FEATURE] [--force]",
        saves::load,
        "load a save, or without a feature's state",
    ),
    command(
        "load-actor FILE [--player NAME]",
        saves::load_actor,
        "add a saved actor, or make it a player's pawn",
    ),
    command(
        "players",
        operating::players,
        "list the players, with the address and round trip of each client",
    ),
    command("kick NAME [REASON…]", operating::kick, "drop a player's client, and tell it why"),
    command("drain [SECONDS]", operating::drain, "refuse new clients, and end once empty or after that time"),
    command("profile [on|off]", operating::profile, "say what each feature costs, dearest first"),
    command(
        "trace ACTOR on|off",
        operating::trace,
        "report its attributes, effects and tags, with their causes",
    ),
    command(
        "option [NAME] [VALUE] [--reset]",
        bindings::option,
        "set one of the player's options, or list them",
    ),
    command("set ACTOR ATTRIBUTE VALUE", actors::set, "set the base of an attribute"),
    command(
        "describe",
        inspect::describe,
        "list what a pack can use, with the classes and tags in this world",
    ),
];

/// What the first word of a line stands for.
#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    BuiltIn(&'static Command),
    Pack { name: &'static str, about: &'a str },
}

impl Meaning<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::BuiltIn(command) => command.name(),
            Self::Pack { name, .. } => name,
        }
    }
}

/// Every command of a world. Of those that share a name, the first counts.
fn all(world: &World) -> impl Iterator<Item = Meaning<'_>> {
    let packs = world.commands().map(|(name, about)| Meaning::Pack { name: name.as_str(), about });
    FIRST.iter().map(Meaning::BuiltIn).chain(packs).chain(LATER.iter().map(Meaning::BuiltIn))
}

/// The commands that a line can run, each name once.
pub(super) fn usable<'a>(state: &State, world: &'a World) -> Vec<Meaning<'a>> {
    let mut seen = std::collections::BTreeSet::new();
    all(world).filter(|meaning| state.allows(meaning.name()) && seen.insert(meaning.name())).collect()
}

pub(super) fn find<'a>(state: &State, world: &'a World, name: &str) -> Outcome<Meaning<'a>> {
    match all(world).find(|meaning| meaning.name() == name) {
        Some(meaning) if state.allows(name) => Ok(meaning),
        Some(_) => Err(error(format!("this game does not allow `{name}`"), "`help` lists what it allows")),
        None => {
            let near = nearest(name, usable(state, world).into_iter().map(Meaning::name));
            let help =
                near.map_or_else(|| "`help` lists them".to_owned(), |near| format!("did you mean `{near}`?"));
            Err(error(format!("there is no command `{name}`"), help))
        }
    }
}

fn help(call: &mut Call<'_, '_>) -> Outcome {
    let wanted = match call.optional(0) {
        Some(name) => vec![find(call.console.state, call.world(), name)?],
        None => usable(call.console.state, call.world()),
    };
    let lines = Vec::from_iter(wanted.into_iter().map(|meaning| {
        let (usage, about) = match meaning {
            Meaning::BuiltIn(command) => (command.usage, command.about),
            Meaning::Pack { name, about } => (name, about),
        };
        format!("{usage:<37}  {about}")
    }));
    call.console.answer("help", lines.join("\n"));
    Ok(Step::Done)
}

fn tick(call: &mut Call<'_, '_>) -> Outcome {
    let Some(text) = call.optional(0) else { return Ok(Step::Tick(1)) };
    text.parse().map(Step::Tick).map_err(|_| {
        error(format!("`{text}` is not a number of ticks"), "give a whole number, as in `tick 60`")
    })
}

fn expect(call: &mut Call<'_, '_>) -> Outcome {
    call.console.state.history.expect(&call.arguments.words).map_err(refusal)?;
    Ok(Step::Done)
}
