//! Prepares the server's mode with this machine's packs, and commits it when told. A player's own client-only packs
//! go on top of that mode.

use std::any::Any;
use std::collections::BTreeSet;

use playset::replica::Revision;
use playset::{Change, Diagnostic, Diagnostics, Host, Loading, Prepared, Progress, World};

use super::fetch::Fetcher;
use crate::agreement::{Hash, Offer, Print, hash_assets};
use crate::events::report;
use crate::protocol::{Packet, ToServer, clip, malformed};
use crate::refusal::RefusalKind;
use crate::task::Task;

#[derive(Default)]
pub(super) struct Follower {
    /// How the world was to load, before this took over.
    loading: Option<Loading>,
    /// The mode in play, with this machine's prints and the assets that it was found to have.
    running: Offer,
    /// The packs that the player has enabled.
    own: BTreeSet<String>,
    /// The server's next mode, with its number.
    next: Option<(u32, Next)>,
    /// A change of the player's own packs, which waits while there is one of the server's.
    own_next: Option<Next>,
    pub fetcher: Fetcher,
}

struct Next {
    change: Change,
    offer: Offer,
    base: Revision,
    task: Task<Outcome>,
    result: Option<Outcome>,
}

type Outcome = Result<Ready, (RefusalKind, Diagnostics)>;

struct Ready {
    prepared: Prepared,
    prints: Vec<Print>,
    own: BTreeSet<String>,
    /// Why the player's own packs had to go.
    warnings: Diagnostics,
}

impl Next {
    /// Says whether it has just finished.
    fn poll(&mut self) -> bool {
        let Some(result) = self.task.poll() else { return false };
        self.result = Some(result.unwrap_or_else(|faults| Err((RefusalKind::Packs, faults))));
        true
    }
}

impl Follower {
    pub fn take_over(&mut self, world: &mut World) {
        self.loading.get_or_insert(world.config().loading);
        world.set_loading(Loading::Manual);
    }

    pub fn prepare(&mut self, world: &mut World, serial: u32, change: Change, offer: Offer) {
        let change = offer.catching_up(&self.running.prints, change);
        self.next = Some((serial, self.start(world, Some(serial), change, offer, None)));
    }

    /// With `wanted`, those are to be the player's own packs. Otherwise the present ones stay if they can.
    fn start(
        &self,
        world: &mut World,
        serial: Option<u32>,
        change: Change,
        offer: Offer,
        wanted: Option<BTreeSet<String>>,
    ) -> Next {
        let (preparation, host) = (world.prepare(change.clone()), world.host().clone());
        let (mode, asked, running) = (offer.clone(), change.clone(), self.running.clone());
        let (may_drop_own, own) = (wanted.is_none(), wanted.unwrap_or_else(|| self.own.clone()));
        let progress = preparation.progress();
        let errand = self.fetcher.errand(serial, &progress);
        let loading = if errand.may_wait() { Loading::Background } else { self.loading.unwrap_or_default() };
        let work = move || {
            if mode.assets != running.assets {
                compare_assets(&host, mode.assets).map_err(|fault| (RefusalKind::Game, fault.into()))?;
            }
            let packs = |faults| (RefusalKind::Packs, faults);
            let (catalog, prints) = errand.gather(&host, &mode, &running.prints, &asked).map_err(packs)?;
            let (prepared, own, warnings) = match preparation.follow(&mode.outline, catalog.clone(), &own) {
                Ok(prepared) => (prepared, own, Diagnostics::new()),
                Err(faults) if may_drop_own && !own.is_empty() => {
                    let prepared =
                        preparation.follow(&mode.outline, catalog, &BTreeSet::new()).map_err(packs)?;
                    (prepared, BTreeSet::new(), faults.into_iter().map(own_packs_go).collect())
                }
                Err(faults) => return Err(packs(faults)),
            };
            Ok(Ready { prepared, prints, own, warnings })
        };
        let task = Task::start(loading, progress, move || Ok(work()));
        Next { change, offer, base: world.replica().revision(), task, result: None }
    }

    pub fn progress(&self) -> Option<(&Change, &Progress)> {
        let next = self.next.as_ref().map(|(_, next)| next).or(self.own_next.as_ref())?;
        Some((&next.change, next.task.progress()))
    }

    pub fn is_changing_own_packs(&self) -> bool {
        self.own_next.is_some()
    }

    pub fn abandon(&mut self) {
        self.next = None;
    }

