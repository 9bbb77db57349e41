//! How a client gets the packs that it lacks.

mod cache;

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use playset::delivery::{Lacking, Read, Receipt, Receiver, Sink};
use playset::{Host, Name, Progress};
use playset_catalog::{Diagnostic, Diagnostics, Severity};

use self::cache::{Cache, InUse};
use crate::archive::Target;
use crate::fault::{Outcome, Span, about, go_on, size_text};
use crate::index::{Entry, Index, Location};
use crate::sharing::Label;
use crate::summary::{Arrival, Summary, untrusted};
use crate::trust::Trust;

type Accept = dyn Fn(&[Summary]) -> Result<(), String> + Send + Sync;

/// Lets a client get the packs that it lacks from its server. Give it to `playset_net::Client::download`.
///
/// A downloaded pack is data or sandboxed code, unless a trusted key has signed it. It goes to a cache by its
/// hash, serves only the worlds that follow a server, and never replaces the player's own files.
///
/// ```
/// use playset_packaging::{Code, Downloads};
///
/// let downloads = Downloads::new().max_bytes(50 << 20).accept(|packs| {
///     match packs.iter().find(|pack| pack.code != Code::Data) {
///         Some(pack) => Err(format!("this player takes no code, and {} has some", pack.name)),
///         None => Ok(()),
///     }
/// });
/// ```
#[derive(Clone)]
#[must_use]
pub struct Downloads {
    accept: Option<Arc<Accept>>,
    trust: Option<Trust>,
    indexes: Vec<Location>,
    max_bytes: u64,
    cache_bytes: u64,
    /// Locked for the whole of a download, so that one which starts over waits for the last to stop.
    memory: Arc<Mutex<Memory>>,
}

#[derive(Default)]
struct Memory {
    /// The archives that the game has said yes to.
    accepted: HashSet<blake3::Hash>,
    in_use: InUse,
}

/// A pack that may be had.
struct Item {
    /// Its place among those that are lacking.
    place: usize,
    entry: Entry,
    targets: Vec<Target>,
    /// Where it is, if not on the server.
    index: Option<Location>,
}

impl Default for Downloads {
    fn default() -> Self {
        Self::new()
    }
}

impl Downloads {
    /// It takes whatever is safe and within the limits, and asks nobody.
    pub fn new() -> Self {
        let (max_bytes, cache_bytes) = (512 << 20, 2 << 30);
        Self {
            accept: None,
            trust: None,
            indexes: Vec::new(),
            max_bytes,
            cache_bytes,
            memory: Arc::default(),
        }
    }

    /// Asks the game before anything is fetched, once for all that a change needs and the cache lacks. An error
    /// declines, with that reason.
    ///
    /// It runs on the thread that prepares the change, so it may wait for the player, for as long as the server
    /// waits for this client.
    pub fn accept(self, accept: impl Fn(&[Summary]) -> Result<(), String> + Send + Sync + 'static) -> Self {
        Self { accept: Some(Arc::new(accept)), ..self }
    }

    /// Goes by this in place of the keys in the game's folders.
    pub fn trust(self, trust: Trust) -> Self {
        Self { trust: Some(trust), ..self }
    }

    /// Follows a server that points at this index, beside those in the game's `playset.toml`.
    pub fn index(mut self, index: Location) -> Self {
        self.indexes.push(index);
        self
    }

    /// The most bytes that are fetched for one change. The default is 512 MiB.
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    /// The most bytes in the cache. What was used longest ago goes first. The default is 2 GiB.
    pub fn cache_bytes(self, cache_bytes: u64) -> Self {
        Self { cache_bytes, ..self }
    }

    /// Finds out what a label stands for. `indexes` are those that have been read.
    fn look_up(
        &self,
        host: &Host,
        lacking: &Lacking,
        indexes: &mut BTreeMap<String, Outcome<Index>>,
        progress: &Progress,
    ) -> Outcome<(Entry, Option<Location>)> {
        let malformed = || {
            Diagnostic::error("the server's description of it makes no sense")
                .help("check that it runs the same Playset")
        };
        let url = match serde_json::from_str(&lacking.label).map_err(|_| malformed())? {
            Label::Native => {
                let help = "install it yourself if you trust it, or ask the operator for a sandboxed build";
                return Err(untrusted(None).help(help).into());
            }
            Label::Archive(facts) => {
                let entry = Entry::new(facts)?;
                let is_it = entry.pack.name == &*lacking.name && entry.pack.version == lacking.version;
                return if is_it { Ok((entry, None)) } else { Err(malformed().into()) };
            }
            Label::Index(url) => url,
        };
        let open = || {
            let mut listed = self.indexes.iter().cloned().chain(Index::listed_by(host.folders())?);
            let pointed = url.parse::<Location>().ok();
            let location = listed.find(|it| Some(it) == pointed.as_ref()).ok_or_else(|| {
                Diagnostic::error(format!(
                    "the server points at the index {url}, which this game does not list"
                ))
                .help("if you trust it, add it to `indexes` in playset.toml")
            })?;
            Index::open([location], progress)
        };
        let index = indexes.entry(url.clone()).or_insert_with(open).clone()?;
        let versions = Name::find(&lacking.name).map_or(&[][..], |name| index.versions(name));
        let offered =
            versions.iter().find(|it| it.entry.pack.version == lacking.version).ok_or_else(|| {
                Diagnostic::error(format!("it is not in the index {url}, at which the server points"))
                    .help("ask the operator to publish it")
            })?;
        Ok((offered.entry.clone(), Some(offered.location.clone())))
    }

