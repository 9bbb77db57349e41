//! Every command of the console.

use super::grammar::{Call, Command, Outcome, error, refusal};
use super::{Step, actors, bindings, inspect, modes, overrides, players};

const fn command(usage: &'static str, run: fn(&mut Call<'_>) -> Outcome, about: &'static str) -> Command {
    Command { usage, about, run }
}

pub(super) const ALL: &[Command] = &[
    command("tick [N]", tick, "advance the selected world"),
    command("enable FEATURE [--force]", modes::enable, "add a feature, with what it requires"),
    command(
        "disable FEATURE [--cascade] [--force]",
        modes::disable,
        "take a feature out, or also what requires it",
    ),
    command("reload FEATURE [--force]", modes::reload, "swap in a feature's newest build and version"),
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
    command("rebind [ACTION] [KEY] [--from KEY]", bindings::rebind, "choose an action's key, or list keys"),
    command("unbind ACTION [--from KEY]", bindings::unbind, "go back to an action's default keys"),
    command("activate ACTOR ABILITY", actors::activate, "try an ability"),
    command("apply ACTOR EFFECT", actors::apply, "apply an effect"),
    command("tag ACTOR +TAG|-TAG", actors::tag, "add or remove one count of a loose tag"),
    command("cheat cooldowns|costs on|off", actors::cheat, "while on, abilities ignore that"),
    command("state", inspect::state, "print the selected world"),
    command("why NAME [--actor ACTOR]", inspect::why, "say who owns a feature, context, ability or tag"),
    command("ledger [NAME] [--actor ACTOR]", inspect::ledger, "list what all owners, or one, have added"),
    command("expect EVENT [KEY=VALUE…]", expect, "fail unless such an event came since the last expect"),
    command("help [COMMAND]", inspect::help, "list the commands"),
    command("quit", |_| Ok(Step::Quit), "end the run"),
];

pub(super) fn find(name: &str) -> Option<&'static Command> {
    ALL.iter().find(|command| command.name() == name)
}

fn tick(call: &mut Call<'_>) -> Outcome {
    let Some(text) = call.optional(0) else { return Ok(Step::Tick(1)) };
    text.parse().map(Step::Tick).map_err(|_| {
        error(format!("`{text}` is not a number of ticks"), "give a whole number, as in `tick 60`")
    })
}

fn expect(call: &mut Call<'_>) -> Outcome {
    call.console.history.expect(&call.arguments.words).map_err(refusal)?;
    Ok(Step::Done)
}
