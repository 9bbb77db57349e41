//! The server's table of names. Names are never freed, so a server may make only so many here.

use playset::{Diagnostic, Diagnostics, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::agreement::Offer;
use crate::ids::{NameId, PRIVATE_NAMES};
use crate::protocol::encode;

const MOST_BYTES: usize = 16 << 20;
/// About what each part of a dotted name costs beside its text.
const BYTES_A_PART: usize = 64;

#[derive(Default)]
pub(super) struct Names {
    list: Vec<Name>,
    private: FxHashMap<NameId, Name>,
    ids: FxHashMap<Name, NameId>,
    /// The texts that have been paid for.
    texts: FxHashSet<blake3::Hash>,
    spent: usize,
}

impl Names {
    /// Forgets the table, and not what it has cost.
    pub fn clear(&mut self) {
        (self.list, self.private, self.ids) = Default::default();
    }

    pub fn extend(&mut self, texts: &[String]) -> Result<(), Diagnostics> {
        for text in texts {
            let name = self.make(text)?;
            self.ids.insert(name, self.list.len() as NameId);
            self.list.push(name);
        }
        Ok(())
    }

    pub fn add_private(&mut self, id: NameId, text: &str) -> Result<(), Diagnostics> {
        let name = self.make(text)?;
        self.ids.insert(name, id);
        self.private.insert(id, name);
        Ok(())
    }

    /// A name that is sent again, as after a reconnection, costs nothing more.
    fn make(&mut self, text: &str) -> Result<Name, Diagnostics> {
        let is_new = self.texts.insert(blake3::hash(text.as_bytes()));
        self.charge(if is_new { text.len() + BYTES_A_PART * text.split('.').count() } else { 0 })?;
        if (self.list.len() + self.private.len()) * BYTES_A_PART > MOST_BYTES {
            return Err(too_many());
        }
        Ok(Name::new(text))
    }

    /// Reading a file makes names too.
    pub fn charge_offer(&mut self, offer: &Offer) -> Result<(), Diagnostics> {
        let outline = &offer.outline;
        let files = outline.experience.iter().chain(&outline.sets).map(encode);
        for bytes in files.chain(outline.packs.iter().map(encode)) {
            if self.texts.insert(blake3::hash(&bytes)) {
                self.charge(bytes.len() * 8 + BYTES_A_PART)?;
            }
        }
        Ok(())
    }

    pub fn name(&self, id: NameId) -> Option<Name> {
        if id < PRIVATE_NAMES { self.list.get(id as usize) } else { self.private.get(&id) }.copied()
    }

    pub fn names(&self, ids: &[NameId]) -> Option<Vec<Name>> {
        ids.iter().map(|&id| self.name(id)).collect()
    }

    pub fn id(&self, name: Name) -> Option<NameId> {
        self.ids.get(&name).copied()
    }

    fn charge(&mut self, bytes: usize) -> Result<(), Diagnostics> {
        self.spent += bytes;
        if self.spent > MOST_BYTES { Err(too_many()) } else { Ok(()) }
    }
}

fn too_many() -> Diagnostics {
    Diagnostic::error("the server has sent more names than a client keeps").into()
}
