//! Errors as they cross.

use playset_core::Fault;

use crate::code::failure;
use crate::{RBox, RString};

/// The result of any call across the boundary.
pub type Outcome<T> = Result<T, Failure>;

/// Why a call failed.
#[derive(Clone, Debug)]
#[cfg_attr(not(target_arch = "wasm32"), derive(abi_stable::StableAbi))]
#[repr(C)]
pub struct Failure {
    code: u32,
    /// A [`Fault`] as JSON.
    fault: RBox<RString>,
}

impl Failure {
    /// A failure with one of the [`failure`] codes.
    #[cold]
    pub fn new(code: u32, fault: &Fault) -> Self {
        Self { code, fault: RBox::new(serde_json::to_string(fault).unwrap_or_default().into()) }
    }

    /// The same, from a message alone.
    #[cold]
    pub fn text(code: u32, message: impl Into<String>) -> Self {
        Self::new(code, &Fault::new(message))
    }

    /// One that has crossed the [wire](crate::wire), from its code and its [`json`](Self::json).
    #[cold]
    pub fn from_json(code: u32, json: String) -> Self {
        Self { code, fault: RBox::new(RString::from(json)) }
    }

    /// Its fault, as it crosses.
    pub fn json(&self) -> &str {
        &self.fault
    }

    /// One of the [`failure`] codes.
    pub fn code(&self) -> u32 {
        self.code
    }

    /// What went wrong, where, and what to do.
    pub fn fault(&self) -> Fault {
        serde_json::from_str(&self.fault).unwrap_or_else(|_| Fault::new(self.fault.as_str()))
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::new(failure::OTHER, &fault)
    }
}
