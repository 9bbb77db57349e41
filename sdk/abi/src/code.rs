//! Enums as they cross: integers, so that a new one changes no layout.

/// Why a call failed.
pub mod failure {
    /// Anything that has no code of its own.
    pub const OTHER: u32 = 0;
    /// The callee panicked. Its state can no longer be trusted.
    pub const PANICKED: u32 = 1;
    /// The handle names no living actor or player.
    pub const NO_SUCH_ACTOR: u32 = 2;
    /// Nobody provides the service.
    pub const UNAVAILABLE: u32 = 3;
    /// The provider lacks the method.
    pub const UNSUPPORTED: u32 = 4;
    /// The provider is further up the call stack.
    pub const BUSY: u32 = 5;
    /// The ability could not commit, or has ended.
    pub const ABILITY_OVER: u32 = 6;
}

/// What [`PackTable::create`](crate::PackTable) makes.
pub mod create {
    /// The pack's feature, from its settings.
    pub const FEATURE: u32 = 0;
    /// An action of the named kind.
    pub const ACTION: u32 = 1;
    /// An input trigger of the named kind.
    pub const TRIGGER: u32 = 2;
    /// An input modifier of the named kind.
    pub const MODIFIER: u32 = 3;
}

/// Kinds of [`Message`](crate::Message).
pub mod message {
    /// The instance is installed.
    pub const START: u32 = 0;
    /// It is about to be undone.
    pub const STOP: u32 = 1;
    /// A declared [`hook`](super::hook) fires.
    pub const HOOK: u32 = 2;
    /// The timer or undo `token` is due.
    pub const RUN_DEFERRED: u32 = 3;
    /// The timer or undo `token` will never run.
    pub const DROP_DEFERRED: u32 = 4;
    /// Append the state as JSON and answer 1, or answer 0. The world is out of reach.
    pub const SAVE: u32 = 5;
    /// Take over the saved state in `bytes`. The world is out of reach.
    pub const RESTORE: u32 = 6;
    /// Answer whether `actor` may start the ability.
    pub const ABILITY_CHECK: u32 = 7;
    /// The ability has started as `token` on `actor`, with any event in `name`, `other` and `numbers[0]`.
    /// Answer 1 if its code has returned.
    pub const ABILITY_START: u32 = 8;
    /// The `task` of `token` is done; its result is in `name`, `other`, `numbers` or `bytes`, and
    /// `detail` is 1 if it was canceled. Answer 1 if the code has returned.
    pub const ABILITY_RESUME: u32 = 9;
    /// `token` is over on `actor`; `detail` is 1 if it was canceled.
    pub const ABILITY_FINISH: u32 = 10;
    /// A trigger or modifier updates: `numbers` are x, y, z, held time now and before, and step;
    /// `detail` is 1 if actuated. One that is at rest answers 1: a trigger as its first value, a modifier as its code.
    pub const SAMPLE: u32 = 11;
    /// Answer a trigger's role: 0 explicit, 1 implicit, 2 blocker.
    pub const TRIGGER_ROLE: u32 = 12;
}

