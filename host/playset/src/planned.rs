//! One feature as a mode would run it.

use playset_catalog::{Diagnostic, Diagnostics, Planned, Request, resolve};
use playset_core::Name;

use crate::Host;

impl Host {
    /// A feature as it would run in this experience, or in none, with the features `beside` enabled too.
    /// It need not be among the experience's own. No pack code runs, and nothing is built.
    ///
    /// ```
    /// use playset::Host;
    ///
    /// let host = Host::builder()
    ///     .manifest("name = 'dash'\nversion = '1.0.0'\nsettings.cost = 25")
    ///     .experience("easy", "patches = [{ pack = 'dash', set.'settings.cost' = 5 }]")
    ///     .build()?;
    /// let dash = host.planned("dash", Some("easy"), &[])?;
    /// assert_eq!(dash.values()[0].to_string(), "\"settings.cost\" = 5");
    /// assert_eq!(dash.edits()[0].before, Some(25.into()));
    /// # Ok::<(), playset::Diagnostics>(())
    /// ```
    ///
    /// # Errors
    /// It is missing or blocked, it cannot run with the others, or a setting or a patch is at fault.
    pub fn planned(
        &self,
        feature: &str,
        experience: Option<&str>,
        beside: &[&str],
    ) -> Result<Planned, Diagnostics> {
        let (catalog, name) = (self.catalog(), |text: &str| Name::parse(text).map_err(Diagnostic::error));
        let mut request = Request::default();
        request.experience = experience.map(|experience| catalog.experience(experience)).transpose()?;
        request.enabled = beside.iter().map(|text| name(text)).collect::<Result<_, _>>()?;
        let feature = name(feature)?;
        request.just_enabled = Some(feature);
        (request.overrides, request.game) = (self.overrides(), self.provided().clone());
        let plan = resolve(&catalog, &request)?;
        plan.feature(feature).cloned().ok_or_else(|| catalog.missing_feature(feature).into())
    }
}