    /// The answer for the server, once there is one.
    pub fn poll(&mut self) -> Option<Packet> {
        let (serial, next) = self.next.as_mut()?;
        next.poll().then_some(())?;
        let refusal = next.result.as_ref()?.as_ref().err().map(|(kind, faults)| {
            let errors = faults.iter().filter(|fault| fault.is_error()).map(|fault| fault.message.as_str());
            kind.because(clip(&Vec::from_iter(errors).join("; "), 1000))
        });
        Some(Packet::reliable(&ToServer::Prepared { serial: *serial, refusal }))
    }

    /// Why the mode that it was last asked for cannot be had.
    pub fn refusal(&self) -> Option<(RefusalKind, Diagnostics)> {
        self.next.as_ref()?.1.result.as_ref()?.as_ref().err().cloned()
    }

    /// Gives `false` if the mode is not ready yet.
    pub fn commit(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        serial: u32,
    ) -> Result<bool, (RefusalKind, Diagnostics)> {
        let next = self.next.take().filter(|next| next.0 == serial);
        let (_, mut next) = next.ok_or_else(|| (RefusalKind::Invalid, malformed()))?;
        let Some(result) = next.result.take() else {
            self.next = Some((serial, next));
            return Ok(false);
        };
        let ready = result?;
        world.with(game).edit(|_| ());
        // A feature has panicked here in the meantime.
        if next.base != world.replica().revision() {
            self.prepare(world, serial, next.change, next.offer);
            return Ok(false);
        }
        self.land(world, game, ready, next.offer).map_err(|faults| (RefusalKind::Packs, faults))?;
        Ok(true)
    }

    fn land(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        ready: Ready,
        offer: Offer,
    ) -> Result<(), Diagnostics> {
        world.with(game).commit(ready.prepared)?;
        ready.warnings.into_iter().for_each(|warning| report(world, warning));
        (self.running, self.own) = (Offer { prints: ready.prints, ..offer }, ready.own);
        Ok(())
    }

    /// Takes the changes that are asked for on this machine, and says whether one was committed. Only those of the
    /// player's own packs are made.
    pub fn advance_own(&mut self, world: &mut World, game: &mut dyn Any, is_allowed: bool) -> bool {
        if self.next.is_some() {
            return false;
        }
        while self.own_next.is_none()
            && let Some(change) = world.take_request()
        {
            self.start_own(world, change, is_allowed);
        }
        let Some(mut next) = self.own_next.take_if(Next::poll) else { return false };
        let landed = match next.result.take() {
            _ if next.base != world.replica().revision() => {
                self.start_own(world, next.change, is_allowed);
                return false;
            }
            Some(Ok(ready)) => self.land(world, game, ready, next.offer),
            Some(Err((_, faults))) => Err(faults),
            None => return false,
        };
        landed.map_err(|faults| world.replica().refuse(&next.change, faults)).is_ok()
    }

    fn start_own(&mut self, world: &mut World, change: Change, is_allowed: bool) {
        // A pack that runs on both sides asks on both, and only the server changes the mode.
        if !world.is_own_pack_change(&change) {
            return;
        }
        let mut own = self.own.clone();
        let is_servers = |name: &String| self.running.outline.packs.iter().any(|pack| pack.name == *name);
        let (refusal, help) = match &change {
            Change::Disable { feature, .. } if !own.remove(feature) => (
                format!("cannot disable `{feature}`: this player has not enabled it"),
                "give the command at the server's console",
            ),
            Change::Enable(name) | Change::EnableCascade(name) if is_servers(name) => return,
            Change::Enable(name) | Change::EnableCascade(name) if !is_allowed => (
                format!("cannot enable `{name}`: this server allows no packs of a player's own"),
                "ask its operator to allow them",
            ),
            _ => {
                if let Change::Enable(name) | Change::EnableCascade(name) = &change {
                    own.insert(name.clone());
                }
                self.own_next = Some(self.start(world, None, change, self.running.clone(), Some(own)));
                return;
            }
        };
        world.replica().refuse(&change, Diagnostic::error(refusal).help(help).into());
    }
}

fn compare_assets(host: &Host, wanted: Option<Hash>) -> Result<(), Diagnostic> {
    let (Some(wanted), folder) = (wanted, host.root().map(|root| root.join("assets"))) else { return Ok(()) };
    if hash_assets(folder.as_deref(), "the game")? == wanted {
        return Ok(());
    }
    let error = Diagnostic::error("the game's `assets/` differs from the server's");
    Err(error.help("install the version of the game that the server runs"))
}

fn own_packs_go(fault: Diagnostic) -> Diagnostic {
    Diagnostic::warning(format!("the player's own packs are disabled, since {}", fault.message))
}
