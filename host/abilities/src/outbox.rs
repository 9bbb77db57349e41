//! The queues between a cause and its reactions, and the guard against reactions without end.
//!
//! Each entry knows its *depth*: how many reactions lie between it and a call that the game made of its
//! own accord. What the game does between two polls counts as a reaction to the first.

use std::collections::VecDeque;

use playset_core::{Actor, Cause, Name};
use rustc_hash::FxHashMap;

use crate::proposal::Proposals;
use crate::{Activation, Check, Error, GameplayEvent, Notice, Proposal, Proposed, Result};

/// A chain of reactions is cut off at this length.
const MAX_DEPTH: u32 = 256;
/// A chain that branches would fill the memory long before that. So gameplay events that were caused by
/// reactions, and whatever lies this deep, are counted against a budget.
const DEEP: u32 = 16;
const BUDGET: usize = 16_384;
const BUDGET_PER_CAUSE: usize = 64;

/// A reaction that runs once the game has dealt with every question before it.
pub(crate) enum Work {
    Deliver(Actor, GameplayEvent, Cause),
    Try(Check, Cause),
    /// Gives an ability the target that its event names.
    Aim(Activation),
    End(Activation),
    Cancel(Activation),
}

/// Names that the game wants notices for, counted.
#[derive(Default)]
pub(crate) struct Watched {
    pub all: bool,
    names: FxHashMap<Name, u32>,
}

impl Watched {
    pub fn add(&mut self, name: Name) {
        *self.names.entry(name).or_default() += 1;
    }

    pub fn remove(&mut self, name: Name) {
        match self.names.get_mut(&name) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(self.names.remove(&name)),
        }
    }

    #[inline]
    pub fn has(&self, name: Name) -> bool {
        self.all || self.names.contains_key(&name)
    }
}

#[derive(Default)]
pub(crate) struct Outbox {
    pub attributes: Watched,
    pub tags: Watched,
    /// The size of the table of actors: one cause may rightly reach them all.
    pub actors: usize,
    pub depth: u32,
    /// How many [changes](crate::AbilitySystem::begin_change) are open.
    pub open_changes: u32,
    /// Whether what happens to base values now is part of a set-up, and not play.
    pub is_granting: bool,
    /// The actors that the end of the next change has to look at.
    pub unsettled: Vec<Actor>,
    /// The actors whose lent abilities, or whose followers among live magnitudes, may be out of date.
    pub stale: Vec<Actor>,
    pub proposals: Proposals,
    /// The cause of the last notice polled.
    pub heard: Option<Cause>,
    /// Each with whether it has an entry in `reasons`.
    notices: VecDeque<(u32, bool, Notice)>,
    reasons: VecDeque<Cause>,
    work: VecDeque<(u32, Work)>,
    /// Questions in `notices`.
    questions: usize,
    /// Whether the last notice polled was a question.
    answering: bool,
    causes: usize,
    spent: usize,
    reported: bool,
}

impl Outbox {
    pub fn push(&mut self, notice: Notice) {
        self.push_because(notice, None);
    }

    #[inline]
    pub fn push_because(&mut self, notice: Notice, cause: Option<&Cause>) {
        self.count(false);
        self.questions += usize::from(is_question(&notice));
        self.notices.push_back((self.depth, cause.is_some(), notice));
        if let Some(&cause) = cause {
            self.reasons.push_back(cause);
        }
    }

    /// Makes something wait for the hooks, unless that is one reaction too many. Says whether it waits.
    #[inline]
    pub fn propose(&mut self, actor: Actor, name: Name, what: Proposed, cause: Cause) -> bool {
        let may = self.guard(actor, name).is_ok();
        if may {
            self.count(false);
            self.proposals.push(Proposal { actor, name, what, cause, depth: self.depth });
        }
        may
    }

    pub fn mark_stale(&mut self, actor: Actor) {
        if self.stale.last() != Some(&actor) {
            self.stale.push(actor);
        }
    }

    pub fn later(&mut self, work: Work) {
        self.count(matches!(work, Work::Deliver(..)));
        self.work.push_back((self.depth, work));
    }

    /// Puts work before all that is waiting.
    pub fn next(&mut self, work: Work) {
        self.work.push_front((self.depth, work));
    }

    fn count(&mut self, event: bool) {
        if self.depth == 0 {
            self.causes += 1;
        } else if event || self.depth >= DEEP {
            self.spent += 1;
        }
    }

    #[inline]
    pub fn has_work(&self) -> bool {
        !(self.work.is_empty() && self.stale.is_empty())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.notices.is_empty() && self.heard.is_none() && !self.has_work() && self.proposals.is_idle()
    }

    /// Takes work that may run now, and makes it the cause of what follows.
    pub fn take_work(&mut self) -> Option<Work> {
        if self.work.is_empty() || self.questions > 0 || self.answering || !self.proposals.is_idle() {
            return None;
        }
        let (depth, work) = self.work.pop_front()?;
        self.depth = depth + 1;
        Some(work)
    }

    /// The game is done with the last notice that it polled.
    pub fn answered(&mut self) {
        self.answering = false;
    }

    /// Takes a notice, and makes it the cause of what follows.
    pub fn take_notice(&mut self) -> Option<Notice> {
        self.heard = None;
        let (depth, has_cause, notice) = self.notices.pop_front()?;
        if has_cause {
            self.heard = self.reasons.pop_front();
        }
        self.depth = depth + 1;
        self.answering = is_question(&notice);
        self.questions -= usize::from(self.answering);
        Some(notice)
    }

    /// What follows is the game's own doing.
    #[inline]
    pub fn rest(&mut self) {
        (self.depth, self.causes, self.spent) = (0, 0, 0);
        (self.answering, self.reported) = (false, false);
    }

    /// Refuses to go on with `name` if that would be one reaction too many. The first refusal is reported.
    #[inline]
    pub fn guard(&mut self, actor: Actor, name: Name) -> Result<()> {
        let budget = BUDGET + BUDGET_PER_CAUSE * (self.causes + self.actors);
        let may = self.depth == 0 || (self.depth < MAX_DEPTH && self.spent < budget);
        if may { Ok(()) } else { Err(self.cut_off(actor, name)) }
    }

    #[cold]
    fn cut_off(&mut self, actor: Actor, name: Name) -> Error {
        let error = Error::Runaway { actor, name };
        if !std::mem::replace(&mut self.reported, true) {
            self.push(Notice::Error { actor, error: error.clone() });
        }
        error
    }
}

fn is_question(notice: &Notice) -> bool {
    matches!(
        notice,
        Notice::Check(_) | Notice::Started { .. } | Notice::Task { .. } | Notice::FindTargets { .. }
    )
}
