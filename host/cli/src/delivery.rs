//! What the commands that read an index or install packs have in common.

use playset::Diagnostic;
use playset_catalog::{Catalog, GAME_FILE};
use playset_packaging::{Downloads, Index, Installation, Installed, Location, Summary, size_text};
use serde_json::{Value, json};

use crate::app::App;
use crate::outcome::Outcome;
use crate::output::{Output, count, table};

/// Where packs come from.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Indexes {
    /// An index from `playset publish`; may be repeated [default: `indexes` in playset.toml]
    #[arg(long, value_name = "DIR|URL", value_parser = location)]
    from: Vec<Location>,
}

/// The message stands alone, since clap puts its own `error:` before it.
pub(crate) fn location(text: &str) -> Result<Location, String> {
    text.parse().map_err(|error: Diagnostic| format!("{}; {}", error.message, error.help.unwrap_or_default()))
}

impl Indexes {
    pub fn are_given(&self) -> bool {
        !self.from.is_empty()
    }

    /// Those that were given, or else those that the game lists.
    pub fn locations(&self, app: &App) -> Outcome<Vec<Location>> {
        if self.are_given() { Ok(self.from.clone()) } else { Index::listed_by(app.catalog()?.folders()) }
    }

    pub fn open(&self, app: &App) -> Outcome<Index> {
        let locations = self.locations(app)?;
        if locations.is_empty() {
            let help = format!("give one with --from, or list it under `indexes` in {GAME_FILE}");
            return Err(Diagnostic::error("there is no index to read").help(help).into());
        }
        let index = app.with_progress(|progress| Index::open(locations, progress))?;
        app.output.diagnostics(index.warnings());
        Ok(index)
    }
}

/// Says what is to be installed, installs it, and says where each pack is.
pub(crate) fn install(app: &App, before: &Catalog, installation: Installation) -> Outcome {
    announce(&app.output, "Installing", installation.packs());
    let root = app.root()?;
    for Installed { name, version, folder, is_new, warnings, .. } in
        app.with_progress(|it| installation.run(it))?
    {
        app.output.diagnostics(&warnings);
        let (pack, shown) =
            (format!("{name} {version}"), folder.strip_prefix(&root).unwrap_or(&folder).display());
        app.output.result(
            &json!({ "event": "install", "name": name, "version": version, "path": folder.to_string_lossy(), "new": is_new }),
            &match (is_new, before.versions(name)) {
                (false, _) => format!("{pack} is in {shown} already"),
                (true, []) => format!("Installed {pack} in {shown}. In a running game, type `enable {name}`"),
                (true, _) => format!("Installed {pack} in {shown}. In a running game, type `reload {name}`"),
            },
        );
    }
    Ok(())
}

/// Takes whatever is safe, and says what that is.
pub(crate) fn downloads(output: Output) -> Downloads {
    Downloads::new().accept(move |packs| {
        announce(&output, "Downloading", packs);
        Ok(())
    })
}

/// The event is named after the verb.
fn announce(output: &Output, verb: &str, packs: &[Summary]) {
    if !packs.is_empty() {
        let event =
            json!({ "event": verb.to_lowercase(), "packs": Vec::from_iter(packs.iter().map(to_json)) });
        let rows = Vec::from_iter(packs.iter().map(|pack| row(pack, String::new())));
        output.result(&event, &format!("{verb} {}:\n{}", count(packs.len(), "pack"), table(&rows)));
    }
}

pub(crate) fn to_json(pack: &Summary) -> Value {
    let signers = pack.signers.iter();
    let signers =
        signers.map(|it| json!({ "key": it.key.to_hex(), "name": it.key.name(), "trusted": it.is_trusted }));
    json!({
        "name": pack.name, "version": pack.version, "description": pack.description,
        "download_bytes": pack.download_bytes, "unpacked_bytes": pack.unpacked_bytes,
        "code": pack.code.to_string(), "permissions": pack.permissions, "signers": Vec::from_iter(signers),
    })
}

/// A pack in a table, with `last` at the end of its line.
pub(crate) fn row(pack: &Summary, last: String) -> [String; 6] {
    let size = match (pack.download_bytes, size_text(pack.unpacked_bytes)) {
        (0, unpacked) => unpacked,
        (download, unpacked) => format!("{} ({unpacked} unpacked)", size_text(download)),
    };
    let signed = match Vec::from_iter(pack.signers.iter().map(ToString::to_string)).join(", ") {
        signers if signers.is_empty() => "not signed".to_owned(),
        signers => format!("signed by {signers}"),
    };
    let permissions = match Vec::from_iter(pack.permissions.iter().map(ToString::to_string)).join(", ") {
        permissions if permissions.is_empty() => permissions,
        permissions => format!("asks for {permissions}"),
    };
    [format!("{} {}", pack.name, pack.version), size, pack.code.to_string(), signed, permissions, last]
}
