//! The names that one instance and its host have sent each other.

use playset_abi::wire::{Misuse, Names, bytes_at};
use playset_core::Name;
use rustc_hash::FxHashMap;

/// The key of a service method holds the shapes of its types, so it can be long.
pub(crate) const LONGEST_NAME: usize = 8192;
/// About what the host keeps for each name that an instance has sent.
const BYTES_A_NAME: usize = 32;

#[derive(Default)]
pub(crate) struct NameTable {
    by_address: FxHashMap<u32, Name>,
    numbers: FxHashMap<Name, u32>,
    sent: Vec<Name>,
    /// The bytes of text that were read since this was last taken.
    pub(crate) text_read: usize,
}

impl NameTable {
    /// The name that was sent under this number.
    pub(crate) fn sent(&self, number: u32) -> Option<Name> {
        self.sent.get(number as usize).copied()
    }

    /// What the instance has made the host keep.
    pub(crate) fn bytes(&self) -> usize {
        self.by_address.len() * BYTES_A_NAME
    }

    /// An entry starts with the address and the length of its text.
    #[cold]
    fn read(&mut self, address: u32, memory: &[u8]) -> Result<Name, Misuse> {
        let entry = bytes_at(memory, address, 8)?.as_chunks().0;
        let length = u32::from_le_bytes(entry[1]) as usize;
        let text = bytes_at(memory, u32::from_le_bytes(entry[0]), length)?;
        if length > LONGEST_NAME {
            return Err(Misuse::LongName);
        }
        // One call may bring a whole list of names, and the limit on new ones is looked at only after it.
        self.text_read += length + BYTES_A_NAME;
        if self.text_read > 32 * LONGEST_NAME {
            return Err(Misuse::TooLarge);
        }
        let name = Name::new(str::from_utf8(text).map_err(|_| Misuse::NotText)?);
        self.by_address.insert(address, name);
        Ok(name)
    }
}

impl Names for NameTable {
    #[inline]
    fn at(&mut self, address: u32, memory: &[u8]) -> Result<Name, Misuse> {
        match self.by_address.get(&address) {
            Some(&name) => Ok(name),
            None => self.read(address, memory),
        }
    }

    #[inline]
    fn number(&mut self, name: Name) -> u32 {
        *self.numbers.entry(name).or_insert_with(|| {
            self.sent.push(name);
            self.sent.len() as u32 - 1
        })
    }
}
