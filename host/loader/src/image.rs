//! An opened library: mapped for the rest of the process, and connected once.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::error::Error;
use std::mem::ManuallyDrop;
use std::path::Path;

use abi_stable::StableAbi;
use abi_stable::library::AbiHeader;
use playset_abi::{Entry, PackTable, Process};

use crate::error::REBUILD;
use crate::log::ToTracing;
use crate::{LoadError, layout, system};

static PROCESS: Process = Process::new::<ToTracing>();

pub(crate) struct Image {
    library: ManuallyDrop<libloading::Library>,
    /// By symbol. Refusals are kept too, since asking again could only map another copy to the same end.
    entries: BTreeMap<String, Result<&'static Entry, LoadError>>,
}

impl Image {
    /// Opens a private copy of bytes that have passed inspection.
    pub fn open(copy: &Path) -> Result<Self, LoadError> {
        // SAFETY: nobody else writes to the copy, and it is a whole library. Its constructors are pack code,
        // which a game trusts by loading it. It is never closed.
        let library = unsafe { system::open(copy) }.map_err(|error| {
            let reason = reason(&error).replace(&format!("{}: ", copy.display()), "");
            LoadError::new(
                format!("could not be opened: {reason}"),
                "install the system libraries that it needs, or rebuild the pack on this system",
            )
        })?;
        Ok(Self { library: ManuallyDrop::new(library), entries: BTreeMap::new() })
    }

    /// The checked and connected entry of a pack whose stamp this host can use.
    pub fn entry(&mut self, symbol: &str) -> Result<&'static Entry, LoadError> {
        self.entries.entry(symbol.to_owned()).or_insert_with(|| connect(&self.library, symbol)).clone()
    }
}

fn connect(library: &libloading::Library, symbol: &str) -> Result<&'static Entry, LoadError> {
    // SAFETY: the symbol is taken as an address, and nothing more.
    let address = *unsafe { library.get::<*const Entry>(symbol) }
        .map_err(|error| LoadError::damaged(reason(&error)))?;
    if address.is_null() || !address.is_aligned() {
        return Err(LoadError::damaged(format_args!("`{symbol}` is not a pack's entry")));
    }
    // SAFETY: by its stamp, the pack has this major version of the ABI, where an entry starts with a header.
    let header: AbiHeader = unsafe { (*address).header };
    if !header.is_valid() {
        let [pack, host] = [header, AbiHeader::VALUE].map(|h| format!("{}.{}", h.abi_major, h.abi_minor));
        let problem = format!("was built with another abi_stable ({pack}, and this host has {host})");
        return Err(LoadError::new(problem, REBUILD));
    }
    // SAFETY: the layout comes next, and the header vouches for its type.
    layout::check("PackTable", unsafe { (*address).layout }, PackTable::LAYOUT)?;
    // SAFETY: every field has now been checked, and the library stays mapped.
    let entry: &'static Entry = unsafe { &*address };
    layout::check_requirements(&(entry.table.requirements)())?;
    // SAFETY: its requirements fit, and `Image::entry` comes here once for a symbol.
    unsafe { (entry.table.connect)(&PROCESS) }.into_result().map_err(|failure| {
        let fault = failure.fault();
        LoadError::new(
            format!("failed to start: {}", fault.message),
            fault.help.as_deref().unwrap_or(REBUILD),
        )
    })?;
    Ok(entry)
}

/// libloading itself says only which call failed.
fn reason(error: &libloading::Error) -> String {
    error.source().map_or_else(|| error.to_string(), ToString::to_string)
}