/// What an instance can declare while it is staged. Each names the fields of the message that it gets.
pub mod hook {
    /// Extension events of a class: `name` is the event, about `actor`.
    pub const EXTENSION: u32 = 0;
    /// Every tick.
    pub const TICK: u32 = 1;
    /// Every so many seconds.
    pub const TIMER: u32 = 2;
    /// An input action: `actor` is the pawn, `other` the controller, `detail` the phase, `numbers` the value.
    pub const INPUT: u32 = 3;
    /// The code of an ability, which gets the `ABILITY_` messages.
    pub const ABILITY: u32 = 4;
    /// A targeter: `actor` aims, `bytes` are its settings. Append target data as JSON and answer 1, or refuse.
    pub const TARGETER: u32 = 5;
    /// What happens to an ability: `name` on `actor`, with what in `detail`.
    pub const ABILITY_EVENT: u32 = 6;
    /// Gameplay events under a tag: `name` on `actor`, from `other`, with the magnitude in `numbers[0]`.
    pub const GAMEPLAY_EVENT: u32 = 7;
    /// Changes of an attribute on `actor`, by `other`: `numbers` are old and new.
    pub const ATTRIBUTE: u32 = 8;
    /// The experience has loaded. The declared number is the priority, lowest first.
    pub const LOADED: u32 = 9;
    /// The optional dependency `name` has come (`detail` 1) or gone.
    pub const DEPENDENCY: u32 = 10;
    /// A console command, with the declared text as its help. `bytes` are its words as JSON; append the answer.
    pub const COMMAND: u32 = 11;
    /// The instance provides this service, at the version in the declared text. It never fires.
    pub const SERVICE: u32 = 12;
    /// A service method, named `service/major/method:signature`. Arguments and reply are postcard.
    pub const METHOD: u32 = 13;
    /// A network message: `bytes`, from the player whose controller is `other`, if any.
    pub const MESSAGE: u32 = 14;
    /// Which actors the player whose controller is `other` hears of. `bytes` has nine for each actor: its handle
    /// as a little-endian `u64`, and 1 if it is relevant so far. Append a 0 or a 1 for each.
    pub const RELEVANCY: u32 = 30;
    /// A commit is over. A host of 1.0 takes the declaration, and never fires it.
    pub const COMMITTED: u32 = 15;
    /// `numbers[0]` is about to be added to the attribute `name` of `actor`. Append another amount to add, as a
    /// little-endian `f64`, or answer 1 to stop it.
    pub const BEFORE_CHANGE: u32 = 16;
    /// The effect `name`, of the declared name or tag, is about to be applied to `actor`. Answer 1 to stop it.
    pub const BEFORE_EFFECT: u32 = 17;
    /// What happens to effects of a name or tag: `name` on `actor`, with what in `detail`.
    pub const EFFECT_EVENT: u32 = 18;
    /// `actor` has got (`detail` 1) or lost a tag.
    pub const TAG: u32 = 19;
    /// As `ABILITY_EVENT`, for the abilities of a name or tag, whoever defines them.
    pub const ANY_ABILITY_EVENT: u32 = 20;
}

/// How a cooldown is changed.
pub mod cooldown {
    /// The next charge comes back in so many seconds.
    pub const SET: u32 = 0;
    /// So many seconds of it pass at once.
    pub const SHORTEN: u32 = 1;
    /// The ability has so many charges.
    pub const SET_CHARGES: u32 = 2;
}

/// The extension events that the host sends by name, to a player's controller.
pub mod presence {
    /// The player's client is lost, and the seat is kept.
    pub const AWAY: &str = "player_away";
    /// The player has a client again.
    pub const BACK: &str = "player_back";
}

/// What a running ability can wait for.
pub mod task {
    /// So many seconds.
    pub const DELAY: u32 = 0;
    /// A press of its input.
    pub const INPUT_PRESSED: u32 = 1;
    /// A release of its input.
    pub const INPUT_RELEASED: u32 = 2;
    /// A gameplay event under a tag.
    pub const EVENT: u32 = 3;
    /// Its owner having a tag.
    pub const TAG_ADDED: u32 = 4;
    /// Its owner lacking a tag.
    pub const TAG_REMOVED: u32 = 5;
    /// A change of an attribute of its owner.
    pub const ATTRIBUTE: u32 = 6;
    /// Target data. This starts the targeting if it is not under way.
    pub const TARGET: u32 = 7;
}

/// What a pack can ask of the experience manager.
pub mod request {
    /// Enable a feature.
    pub const ENABLE: u32 = 0;
    /// Disable a feature.
    pub const DISABLE: u32 = 1;
    /// Switch to an experience.
    pub const SWITCH: u32 = 2;
    /// Switch, and restart what both modes share.
    pub const SWITCH_FRESH: u32 = 3;
}

/// What an owner can add to an actor by name, and take back.
pub mod grant {
    /// An input context.
    pub const CONTEXT: u32 = 0;
    /// One count of a tag.
    pub const TAG: u32 = 1;
    /// A block on an input action, for abilities.
    pub const INPUT_BLOCK: u32 = 2;
    /// A stop to abilities that the player starts. The name is not used.
    pub const INHIBITION: u32 = 3;
    /// A hold at the named init state.
    pub const HOLD: u32 = 4;
    /// A component. It is added with `add_component`.
    pub const COMPONENT: u32 = 5;
    /// The class of a controller's pawn.
    pub const PAWN_CLASS: u32 = 6;
}
