//! What the host keeps for one instance, and how it answers that instance's calls.

use std::cell::Cell;
use std::mem::take;
use std::sync::Arc;

use playset_abi::code::{failure, hook, message};
use playset_abi::wire::{self, DONE, Exchange, FAILED, Misuse, Names, Outbox, Standing, bytes_at};
use playset_abi::{Failure, Message, Outcome};
use playset_core::{Fault, Name, replace_names_added};
use rustc_hash::{FxHashMap, FxHashSet};
use wasmi::errors::LimiterError;
use wasmi::{Memory, ResourceLimiter};

use crate::account::Account;
use crate::names::NameTable;
use crate::rules::{BYTES_A_UNIT, Check, FAILURE, Rule};
use crate::stop::{Limit, Stop};

thread_local! {
    /// While a sandboxed pack calls a service: the fuel that sandboxed providers have used for it.
    pub(crate) static OWED: Cell<Option<u64>> = const { Cell::new(None) };
}

pub(crate) type Answerer = fn(&mut Exchange<'_, NameTable>) -> Outcome<()>;

pub(crate) struct State {
    pub(crate) account: Arc<Account>,
    /// Its memory and the address of its frame, once both are known to be good.
    pub(crate) frame: Option<(Memory, u32)>,
    pub(crate) names: NameTable,
    pub(crate) out: Outbox,
    /// That of the call in progress.
    pub(crate) standing: Option<Standing>,
    /// Why the host has ended the call in progress.
    pub(crate) stop: Option<Stop>,
    /// The log text of a call that has no tick to count it in.
    pub(crate) log_text: usize,
    /// The methods that it may call, by their addresses.
    methods: FxHashSet<u32>,
    /// Its running abilities, with how many tasks each waits for.
    activations: FxHashMap<u64, usize>,
    /// Its shares of the account's totals.
    memory: usize,
    memory_of_names: usize,
    declared: usize,
}

impl State {
    pub(crate) fn new(account: Arc<Account>) -> Self {
        Self {
            account,
            frame: None,
            names: NameTable::default(),
            out: Outbox::default(),
            standing: None,
            stop: None,
            log_text: 0,
            methods: FxHashSet::default(),
            activations: FxHashMap::default(),
            memory: 0,
            memory_of_names: 0,
            declared: 0,
        }
    }

    pub(crate) fn take_memory(&mut self, bytes: usize) -> Result<(), Stop> {
        // So that no total can wrap round.
        Limit::Memory.left(&self.account.limits, bytes)?;
        self.memory += bytes;
        Limit::Memory.left(&self.account.limits, self.account.used.memory.add(bytes)).map(drop)
    }

    /// Follows its abilities by the messages that it gets.
    #[inline]
    pub(crate) fn hear(&mut self, message: &Message<'_>) {
        let done = match message.kind {
            message::ABILITY_START => self.activations.insert(message.token, 0),
            message::ABILITY_FINISH => self.activations.remove(&message.token),
            message::ABILITY_RESUME => {
                self.activations.get_mut(&message.token).filter(|tasks| **tasks > 0).map(|tasks| {
                    *tasks -= 1;
                    1
                })
            }
            _ => None,
        };
        if let Some(tasks @ 1..) = done {
            self.account.used.tasks.remove(tasks);
        }
    }

    /// Answers a call of a table's function. Gives its status and its price.
    #[inline]
    pub(crate) fn serve(
        &mut self,
        memory: &mut [u8],
        frame: u32,
        answer: Answerer,
        rule: Rule,
    ) -> Result<(u32, u64), Stop> {
        let first = bytes_at(memory, frame, 16)?.as_chunks().0;
        let first = [u64::from_le_bytes(first[0]), u64::from_le_bytes(first[1])];
        let admitted =
            if rule.check == Check::Nothing { Ok(()) } else { self.admit(rule.check, first, memory)? };

        let (most, mut price) = (self.account.limits.value_size, u64::from(rule.price));
        let mut exchange = Exchange::new(memory, frame, &mut self.names, &mut self.out, most);
        if rule.check == Check::Method {
            OWED.set(Some(0));
        }
        let result = admitted.and_then(|()| answer(&mut exchange));
        if rule.check == Check::Method {
            price += OWED.take().unwrap_or(0);
        }
        if let Some(misuse) = exchange.misuse {
            return Err(misuse.into());
        }
        if let Err(failure) = &result {
            exchange.put_failure(failure);
            price += FAILURE;
        }
        let handed = most - exchange.allowance;
        self.deliver(memory, frame)?;

        price +=
            ((handed + self.out.bytes.len()) / BYTES_A_UNIT) as u64 + self.account.used.on_one_actor.get();
        if rule.scans {
            price += self.standing.map_or(0, |standing| standing.actors as u64);
        }
        if self.names.text_read > 0 || rule.price > crate::rules::READ.price || result.is_err() {
            price += self.count_names()?;
        }
        if result.is_err() {
            return Ok((FAILED, price));
        }
        if rule.check == Check::Task {
            *self.activations.entry(first[0]).or_default() += 1;
            self.account.used.tasks.add(1);
        }
        if rule.events > 0 && self.standing.is_some() {
            self.account.count_events(usize::from(rule.events) + handed / 256)?;
        }
        if rule.adds {
            price += self.count_additions(1 + handed / 1024)?;
        }
        Ok((DONE, price))
    }

    /// Writes the outbox to the frame, and its bytes to the room for them if they fit.
    #[inline]
    fn deliver(&self, memory: &mut [u8], frame: u32) -> Result<(), Misuse> {
        let Outbox { words, count, bytes, room, .. } = &self.out;
        if *count > 0 {
            write(memory, frame, words[..*count].as_flattened())?;
        }
        match *room {
            Some((address, size)) if (1..=size).contains(&bytes.len()) => write(memory, address, bytes),
            _ => Ok(()),
        }
    }

    /// The outer error ends the instance, and the inner one is the call's answer.
    fn admit(
        &mut self,
        check: Check,
        [first, second]: [u64; 2],
        memory: &[u8],
    ) -> Result<Outcome<()>, Misuse> {
        let rights = &self.account.rights;
        let service_of = |name: Name| name.as_str().split('/').next().unwrap_or_default();
        let lists = |list: &[Name], service: &str| list.iter().any(|listed| *listed == service);
        Ok(match check {
            Check::Method if !self.methods.contains(&(first as u32)) => {
                let service = service_of(self.names.at(first as u32, memory)?);
                if lists(&rights.uses, service) || lists(&rights.provides, service) {
                    self.methods.insert(first as u32);
                    return Ok(Ok(()));
                }
                let fault = Fault::new(format!(
                    "a sandboxed pack cannot call `{service}` unless its manifest lists it"
                ));
                Err(Failure::new(failure::UNAVAILABLE, &fault.help("add that service under [uses]")))
            }
            Check::Declaration if matches!(first as u32, hook::SERVICE | hook::METHOD) => {
                let name = self.names.at(second as u32, memory)?;
                let service = if first as u32 == hook::SERVICE { name.as_str() } else { service_of(name) };
                if lists(&rights.provides, service) {
                    return Ok(Ok(()));
                }
                let fault = Fault::new(format!(
                    "its code brings the service `{service}`, which its manifest does not list"
                ));
                Err(fault.help("add it to `services` under [provides]").into())
            }
            Check::Activation | Check::Task if !self.activations.contains_key(&first) => {
                Err(Failure::text(failure::ABILITY_OVER, "that ability is not running, or is another pack's"))
            }
            Check::ChangeMode => rights.change_mode.clone().map_err(Failure::from),
            _ => Ok(()),
        })
    }

    /// Counts the names that a call has brought, as arguments or inside them, and gives their price.
    #[inline]
    fn count_names(&mut self) -> Result<u64, Stop> {
        let (added, text_read) = (replace_names_added(0), take(&mut self.names.text_read));
        if added > 0 {
            Limit::Names.left(&self.account.limits, self.account.used.names.add(added))?;
        }
        if text_read > 0 {
            let before = std::mem::replace(&mut self.memory_of_names, self.names.bytes());
            self.take_memory(self.memory_of_names - before)?;
        }
        Ok((text_read + added * 200) as u64)
    }

    #[inline]
    fn count_additions(&mut self, entries: usize) -> Result<u64, Stop> {
        if self.standing.is_some() {
            return self.account.count_additions(entries);
        }
        self.declared += entries;
        Limit::Grants.left(&self.account.limits, self.account.used.declared.add(entries)).map(|_| 0)
    }

    /// Passes on the log event in the frame, and gives its price.
    pub(crate) fn log(&mut self, memory: &[u8], frame: u32, level: u32) -> Result<u64, Stop> {
        /// About what a log adds to each line.
        const LINE: usize = 64;
        let Account { rights, limits, logger, used } = &*self.account;
        let mut exchange = Exchange::new(memory, frame, &mut self.names, &mut self.out, usize::MAX);
        let [target, spans, text] = [(); 3].map(|()| exchange.text());
        exchange.misuse.map_or(Ok(()), Err)?;
        let length = LINE + target.len() + spans.len() + text.len();
        self.log_text = match self.standing {
            Some(_) => used.log_text.add(length as u64) as usize,
            None => self.log_text + length,
        };
        Limit::LogText.left(limits, self.log_text)?;
        wire::with_host(|host| {
            let world = host.as_ref().map(|host| host.world_name());
            // A subscriber that panics loses the line, and nothing else.
            let _ = playset_abi::guard(|| {
                (logger.log)(level, rights.name.as_str(), world, target, spans, text);
                Ok(())
            });
        });
        Ok(length as u64 * 10)
    }

    fn grow(&mut self, bytes: usize) -> Result<bool, LimiterError> {
        self.take_memory(bytes).map(|()| true).map_err(|stop| {
            self.stop = Some(stop);
            LimiterError::ResourceLimiterDeniedAllocation
        })
    }
}

#[inline]
pub(crate) fn write(memory: &mut [u8], address: u32, bytes: &[u8]) -> Result<(), Misuse> {
    let place = memory.get_mut(address as usize..).and_then(|rest| rest.get_mut(..bytes.len()));
    place.map(|place| place.copy_from_slice(bytes)).ok_or(Misuse::OutOfBounds)
}

impl Drop for State {
    fn drop(&mut self) {
        let used = &self.account.used;
        used.memory.remove(self.memory);
        used.declared.remove(self.declared);
        used.tasks.remove(self.activations.values().sum());
    }
}

impl ResourceLimiter for State {
    fn memory_growing(&mut self, now: usize, wanted: usize, _: Option<usize>) -> Result<bool, LimiterError> {
        self.grow(wanted.saturating_sub(now))
    }

    fn table_growing(&mut self, now: usize, wanted: usize, _: Option<usize>) -> Result<bool, LimiterError> {
        self.grow(wanted.saturating_sub(now).saturating_mul(size_of::<u64>()))
    }

    fn instances(&self) -> usize {
        1
    }

    fn tables(&self) -> usize {
        1
    }

    fn memories(&self) -> usize {
        1
    }
}
