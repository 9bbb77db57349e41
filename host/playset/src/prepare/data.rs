//! Checks the components and the asset references in an action, and has the game load those assets.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use playset_catalog::{Diagnostic, Origin};
use playset_core::{Fault, Name, Step, Value};
use playset_services::{Asset, Checker, with_checker};

use crate::assets::{AssetLoader, PackFiles};
use crate::mode::{self, Declared};
use crate::{ComponentType, Host, Progress};

/// The data of one `[[actions]]` table.
pub(super) struct ActionData {
    host: Host,
    files: PackFiles,
    /// The pack that has the table, or `None` for an experience or an action set.
    owner: Option<Name>,
    origin: Origin,
    /// Each asset that exists, and where it is first written.
    assets: RefCell<BTreeMap<Asset, Origin>>,
    faults: RefCell<Vec<Diagnostic>>,
    /// While a component is read: the address of each text that is read as an asset. That tells it from an
    /// equal text in another field.
    read_as_asset: Cell<Option<Vec<usize>>>,
}

impl ActionData {
    pub(super) fn new(host: &Host, files: &PackFiles, owner: Option<Name>, origin: &Origin) -> Rc<Self> {
        Rc::new(Self {
            host: host.clone(),
            files: files.clone(),
            owner,
            origin: origin.clone(),
            assets: RefCell::default(),
            faults: RefCell::default(),
            read_as_asset: Cell::default(),
        })
    }

    /// Stages an action of the game's, and hears of the data that it reads.
    pub(super) fn watch<T>(self: &Rc<Self>, stage: impl FnOnce() -> T) -> T {
        with_checker(Rc::clone(self) as Rc<dyn Checker>, stage)
    }

    /// Notes the action's assets, and has the game load them. It fails with all that is wrong with the data.
    pub(super) fn load(
        &self,
        action: &mut Declared,
        loader: Option<&AssetLoader>,
        progress: &Progress,
    ) -> Result<(), Vec<Diagnostic>> {
        let mut faults = self.faults.take();
        let loader = loader.filter(|_| faults.is_empty());
        for (asset, origin) in self.assets.take() {
            action.assets.extend(self.files.find(&asset).map(mode::Asset::new));
            let Some(loader) = loader else { continue };
            progress.check().map_err(|canceled| vec![canceled])?;
            progress.report(format!("loading {}", asset.path()));
            match loader.load(&asset, &self.files) {
                Ok(loaded) => action.loaded.push(loaded),
                Err(why) => {
                    let fault = Fault::new(format!("the asset `{}` cannot be loaded: {why}", asset.path()));
                    faults.push(origin.diagnose(&fault.help("save it in a format that the game reads")));
                }
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }

    fn resolve(&self, written: &str, origin: Origin) -> Asset {
        match self.files.resolve(self.owner, written.into()) {
            Ok(asset) => {
                if asset.pack().is_some() {
                    self.assets.borrow_mut().entry(asset.clone()).or_insert(origin);
                }
                asset
            }
            Err(fault) => {
                self.faults.borrow_mut().push(origin.diagnose(&fault));
                written.into()
            }
        }
    }

    /// Resolves the texts at these addresses, and any that is in the long form.
    fn resolve_all(&self, value: &mut Value, origin: Origin, addresses: &[usize]) {
        match value {
            Value::String(text)
                if text.starts_with(Asset::PREFIX) || addresses.contains(&text.as_ptr().addr()) =>
            {
                *text = self.resolve(text, origin).to_string();
            }
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.resolve_all(item, origin.child(index), addresses);
                }
            }
            Value::Object(table) => {
                for (key, item) in table {
                    self.resolve_all(item, origin.child(key.as_str()), addresses);
                }
            }
            _ => {}
        }
    }
}

impl Checker for ActionData {
    fn asset(&self, written: &str) -> Asset {
        let Some(mut addresses) = self.read_as_asset.take() else {
            return self.resolve(written, self.origin.find_text(written));
        };
        addresses.push(written.as_ptr().addr());
        self.read_as_asset.set(Some(addresses));
        written.into()
    }

    fn component(&self, key: &str, name: Name, value: &mut Value) {
        let origin = self.origin.child(key).child(name.as_str());
        self.read_as_asset.set(Some(Vec::new()));
        let faults = self.host.component_type(name).map(|kind| faults_of(kind, value)).unwrap_or_default();
        let addresses = self.read_as_asset.take().unwrap_or_default();
        for mut fault in faults {
            fault.message = format!("{} in the component `{name}`", fault.message);
            self.faults.borrow_mut().push(origin.diagnose(&fault));
        }
        self.resolve_all(value, origin, &addresses);
    }
}

/// Takes each key that is wrong out of the value, to find the next.
fn faults_of(kind: &ComponentType, value: &mut Value) -> Vec<Fault> {
    let mut faults = Vec::new();
    while let Err(fault) = kind.check(value) {
        let removed = match (fault.path.first(), value.as_object_mut()) {
            (Some(Step::Key(key)), Some(table)) => table.remove(key),
            _ => None,
        };
        // Otherwise it may only miss a key that was taken out.
        if removed.is_some() || faults.is_empty() {
            faults.push(fault);
        }
        if removed.is_none() {
            break;
        }
    }
    faults
}
