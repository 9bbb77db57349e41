//! Finds two packs that want different things, with nothing to say which of them wins.

use std::collections::BTreeMap;

use playset_core::{Name, Path, Value};

use super::draft::descend;
use super::order::Applying;
use super::written::Step;
use crate::diagnostic::Diagnostic;
use crate::origin::Origin;
use crate::reach::Reach;
use crate::settings::same_value;

/// What packs have set or replaced so far, by priority. Patches come in order, so none that is here
/// depends on the one that is being applied.
pub(super) struct Claims<'a> {
    reach: &'a Reach,
    target: &'a str,
    values: BTreeMap<(i64, Vec<String>), Vec<Claim>>,
    assets: BTreeMap<(i64, String), Vec<(Name, Origin)>>,
}

/// One value, and the packs that have set one path to it.
struct Claim {
    path: Path,
    value: Value,
    packs: Vec<(Name, Origin)>,
}

impl Claim {
    /// One of the two paths starts with the other.
    fn agrees(&self, path: &Path, value: &Value) -> bool {
        let shared = path.len().min(self.path.len());
        let parts = descend(&self.value, &path[shared..]).zip(descend(value, &self.path[shared..]));
        parts.is_some_and(|(a, b)| same_value(a, b))
    }
}

impl<'a> Claims<'a> {
    pub fn new(reach: &'a Reach, target: &'a str) -> Self {
        Self { reach, target, values: BTreeMap::new(), assets: BTreeMap::new() }
    }

    /// Notes a `set`. It also clashes with one of a table round it, or of a part of its value.
    pub fn value(
        &mut self,
        applying: &Applying<'_>,
        step: &Step,
        identity: Vec<String>,
        path: &Path,
        value: &Value,
    ) -> Result<(), Box<Diagnostic>> {
        let Some(pack) = applying.pack() else { return Ok(()) };
        let key @ (priority, identity) = &(applying.patch.priority, identity);
        let outer =
            (1..identity.len()).filter_map(|end| self.values.get(&(*priority, identity[..end].to_vec())));
        let inner =
            self.values.range(key..).take_while(|(it, _)| it.0 == *priority && it.1.starts_with(identity));
        let differing =
            outer.chain(inner.map(|(_, claims)| claims)).flatten().filter(|it| !it.agrees(path, value));
        if let Some(rival) = self.rival(pack, differing.flat_map(|claim| &claim.packs)) {
            let what = format!("set `{}` of {} differently", step.path, self.target);
            return Err(clash(rival, pack, &step.origin, &what, *priority));
        }
        let (claims, own) = (self.values.entry(key.clone()).or_default(), (pack, step.origin.clone()));
        match claims.iter_mut().find(|claim| same_value(&claim.value, value)) {
            Some(claim) => claim.packs.push(own),
            None => claims.push(Claim { path: path.clone(), value: value.clone(), packs: vec![own] }),
        }
        Ok(())
    }

    pub fn asset(
        &mut self,
        applying: &Applying<'_>,
        asset: &str,
        at: &Origin,
    ) -> Result<(), Box<Diagnostic>> {
        let Some(pack) = applying.pack() else { return Ok(()) };
        let key = (applying.patch.priority, asset.to_owned());
        if let Some(rival) = self.rival(pack, self.assets.get(&key).into_iter().flatten()) {
            let what = format!("both replace the asset `{asset}` of {}", self.target);
            return Err(clash(rival, pack, at, &what, key.0));
        }
        self.assets.entry(key).or_default().push((pack, at.clone()));
        Ok(())
    }

    fn rival<'c>(
        &self,
        pack: Name,
        mut earlier: impl Iterator<Item = &'c (Name, Origin)>,
    ) -> Option<&'c (Name, Origin)> {
        earlier.find(|(other, _)| !self.reach.leads(pack, *other))
    }
}

fn clash(
    (rival, theirs): &(Name, Origin),
    pack: Name,
    own: &Origin,
    what: &str,
    priority: i64,
) -> Box<Diagnostic> {
    let error = Diagnostic::error(format!("`{rival}` and `{pack}` {what}, at priority {priority}"))
        .at(theirs, format!("the patch of `{rival}`"))
        .at(own, format!("the patch of `{pack}`"))
        .help("give the patch that should win a higher `priority`, let its pack depend on the other, or disable one");
    Box::new(error)
}
