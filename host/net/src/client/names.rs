//! The server's table of names. Names are never freed, so a server may make only so many here.

use playset::{Diagnostic, Diagnostics, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::agreement::Offer;
use crate::ids::NameId;
use crate::protocol::encode;

const MOST_BYTES: usize = 16 << 20;
/// About what each part of a dotted name costs beside its text.
const BYTES_A_PART: usize = 64;

#[derive(Default)]
pub(super) struct Names {
    list: Vec<Name>,
    ids: FxHashMap<Name, NameId>,
    /// The texts that have been paid for.
    texts: FxHashSet<blake3::Hash>,
    spent: usize,
}

impl Names {
    pub fn extend(&mut self, texts: &[String]) -> Result<(), Diagnostics> {
        for text in texts {
            self.charge(text.len() + BYTES_A_PART * text.split('.').count())?;
            let name = Name::new(text);
            self.ids.insert(name, self.list.len() as NameId);
            self.list.push(name);
        }
        Ok(())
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
        self.list.get(id as usize).copied()
    }

    pub fn names(&self, ids: &[NameId]) -> Option<Vec<Name>> {
        ids.iter().map(|&id| self.name(id)).collect()
    }

    pub fn id(&self, name: Name) -> Option<NameId> {
        self.ids.get(&name).copied()
    }

    fn charge(&mut self, bytes: usize) -> Result<(), Diagnostics> {
        self.spent += bytes;
        if self.spent > MOST_BYTES {
            return Err(Diagnostic::error("the server has sent more names than a client keeps").into());
        }
        Ok(())
    }
}
