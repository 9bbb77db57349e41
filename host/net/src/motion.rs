//! A game's own motion state, in place of position and aim.

use std::any::Any;

use playset::sdk::{Error, Result};
use playset::{Actor, Context, Diagnostic, Name};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::protocol::{MAX_MOTION_STATE, decode};

/// All that decides how an actor moves on, such as its position, rotation, velocity and whether it stands on
/// the ground. It travels in place of position and aim.
///
/// A client blends the states of other actors. It predicts its own pawn: when the server had the pawn in another
/// state, the client takes that state and [replays](Self::replay) the ticks since. Give the type to both sides
/// with `add_motion`, and move the actors between `begin_tick` and `end_tick`.
///
/// A state may have [`MAX_MOTION_STATE`] bytes as postcard. It is sent for as long as those bytes change.
///
/// ```
/// use std::collections::BTreeMap;
/// use playset::{Actor, Context, sdk::Result};
/// use playset_net::{Client, Motion};
///
/// #[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
/// struct Lift { height: f32, speed: f32 }
///
/// impl Lift {
///     fn step(&mut self, thrust: f32) {
///         self.speed += thrust / 60.0;
///         self.height += self.speed / 60.0;
///     }
/// }
///
/// /// The game's state: each lift, with the thrust that it had in this tick.
/// type Lifts = BTreeMap<Actor, (Lift, f32)>;
///
/// impl Motion for Lift {
///     const NAME: &str = "lift";
///     type Input = f32;
///
///     fn read(cx: &mut Context, actor: Actor) -> Result<Option<Self>> {
///         cx.with_game(|lifts: &mut Lifts| lifts.get(&actor).map(|lift| lift.0))
///     }
///     fn write(self, cx: &mut Context, actor: Actor) -> Result<()> {
///         cx.with_game(|lifts: &mut Lifts| _ = lifts.insert(actor, (self, 0.0)))
///     }
///     fn input(cx: &mut Context, actor: Actor) -> Result<f32> {
///         cx.with_game(|lifts: &mut Lifts| lifts[&actor].1)
///     }
///     fn replay(cx: &mut Context, actor: Actor, &thrust: &f32) -> Result<()> {
///         cx.with_game(|lifts: &mut Lifts| _ = lifts.entry(actor).and_modify(|lift| lift.0.step(thrust)))
///     }
///     fn blend(&self, next: &Self, part: f32) -> Self {
///         Self { height: self.height + (next.height - self.height) * part, ..*next }
///     }
///     fn agrees(&self, actual: &Self) -> bool {
///         (self.height - actual.height).abs() < 0.001 && (self.speed - actual.speed).abs() < 0.001
///     }
/// }
///
/// Client::new(None).add_motion::<Lift>();
/// ```
pub trait Motion: Serialize + DeserializeOwned + 'static {
    /// What both sides call it. Give it a new name when its fields change.
    const NAME: &'static str;

    /// What one tick asked of a pawn: a step, a jump, a throttle. It stays on the client.
    type Input: Send + 'static;

    /// An actor's state, or `None` if it does not move in this way.
    ///
    /// # Errors
    /// The first error of any of these methods is reported as an event, and the match goes on.
    fn read(cx: &mut Context, actor: Actor) -> Result<Option<Self>>;

    /// Puts an actor in this state, on a client. The scene's position and aim must follow it.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    fn write(self, cx: &mut Context, actor: Actor) -> Result<()>;

    /// What the tick that is ending asked of the client's own pawn.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    fn input(cx: &mut Context, actor: Actor) -> Result<Self::Input>;

    /// Moves this actor alone by one tick, as the game did with this input. It should play no sound or effect.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    fn replay(cx: &mut Context, actor: Actor, input: &Self::Input) -> Result<()>;

    /// The state at this part of the way to a later one, from 0 to 1. Across a teleport, give `self`.
    #[must_use]
    fn blend(&self, next: &Self, part: f32) -> Self;

    /// Whether this prediction is so close to the server's state that it needs no correction.
    fn agrees(&self, actual: &Self) -> bool;

    /// The own pawn was in this state, and has now been corrected. A game can ease its camera or model over.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    fn corrected(self, _cx: &mut Context, _actor: Actor) -> Result<()> {
        Ok(())
    }
}

/// A motion state of any type.
#[derive(Clone, PartialEq)]
pub(crate) struct State {
    /// Its place among the [`Motions`].
    kind: usize,
    pub bytes: Vec<u8>,
}

pub(crate) type Input = Box<dyn Any + Send>;

