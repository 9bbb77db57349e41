//! One running instance of a module, as its host calls it.

use std::cell::Cell;
use std::sync::Arc;

use playset_abi::code::{failure, message};
use playset_abi::wire::{self, DONE, Exchange, INBOX, MESSAGE, Misuse, Reader, WORDS, Words, bytes_at};
use playset_abi::{Answer, Callee, Failure, Message, Outcome, RVec};
use playset_core::{Fault, replace_names_added};
use wasmi::{Extern, Memory, Store, TrapCode, TypedFunc};

use crate::Limits;
use crate::account::Account;
use crate::rules::ENTRY;
use crate::runtime::Compiled;
use crate::state::{OWED, State};
use crate::stop::{Limit, Stop};

/// A larger buffer is given back after the call that needed it.
const LARGEST_KEPT: usize = 64 << 10;
/// An instance that calls another takes some of the host's own stack, and a pack can have many instances.
const DEEPEST: u32 = 16;

thread_local! {
    /// How many instances are in a call on this thread.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

type Export = TypedFunc<(), u32>;

/// Empty once it has been stopped, so that its memory comes back at once.
pub(crate) struct Running(Option<Machine>);

struct Machine {
    store: Store<State>,
    memory: Memory,
    frame: u32,
    call: Export,
    destroy: Export,
    /// So that the next load of the same file finds it.
    _compiled: Arc<Compiled>,
}

impl Running {
    /// Makes an instance of the module, and stages what `order` asks for in it.
    pub(crate) fn create(
        compiled: &Arc<Compiled>,
        account: &Arc<Account>,
        entry: &str,
        order: &Message<'_>,
    ) -> Outcome<Self> {
        let stopped = |stop: Stop| stop.failure(&account.limits);
        let (mut machine, create) = Machine::new(compiled, account, entry).map_err(stopped)?;
        machine.send(create, order, Limit::FuelToLoad, &mut RVec::new()).map_err(stopped)??;
        Ok(Self(Some(machine)))
    }
}

impl Callee for Running {
    #[inline]
    fn receive(&mut self, message: &Message<'_>, reply: &mut RVec<u8>) -> Outcome<Answer> {
        let Some(machine) = &mut self.0 else {
            return Err(Failure::text(failure::PANICKED, "the sandbox has stopped it before"));
        };
        if DEPTH.get() >= DEEPEST {
            return Err(too_deep());
        }
        let fuel = match message.kind {
            message::SAVE | message::RESTORE => Limit::FuelToLoad,
            message::SAMPLE | message::TRIGGER_ROLE => Limit::FuelPerSample,
            _ => Limit::FuelPerCall,
        };
        machine.store.data_mut().hear(message);
        match machine.send(machine.call, message, fuel, reply) {
            Ok(outcome) => outcome,
            Err(stop) => {
                let failure = stop.failure(machine.limits());
                self.0 = None;
                Err(failure)
            }
        }
    }
}

/// An instance reports a failed drop by unwinding, as a native one does.
impl Drop for Running {
    fn drop(&mut self) {
        let Some(mut machine) = self.0.take() else { return };
        let dropped = machine.send(machine.destroy, &Message::new(0), Limit::FuelPerCall, &mut RVec::new());
        if let Err(stop) = dropped
            && cfg!(panic = "unwind")
            && !std::thread::panicking()
        {
            std::panic::resume_unwind(Box::new(stop.failure(machine.limits()).fault().to_string()));
        }
    }
}

impl Machine {
    /// Gives the pack's entry too.
    fn new(compiled: &Arc<Compiled>, account: &Arc<Account>, entry: &str) -> Result<(Self, Export), Stop> {
        let mut state = State::new(Arc::clone(account));
        // What the runtime keeps for an instance grows with the module.
        state.take_memory(compiled.size)?;
        let mut store = Store::new(compiled.module.engine(), state);
        store.limiter(|state| state);
        let imports = Vec::from_iter(compiled.imports.iter().map(|it| Extern::from(it.define(&mut store))));
        let start = |store: &mut Store<State>| {
            store.set_fuel(account.limits.fuel_to_load)?;
            let instance = wasmi::Instance::new(&mut *store, &compiled.module, &imports)?;
            let export = |name: &str| instance.get_typed_func::<(), u32>(&*store, name);
            let exports = [export("playset_call")?, export("playset_destroy")?, export(entry)?];
            let memory = instance
                .get_memory(&*store, "memory")
                .ok_or_else(|| wasmi::Error::new("it has no memory"))?;
            let frame = export("playset_frame")?;
            Ok((memory, frame.call(store, ())?, exports))
        };
        let (memory, frame, [call, destroy, create]) =
            start(&mut store).map_err(|error| cause(store.data_mut(), &error, Limit::FuelToLoad))?;
        // A memory never shrinks, so this holds for good.
        let end = bytes_at(memory.data(&store), frame, WORDS * 8 + MESSAGE + INBOX)
            .map(|all| frame.checked_add(all.len() as u32));
        end?.ok_or(Misuse::OutOfBounds)?;
        store.data_mut().frame = Some((memory, frame));
        Ok((Self { store, memory, frame, call, destroy, _compiled: Arc::clone(compiled) }, create))
    }

    fn limits(&self) -> &Limits {
        &self.store.data().account.limits
    }

    /// The outer error ends the instance, and the inner one is its own answer.
    #[inline]
    fn send(
        &mut self,
        export: Export,
        message: &Message<'_>,
        fuel: Limit,
        reply: &mut RVec<u8>,
    ) -> Result<Outcome<Answer>, Stop> {
        let (memory, state) = self.memory.data_and_store_mut(&mut self.store);
        wire::write_message(message, memory, self.frame, &mut state.names, &mut state.out)?;
        (state.standing, state.log_text) = (wire::with_host(|host| host?.standing()), 0);

        let status = self.run(export, fuel)?;

        let (memory, state) = self.memory.data_and_store_mut(&mut self.store);
        if state.out.bytes.capacity() > LARGEST_KEPT {
            state.out.bytes = RVec::new();
        }
        let is_saving = message.kind == message::SAVE && status == DONE;
        let size = if is_saving { Limit::SavedState } else { Limit::ValueSize };
        let most = size.of(&state.account.limits) as usize;
        let mut exchange = Exchange::new(memory, self.frame, &mut state.names, &mut state.out, most);
        let outcome = if status == DONE {
            let answer = Answer::read(&mut exchange);
            let bytes = exchange.list(1);
            if !bytes.is_empty() {
                reply.extend_from_copy_slice(bytes);
            }
            Ok(if exchange.is_finite { answer } else { Answer::from(answer.code) })
        } else {
            Err(Failure::from_json(exchange.word() as u32, exchange.text().to_owned()))
        };
        match exchange.misuse {
            Some(Misuse::TooLarge) => return Err(Stop::Passed(size)),
            Some(misuse) => return Err(misuse.into()),
            None => {}
        }
        // The world reports an error, unless it is a service's answer to its caller.
        if let (Err(failure), Some(false)) = (&outcome, state.standing.map(|it| it.is_serving)) {
            state.account.count_events(1 + failure.json().len() / 256)?;
        }
        Ok(outcome)
    }

    /// Calls an export with the fuel that is due to it, and charges what it has used.
    ///
    /// A service method that runs for a sandboxed caller is on that caller's fuel, so that no pack can use up
    /// another's by calling it.
    #[inline]
    fn run(&mut self, export: Export, mut limit: Limit) -> Result<u32, Stop> {
        let (state, owed, names_added) = (self.store.data(), OWED.take(), replace_names_added(0));
        let account = &state.account;
        let is_paid_for = owed.is_some() && state.standing.is_some_and(|it| it.is_serving);
        let is_charged = state.standing.is_some() && !is_paid_for;
        let mut fuel = limit.of(&account.limits);
        if let Some(standing) = state.standing {
            account.enter_tick(standing.tick);
        }
        let left_in_tick = account.limits.fuel_per_tick.saturating_sub(account.used.fuel.get());
        if is_charged && left_in_tick < fuel {
            (fuel, limit) = (left_in_tick, Limit::FuelPerTick);
        }

        let depth = DEPTH.replace(DEPTH.get() + 1);
        let status = self.store.set_fuel(fuel).and_then(|()| export.call(&mut self.store, ()));
        DEPTH.set(depth);

        let used = ENTRY.saturating_add(fuel - self.store.get_fuel().unwrap_or(0));
        if is_charged {
            self.store.data().account.used.fuel.add(used);
        }
        OWED.set(
            owed.map(|owed| if is_paid_for && status.is_ok() { owed.saturating_add(used) } else { owed }),
        );
        replace_names_added(names_added);
        status.map_err(|error| cause(self.store.data_mut(), &error, limit))
    }
}

/// The instance that is called is not at fault, so it goes on.
#[cold]
fn too_deep() -> Failure {
    let fault = Fault::new(format!("sandboxed packs can call each other only {DEEPEST} calls deep"));
    Failure::new(failure::BUSY, &fault.help("shorten the chain of service calls, or go on from a timer"))
}

/// `fuel` is the limit that the call ran under.
#[cold]
fn cause(state: &mut State, error: &wasmi::Error, fuel: Limit) -> Stop {
    state.stop.take().unwrap_or_else(|| match error.as_trap_code() {
        Some(TrapCode::OutOfFuel) => Stop::Passed(fuel),
        Some(TrapCode::StackOverflow) => Stop::Passed(Limit::Stack),
        Some(TrapCode::MemoryOutOfBounds) => {
            Stop::Trap("reached outside its memory, as it also does when its stack overflows".into())
        }
        Some(TrapCode::UnreachableCodeReached) => Stop::Trap("aborted".into()),
        _ => Stop::Trap(format!("cannot go on: {error}").into()),
    })
}
