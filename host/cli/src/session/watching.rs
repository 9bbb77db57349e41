//! `--watch`, for each world of a console.

use std::collections::BTreeMap;

use playset::{Console, Loading, Report};
use playset_dev::{Cargo, Seen, Watch};

use crate::outcome::Outcome;
use crate::output::Output;

pub(super) struct Watching {
    /// The first world's name, and its watch.
    first: (String, Watch),
    /// By the world's name.
    others: BTreeMap<String, Watch>,
}

impl Watching {
    pub fn start(console: &Console, cargo: &Cargo, experience: &str) -> Outcome<Self> {
        let world = console.world();
        let watch = Watch::start(world.host(), cargo)?.first_experience(experience);
        Ok(Self { first: (world.name().to_owned(), watch), others: BTreeMap::new() })
    }

    pub fn observe(&mut self, reports: &[Report]) {
        for report in reports {
            if let (Some(event), Some(world)) = (report.event(), report.json["world"].as_str()) {
                self.of(world).observe(event);
            }
        }
    }

    /// It never waits, except for a world that loads by blocking.
    pub fn poll(&mut self, console: &mut Console, output: &Output) {
        for world in console.worlds_mut() {
            let Seen { saved, warnings, .. } = self.of(world.name()).poll(world);
            if world.name() == self.first.0 {
                output.diagnostics(&warnings);
                if let Some(file) = saved.iter().find(|path| path.is_file()) {
                    let inside = world.host().root().and_then(|root| file.strip_prefix(root).ok());
                    output.note(&format!("Saved {}", inside.unwrap_or(file).display()));
                }
            }
            if !saved.is_empty() && world.config().loading == Loading::Blocking {
                world.finish_loading();
            }
        }
    }

    fn of(&mut self, world: &str) -> &mut Watch {
        let (name, first) = &mut self.first;
        if name == world {
            return first;
        }
        self.others.entry(world.to_owned()).or_insert_with(|| first.for_another_world())
    }
}
