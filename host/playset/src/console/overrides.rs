//! Blocks and pins, for every world at once.

use std::any::Any;
use std::sync::Arc;
use std::thread;

use playset_catalog::{Diagnostic, Overrides};

use super::grammar::{Call, Outcome, error};
use super::line::Step;
use super::state::{Attached, Pending};
use crate::follower::with_authority;
use crate::{Change, Loading, Override, Preparation, Prepared, World};

pub(super) fn block(call: &mut Call<'_, '_>) -> Outcome {
    run(call, Override::Block)
}

pub(super) fn unblock(call: &mut Call<'_, '_>) -> Outcome {
    run(call, Override::Unblock)
}

pub(super) fn pin(call: &mut Call<'_, '_>) -> Outcome {
    run(call, Override::Pin)
}

pub(super) fn unpin(call: &mut Call<'_, '_>) -> Outcome {
    run(call, Override::Unpin)
}

fn run(call: &mut Call<'_, '_>, make: fn(String) -> Override) -> Outcome {
    call.need_authority()?;
    let change = make(call.word(0).to_owned());
    if call.console.state.pending.is_some() {
        return Err(error("another override is still being prepared", "try again when it has taken effect"));
    }
    call.console.begin_override(change, call.game).map(|()| Step::Done)
}

impl Attached<'_> {
    fn begin_override(&mut self, change: Override, game: &mut dyn Any) -> Outcome<()> {
        let overrides = change.applied(&self.state.host)?;
        let prepare = |world: &mut World| world.prepare(Change::Refresh).with_overrides(overrides.clone());
        let preparations = Vec::from_iter(with_authority(&mut self.worlds).map(prepare));
        let progress = preparations.iter().map(Preparation::progress).collect();
        let run = move || preparations.into_iter().map(Preparation::run).collect::<Outcome<Vec<_>>>();
        if self.worlds.iter().all(|world| world.config().loading == Loading::Blocking) {
            return self.commit_override(&change, overrides, run()?, game);
        }
        let thread = thread::Builder::new().name("playset-prepare".to_owned()).spawn(run);
        let thread =
            thread.map_err(|error| Diagnostic::error(format!("no thread can be had for it: {error}")))?;
        self.state.pending = Some(Pending { change, overrides, progress, thread });
        Ok(())
    }

    /// Commits the override that was being prepared, if it is ready.
    pub fn finish_override(&mut self, game: &mut dyn Any) -> Outcome<()> {
        let Some(pending) = self.state.pending.take_if(|pending| pending.thread.is_finished()) else {
            return Ok(());
        };
        let prepared =
            pending.thread.join().map_err(|_| Diagnostic::error("preparing an override panicked"))??;
        let bases = Vec::from_iter(with_authority(&mut self.worlds).map(|w| w.prepare(Change::Refresh).base));
        let current = bases.len() == prepared.len()
            && bases.iter().zip(&prepared).all(|(base, prepared)| Arc::ptr_eq(base, &prepared.base))
            && pending.change.applied(&self.state.host)? == pending.overrides;
        if current {
            self.commit_override(&pending.change, pending.overrides, prepared, game)
        } else {
            self.begin_override(pending.change, game)
        }
    }

    /// Every world has accepted it. Only a feature that cannot take over its state can still refuse.
    fn commit_override(
        &mut self,
        change: &Override,
        overrides: Overrides,
        prepared: Vec<Prepared>,
        game: &mut dyn Any,
    ) -> Outcome<()> {
        let before = self.state.host.overrides();
        // What another program has saved meanwhile is kept, and the worlds follow it at the next poll.
        change.save(&self.state.host)?;
        let committed = with_authority(&mut self.worlds).zip(prepared).try_for_each(|(world, prepared)| {
            if world.config().loading != Loading::Manual {
                return world.with(game).commit(prepared);
            }
            // Whoever takes this world's requests has its own steps to go through, as a server has.
            world.request(Change::Refresh);
            Ok(())
        });
        if let Err(mut faults) = committed {
            let undone = self.state.host.update_overrides(|saved| change.undo(&before, saved));
            faults.extend(undone.err().into_iter().flatten());
            self.state.follower.refresh(&mut self.worlds, game);
            return Err(faults);
        }
        self.state.follower.followed = overrides;
        Ok(())
    }
}
