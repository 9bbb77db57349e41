//! What waits until the callback that asked for it has returned.

use std::collections::VecDeque;

use playset_core::{Actor, Fault, Name, Player};

use super::units::UnitId;

/// How long a chain of events that cause events may get within one call.
const MAX_EVENT_DEPTH: u32 = 64;
/// A chain that forks could do 2⁶⁴ things within that depth, so those past this depth are also counted.
const SHALLOW: u32 = 8;
const MOST_DEEP_JOBS: u32 = 100_000;

pub(super) enum Job {
    Start(UnitId),
    Announce(Actor),
    /// Tells a unit of a saved actor that it has spawned again.
    Return(Actor, UnitId),
    Climb(Actor),
    Despawn(Actor),
    /// Gives a player the pawn that is due, unless it has one.
    Pawn(Player),
    /// Lets a player possess the pawn that it has just been given.
    TakePawn(Player, Actor),
    /// Tells a unit that a timer or an undo of its will never run.
    Forget(UnitId, u64),
    Respawn(Player),
    Possess(Player, Option<Actor>),
    Extension(Actor, Name),
    Activate(Actor, Name),
    /// A client says that it has confirmed the targeting of this ability.
    Targeted(Actor, Name),
    Message(Name, Option<Player>, Vec<u8>),
    /// A message from the host to one unit.
    Tell(UnitId, Name, Vec<u8>),
}

impl Job {
    /// What to call it when a chain is cut off here. The others finish what has begun, and are never dropped:
    /// they run out because nothing new is spawned past the limit.
    fn droppable(&self) -> Option<String> {
        match self {
            Self::Extension(_, name)
            | Self::Activate(_, name)
            | Self::Targeted(_, name)
            | Self::Message(name, ..) => Some(format!("`{name}`")),
            Self::Respawn(_) | Self::Possess(..) => Some("a respawn or possession".to_owned()),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Queue {
    jobs: VecDeque<(Job, u32)>,
    /// That of the job being done.
    depth: u32,
    deep_jobs: u32,
    /// The first job that was dropped since the queue was last empty.
    dropped: Option<String>,
    /// During a commit, the requests for a pawn, which wait for its end.
    held_pawns: Option<Vec<Job>>,
}

impl Queue {
    pub(super) fn push(&mut self, job: Job) {
        match (&mut self.held_pawns, &job) {
            (Some(held), Job::Pawn(_) | Job::Respawn(_)) => held.push(job),
            _ => self.jobs.push_back((job, self.depth + 1)),
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    /// The next job, which becomes the cause of those that are pushed from now on.
    pub(super) fn next(&mut self) -> Option<Job> {
        loop {
            let (job, depth) = self.jobs.pop_front()?;
            self.depth = depth;
            self.deep_jobs = self.deep_jobs.saturating_add(u32::from(depth > SHALLOW));
            match self.is_past_limit().then(|| job.droppable()).flatten() {
                Some(what) => _ = self.dropped.get_or_insert(what),
                None => return Some(job),
            }
        }
    }

    /// Ends the chains, once there is no next job. It is an error if one was cut off.
    pub(super) fn rest(&mut self) -> Result<(), Fault> {
        (self.depth, self.deep_jobs) = (0, 0);
        self.dropped.take().map_or(Ok(()), |what| Err(cut_off(&what)))
    }

    /// Refuses a spawn from a job that is past the limit.
    #[inline]
    pub(super) fn may_spawn(&self) -> Result<(), Fault> {
        if self.is_past_limit() { Err(cut_off("a spawn")) } else { Ok(()) }
    }

    #[inline]
    fn is_past_limit(&self) -> bool {
        self.depth > MAX_EVENT_DEPTH || (self.depth > SHALLOW && self.deep_jobs > MOST_DEEP_JOBS)
    }

    pub(super) fn begin_commit(&mut self) {
        self.held_pawns = Some(Vec::new());
    }

    pub(super) fn is_in_commit(&self) -> bool {
        self.held_pawns.is_some()
    }

    /// Lets these players keep the pawn that they have, whatever class is due at the end of the commit.
    pub(super) fn forget_pawn_requests(&mut self, keeps: impl Fn(Player) -> bool) {
        if let Some(held) = &mut self.held_pawns {
            held.retain(|job| !matches!(*job, Job::Pawn(player) if keeps(player)));
        }
    }

    pub(super) fn end_commit(&mut self) {
        for job in self.held_pawns.take().into_iter().flatten() {
            self.push(job);
        }
    }
}

#[cold]
fn cut_off(at: &str) -> Fault {
    Fault::new(format!("events keep causing events, and were cut off at {at}")).help(format!(
        "a chain may be {MAX_EVENT_DEPTH} events long: look for a handler that sends what it hears"
    ))
}