    /// Holds these to the limit, and asks the game about those that it has not accepted yet.
    fn agree(&self, items: &[Item], trust: &Trust, memory: &mut Memory, progress: &Progress) -> Outcome {
        let names = || Vec::from_iter(items.iter().map(|item| item.entry.pack.to_string())).join(", ");
        let bytes = items.iter().map(|item| item.entry.size).sum::<u64>();
        if bytes > self.max_bytes {
            let (bytes, most) = (size_text(bytes), size_text(self.max_bytes));
            let error = format!("cannot download {}: that is {bytes}, and the limit is {most}", names());
            return Err(Diagnostic::error(error).help("install the largest packs beforehand").into());
        }
        let new = items.iter().filter(|item| !memory.accepted.contains(&item.entry.hash));
        let new = Vec::from_iter(new.map(|item| item.entry.summary(trust, Arrival::Downloaded)));
        if let Some(accept) = self.accept.as_ref().filter(|_| !new.is_empty()) {
            go_on(progress, format!("asking whether to download {}", names()))?;
            accept(&new).map_err(|why| {
                Diagnostic::error(format!("the download of {} was declined: {why}", names()))
            })?;
        }
        memory.accepted.extend(items.iter().map(|item| item.entry.hash));
        Ok(())
    }
}

impl Receiver for Downloads {
    fn receive(
        &self,
        host: &Host,
        lacking: &[Lacking],
        read: &mut Read<'_>,
        progress: &Progress,
    ) -> Result<Receipt, Diagnostics> {
        let memory = &mut *self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let trust = self.trust.clone().map_or_else(|| Trust::load(host.folders()), Ok)?;
        let cache = Cache::new(host.folders(), self.cache_bytes)?;
        // A pack that is not needed costs only a warning.
        let blame = |pack: &Lacking, faults: Diagnostics| {
            let severity = if pack.is_needed { Severity::Error } else { Severity::Warning };
            let faults = about(format!("cannot download {} {}", pack.name, pack.version))(faults);
            faults.into_iter().map(move |fault| fault.with_severity(severity))
        };

        let (mut packs, mut faults) = (Vec::new(), Diagnostics::new());
        let (mut items, mut indexes) = (Vec::new(), BTreeMap::new());
        for (place, pack) in lacking.iter().enumerate() {
            let item = self.look_up(host, pack, &mut indexes, progress).and_then(|(entry, index)| {
                let targets = entry.builds.choose(&entry.pack, &trust, Arrival::Downloaded)?;
                Ok(Item { place, entry, targets, index })
            });
            match item {
                Ok(item) => match cache.find(&item.entry, &trust, &mut memory.in_use) {
                    Some(found) => packs.push((found, 0)),
                    None => items.push(item),
                },
                Err(more) => faults.extend(blame(pack, more)),
            }
        }
        faults = faults.clone().or(faults)?;
        if let Err(more) = self.agree(&items, &trust, memory, progress) {
            if items.drain(..).any(|item| lacking[item.place].is_needed) {
                return Err(more);
            }
            faults.extend(more.into_iter().map(|fault| fault.with_severity(Severity::Warning)));
        }

        let (total, mut done) = (items.iter().map(|item| item.entry.size).sum(), 0);
        for Item { place, entry, targets, index } in items {
            let mut fetch = |from: u64, sink: &mut Sink<'_>| match &index {
                Some(index) => index.fetch(&entry, from, progress, sink),
                None => read(place, from, sink),
            };
            let span = Span::whole(progress).part(done, entry.size, total);
            match cache.fill(&entry, &targets, &trust, &mut fetch, &mut memory.in_use, span) {
                Ok(pack) => packs.push(pack),
                Err(more) => faults.extend(blame(&lacking[place], more)),
            }
            faults = faults.clone().or(faults)?;
            done += entry.size;
        }
        Ok(Receipt { packs, warnings: faults })
    }
}

impl fmt::Debug for Downloads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Downloads").field("max_bytes", &self.max_bytes).finish_non_exhaustive()
    }
}
