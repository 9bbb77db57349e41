//! What each function of the host costs a pack, and what is checked before it runs.

/// What is checked beside the arguments' form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Check {
    Nothing,
    /// The first argument is an activation of one of the instance's own abilities.
    Activation,
    /// The same, and the call starts a task.
    Task,
    /// The first argument is a method of a service that the manifest lists.
    Method,
    /// A declared service or method is one that the manifest provides.
    Declaration,
    /// The pack may ask for a change of mode.
    ChangeMode,
}

#[derive(Clone, Copy)]
pub(crate) struct Rule {
    /// In fuel, beside that of the bytes which cross.
    pub(crate) price: u32,
    /// Whether it costs one more for each of the world's actors.
    pub(crate) scans: bool,
    /// Whether the host may hold more for the pack after it.
    pub(crate) adds: bool,
    /// How many events it counts as.
    pub(crate) events: u16,
    pub(crate) check: Check,
}

/// The price of entering an instance.
pub(crate) const ENTRY: u64 = 200;
/// What an error costs beside its call. The host words it, and looks for a near name.
pub(crate) const FAILURE: u64 = 5_000;
/// How many bytes cross for one unit of fuel.
pub(crate) const BYTES_A_UNIT: usize = 4;

pub(crate) const READ: Rule = Rule { price: 50, scans: false, adds: false, events: 0, check: Check::Nothing };
const ADD: Rule = Rule { price: 400, adds: true, ..READ };
const EVENT: Rule = Rule { price: 400, events: 1, ..READ };
const BOTH: Rule = Rule { events: 1, ..ADD };

/// A function that is not named here counts as both an addition and an event.
pub(crate) fn rule(function: &str) -> Rule {
    match function {
        "tick" | "tick_rate" | "random" | "draw" | "is_active" | "charge_caller" | "as_play"
        | "keep_local" | "cause" | "because" | "class" | "actor_name" | "find_actor" | "init_state"
        | "component" | "has_tag" | "attribute" | "ability_state" | "cooldown" | "attribute_at"
        | "effect_at" | "ability_at" | "role" | "actor_role" | "replicated" | "server_tick"
        | "unconfirmed_ticks" | "player_kind" | "player_name" | "pawn" | "player_of" | "is_bound"
        | "inject" | "action" | "keys_revision" | "is_provided" | "is_away" | "is_crossing_view" => READ,
        "list_actors" | "list_players" | "sightings" => Rule { scans: true, ..READ },
        "keys" | "account" | "player_option" => Rule { price: 1_000, ..READ },
        "experiences" | "definition" => Rule { price: 20_000, ..READ },
        "asset" | "read_asset" | "list_assets" => Rule { price: 100_000, ..ADD },
        "after" | "on_undo" | "cancel" | "grant" | "revoke" | "add_component" | "set_component"
        | "replicate" | "unreplicate" | "require" | "use_service" | "declare_hook" => ADD,
        "spawn" | "give" | "take_back" | "ability_set" => Rule { price: 2_000, ..ADD },
        "add_bot" => Rule { price: 100_000, ..BOTH },
        "change_base" | "send_event" | "cue" | "emit" | "send" => EVENT,
        "respawn" => Rule { price: 20_000, ..EVENT },
        "declare" => Rule { check: Check::Declaration, ..ADD },
        "call_method" => Rule { check: Check::Method, ..ADD },
        "wait" => Rule { check: Check::Task, ..ADD },
        "commit" | "finish" | "confirm" | "apply_to_targets" | "apply_to_targets_with" => {
            Rule { check: Check::Activation, ..BOTH }
        }
        "request" => Rule { check: Check::ChangeMode, events: 1_000, ..EVENT },
        _ => BOTH,
    }
}