impl State {
    pub fn is_like(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

type Bytes = Vec<u8>;

/// The methods of one [`Motion`], on bytes.
struct Kind {
    name: Name,
    is_valid: fn(&[u8]) -> bool,
    read: fn(&mut Context, Actor) -> Result<Option<Bytes>>,
    write: fn(&mut Context, Actor, &[u8]) -> Result<()>,
    input: fn(&mut Context, Actor) -> Result<Input>,
    replay: fn(&mut Context, Actor, &Input) -> Result<()>,
    blend: fn(&[u8], &[u8], f32) -> Result<Bytes>,
    agrees: fn(&[u8], &[u8]) -> Result<bool>,
    corrected: fn(&mut Context, Actor, &[u8]) -> Result<()>,
    has_failed: bool,
}

fn to_bytes<M: Motion>(state: &M) -> Result<Bytes> {
    let bytes = postcard::to_allocvec(state).map_err(|error| Error::new(format!("{error}")))?;
    if bytes.len() > MAX_MOTION_STATE {
        let error = Error::new(format!("it has {} bytes, and the most is {MAX_MOTION_STATE}", bytes.len()));
        return Err(error.help("leave out what does not change from tick to tick"));
    }
    Ok(bytes)
}

fn from_bytes<M: Motion>(bytes: &[u8]) -> Result<M> {
    decode(bytes).ok_or_else(|| {
        Error::new("it cannot be read back").help("postcard takes no skipped, flattened or untagged fields")
    })
}

/// The motion states that a game has added. An actor has the first that it can be read as.
#[derive(Default)]
pub(crate) struct Motions {
    kinds: Vec<Kind>,
    faults: Vec<Diagnostic>,
}

impl Motions {
    pub fn add<M: Motion>(&mut self) {
        self.kinds.push(Kind {
            name: Name::new(M::NAME),
            is_valid: |bytes| decode::<M>(bytes).is_some(),
            read: |cx, actor| M::read(cx, actor)?.as_ref().map(to_bytes).transpose(),
            write: |cx, actor, bytes| from_bytes::<M>(bytes)?.write(cx, actor),
            input: |cx, actor| Ok(Box::new(M::input(cx, actor)?)),
            replay: |cx, actor, input| {
                input.downcast_ref().map_or(Ok(()), |input| M::replay(cx, actor, input))
            },
            blend: |from, to, part| to_bytes(&from_bytes::<M>(from)?.blend(&from_bytes(to)?, part)),
            agrees: |own, actual| Ok(from_bytes::<M>(own)?.agrees(&from_bytes(actual)?)),
            corrected: |cx, actor, bytes| from_bytes::<M>(bytes)?.corrected(cx, actor),
            has_failed: false,
        });
    }

    pub fn name(&self, state: &State) -> Name {
        self.kinds[state.kind].name
    }

    /// A state that the server has sent.
    pub fn accept(&self, name: Name, bytes: Vec<u8>) -> Result<State, Diagnostic> {
        let Some(kind) = self.kinds.iter().position(|kind| kind.name == name) else {
            let error = Diagnostic::error(format!(
                "the server uses the motion state `{name}`, and this client lacks it"
            ));
            return Err(
                error.help("run the same game on both sides, and give the client its type with `add_motion`")
            );
        };
        if bytes.len() > MAX_MOTION_STATE || !(self.kinds[kind].is_valid)(&bytes) {
            let error = Diagnostic::error(format!("the motion state `{name}` differs from the server's"));
            return Err(error.help("run the same version of the game on both sides"));
        }
        Ok(State { kind, bytes })
    }

    pub fn read(&mut self, cx: &mut Context, actor: Actor) -> Option<State> {
        (0..self.kinds.len())
            .find_map(|kind| Some(State { kind, bytes: self.call(kind, |it| (it.read)(cx, actor))?? }))
    }

    pub fn write(&mut self, cx: &mut Context, actor: Actor, state: &State) {
        self.call(state.kind, |kind| (kind.write)(cx, actor, &state.bytes));
    }

    /// What led to this state.
    pub fn input(&mut self, cx: &mut Context, actor: Actor, state: &State) -> Option<Input> {
        self.call(state.kind, |kind| (kind.input)(cx, actor))
    }

    /// Repeats the tick that once led to this state.
    pub fn replay(&mut self, cx: &mut Context, actor: Actor, state: &State, input: &Input) {
        self.call(state.kind, |kind| (kind.replay)(cx, actor, input));
    }

    pub fn blend(&mut self, from: &State, to: &State, part: f32) -> Option<State> {
        let bytes = self.call(from.kind, |kind| (kind.blend)(&from.bytes, &to.bytes, part))?;
        Some(State { kind: from.kind, bytes })
    }

    pub fn agrees(&mut self, own: &State, actual: &State) -> bool {
        own == actual
            || own.is_like(actual)
                && self.call(own.kind, |kind| (kind.agrees)(&own.bytes, &actual.bytes)) == Some(true)
    }

    pub fn corrected(&mut self, cx: &mut Context, actor: Actor, before: &State) {
        self.call(before.kind, |kind| (kind.corrected)(cx, actor, &before.bytes));
    }

    pub fn take_faults(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.faults)
    }

    /// Only the first error is kept, since the same would come on every tick.
    fn call<T>(&mut self, kind: usize, method: impl FnOnce(&Kind) -> Result<T>) -> Option<T> {
        let kind = &mut self.kinds[kind];
        let result = method(kind);
        if let Err(error) = &result
            && !std::mem::replace(&mut kind.has_failed, true)
        {
            self.faults.push(Diagnostic::error(format!("the motion state `{}` failed: {error}", kind.name)));
        }
        result.ok()
    }
}
