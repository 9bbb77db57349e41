//! All that a module can import.

use std::sync::LazyLock;

use playset_abi::Failure;
use playset_abi::capability::functions;
use playset_abi::code::failure;
use playset_abi::wire::{Function, Misuse, bytes_at};
use playset_core::{Fault, Name};
use wasmi::{Caller, Error, Func, ImportType, Store, TrapCode, ValType};

use crate::names::{LONGEST_NAME, NameTable};
use crate::rules::{BYTES_A_UNIT, READ, Rule, rule};
use crate::state::{Answerer, State, write};
use crate::stop::Stop;

const LONGEST_PANIC: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) enum Import {
    Function(Answerer, Rule),
    Fetch,
    NameText,
    HasName,
    LogEnabled,
    Log,
    Panic,
}

impl Import {
    /// What a module means by an import, if the host has that with this signature.
    pub(crate) fn find(import: &ImportType<'_>) -> Option<Self> {
        let signature = import.ty().func().filter(|_| import.module() == "playset")?;
        let (found, parameters, results) = match import.name() {
            "fetch" => (Self::Fetch, 1, 0),
            "name_text" => (Self::NameText, 3, 1),
            "has_name" => (Self::HasName, 2, 1),
            "log_enabled" => (Self::LogEnabled, 1, 1),
            "log_event" => (Self::Log, 1, 0),
            "panic" => (Self::Panic, 2, 0),
            name => (Self::function(name)?, 0, 1),
        };
        let fits = |types: &[ValType], count| types == &[ValType::I32; 3][..count];
        (fits(signature.params(), parameters) && fits(signature.results(), results)).then_some(found)
    }

    /// A table that came with a later release answers `Unsupported`, as it does to a dylib.
    fn function(name: &str) -> Option<Self> {
        static ALL: LazyLock<Vec<Function<NameTable>>> = LazyLock::new(functions);
        let (table, name) = name.split_once('.')?;
        let mut of_table = ALL.iter().filter(|function| function.table == table).peekable();
        if of_table.peek().is_some() {
            return of_table.find(|it| it.name == name).map(|it| Self::Function(it.answer, rule(name)));
        }
        let lacking: Answerer = |_| {
            let fault = Fault::new("this game's Playset lacks that capability");
            Err(Failure::new(
                failure::UNSUPPORTED,
                &fault.help("upgrade the game, or let the pack do without it"),
            ))
        };
        table.rsplit_once('V')?.1.parse::<u32>().is_ok().then_some(Self::Function(lacking, READ))
    }

    pub(crate) fn define(self, store: &mut Store<State>) -> Func {
        match self {
            Self::Function(answer, rule) => Func::wrap(store, move |caller: Caller<'_, State>| {
                paid(caller, |state, memory, frame| state.serve(memory, frame, answer, rule))
            }),
            Self::Fetch => Func::wrap(store, |caller: Caller<'_, State>, to: u32| {
                paid(caller, |state, memory, _| {
                    write(memory, to, &state.out.bytes)?;
                    Ok(((), price(state.out.bytes.len())))
                })
            }),
            Self::NameText => {
                Func::wrap(store, |caller: Caller<'_, State>, number: u32, to: u32, room: u32| {
                    paid(caller, |state, memory, _| {
                        let text = state.names.sent(number).map_or("", Name::as_str);
                        if text.len() <= room as usize {
                            write(memory, to, text.as_bytes())?;
                        }
                        Ok((text.len() as u32, price(text.len())))
                    })
                })
            }
            Self::HasName => Func::wrap(store, |caller: Caller<'_, State>, text: u32, length: u32| {
                paid(caller, |_, memory, _| {
                    let text =
                        Some(bytes_at(memory, text, length as usize)?).filter(|it| it.len() <= LONGEST_NAME);
                    let text = text.map(str::from_utf8).transpose().map_err(|_| Misuse::NotText)?;
                    Ok((u32::from(text.and_then(Name::find).is_some()), price(length as usize)))
                })
            }),
            Self::LogEnabled => Func::wrap(store, |caller: Caller<'_, State>, level: u32| {
                paid(caller, |state, _, _| {
                    let is_enabled = playset_abi::guard(|| Ok((state.account.logger.enabled)(level)));
                    Ok((u32::from(is_enabled.unwrap_or(false)), price(0)))
                })
            }),
            Self::Log => Func::wrap(store, |caller: Caller<'_, State>, level: u32| {
                paid(caller, |state, memory, frame| Ok(((), state.log(memory, frame, level)?)))
            }),
            Self::Panic => Func::wrap(store, |caller: Caller<'_, State>, text: u32, length: u32| {
                paid::<()>(caller, |_, memory, _| {
                    let text = bytes_at(memory, text, LONGEST_PANIC.min(length as usize))?;
                    Err(Stop::Panic(String::from_utf8_lossy(text).into()))
                })
            }),
        }
    }
}

fn price(bytes: usize) -> u64 {
    u64::from(READ.price) + (bytes / BYTES_A_UNIT) as u64
}

/// Runs `body` on the instance's memory and frame, and takes the price that it gives out of the fuel.
#[inline]
fn paid<T>(
    mut caller: Caller<'_, State>,
    body: impl FnOnce(&mut State, &mut [u8], u32) -> Result<(T, u64), Stop>,
) -> Result<T, Error> {
    let (memory, frame) =
        caller.data().frame.ok_or_else(|| Error::new("it called the host before it had a frame"))?;
    let (memory, state) = memory.data_and_store_mut(&mut caller);
    let (result, price) = body(state, memory, frame).map_err(|stop| {
        state.stop = Some(stop);
        Error::new("stopped")
    })?;
    let left = caller.get_fuel()?.checked_sub(price).ok_or(TrapCode::OutOfFuel)?;
    caller.set_fuel(left)?;
    Ok(result)
}
