//! Finds faults without a world.

use std::path::PathBuf;
use std::sync::Arc;

use playset_catalog::{Diagnostics, Pack, Plan, Request, link, link_alone, resolve, sound_packs};

use crate::prepare::{Depth, rehearse};
use crate::{Host, Progress};

impl Host {
    /// The features of an experience, in activation order. It runs no pack code and builds nothing.
    ///
    /// # Errors
    /// Every reason to refuse the experience that its files alone give.
    pub fn plan(&self, experience: &str) -> Result<Plan, Diagnostics> {
        self.rehearse(experience, Depth::Files, &Progress::default()).map(|(plan, _)| plan)
    }

    /// Builds the source packs among these with the game's compiler, and gives their libraries in order.
    #[doc(hidden)]
    pub fn build_packs(&self, packs: &[Arc<Pack>], progress: &Progress) -> Result<Vec<PathBuf>, Diagnostics> {
        crate::prepare::compile(self, packs, progress)
    }

    /// Every error and warning of an experience and what it needs, or with `None` of the whole game. It
    /// builds, loads and stages packs as a world would.
    pub fn check(&self, experience: Option<&str>, progress: &Progress) -> Diagnostics {
        let mut found = Diagnostics::new();
        let catalog = self.catalog();
        if experience.is_none() {
            found.extend(playset_catalog::check(&catalog, self.provided()));
            // One run of the compiler for all is much faster than one for each. Whatever goes wrong in
            // it comes up again below, with the pack that it is about.
            let packs: Vec<_> = catalog.packs().cloned().collect();
            let _ = self.build_packs(&packs, progress);
            let sound = sound_packs(&catalog, self.provided(), |plan, linked| {
                rehearse(self, plan, linked, Depth::Code, progress).is_ok()
            });
            for pack in packs.iter().filter(|pack| !sound.contains(&pack.name)) {
                // The catalog's own check has reported what does not link.
                let Ok((plan, linked)) = link_alone(&catalog, pack, self.provided()) else { continue };
                found.extend(
                    rehearse(self, &plan, &linked, Depth::Code, progress).err().into_iter().flatten(),
                );
            }
        }
        let all =
            catalog.experiences().filter(|_| experience.is_none()).map(|experience| experience.name.as_str());
        for name in all.chain(experience) {
            match self.rehearse(name, Depth::Code, progress) {
                Ok((plan, lints)) if experience.is_some() => {
                    found.extend(plan.warnings.into_iter().chain(lints))
                }
                Ok(_) => {}
                Err(faults) => found.extend(faults),
            }
        }
        found.dedup();
        found
    }

    fn rehearse(
        &self,
        experience: &str,
        depth: Depth,
        progress: &Progress,
    ) -> Result<(Plan, Diagnostics), Diagnostics> {
        let catalog = self.catalog();
        let mut request = Request::new(catalog.experience(experience)?);
        (request.overrides, request.game) = (self.overrides(), self.provided().clone());
        let plan = resolve(&catalog, &request)?;
        let linked = link(&plan, !plan.blocked.is_empty())?;
        rehearse(self, &plan, &linked, depth, progress)?;
        let lints = linked.lints().into_iter().collect();
        Ok((plan, lints))
    }
}
