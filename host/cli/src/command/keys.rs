//! `playset keygen` and `playset trust`

use std::path::PathBuf;

use playset::Diagnostic;
use playset_packaging::{PublicKey, SecretKey};
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;

/// Make a key to sign packs with, and its public half as FILE.pub
#[derive(clap::Args)]
pub(crate) struct Keygen {
    /// A new file, which only you can read
    file: PathBuf,
}

impl Keygen {
    pub fn run(self, app: &mut App) -> Outcome {
        let key = SecretKey::generate()?;
        let public = key.write_new(&self.file)?;
        app.output.result(
            &json!({ "event": "keygen", "path": self.file.to_string_lossy(), "public": public.to_string_lossy(),
                     "key": key.public().to_hex() }),
            &format!("Wrote {}: keep it secret. Give {} to those who should trust you", self.file.display(), public.display()),
        );
        Ok(())
    }
}

/// Trust the native code that a key has signed. A game with trusted keys installs no other
#[derive(clap::Args)]
pub(crate) struct Trust {
    /// The public half of a key from `playset keygen`
    #[arg(value_name = "FILE.pub")]
    file: PathBuf,
    /// Stop trusting it
    #[arg(long)]
    remove: bool,
}

impl Trust {
    pub fn run(self, app: &mut App) -> Outcome {
        use playset_packaging::Trust as Keys;

        let (key, catalog) = (PublicKey::read(&self.file)?, app.catalog()?);
        let folders = catalog.folders();
        let is_changed = if self.remove { Keys::remove(folders, &key) } else { Keys::add(folders, &key) }?;
        let (left, shown) = (Keys::load(folders)?, format!("the key {}", &key.to_hex()[..16]));
        if self.remove && left.keys().contains(&key) {
            let error = Diagnostic::error(format!("{shown} is trusted by the game folder itself"));
            return Err(error.help("leave out --user to remove it there").into());
        }
        app.output.result(
            &json!({ "event": "trust", "key": key.to_hex(), "name": key.name(), "trusted": !self.remove, "changed": is_changed }),
            &match (self.remove, is_changed) {
                (false, true) => format!("This game now trusts {shown}, and installs only native code that a trusted key has signed"),
                (false, false) => format!("This game trusts {shown} already"),
                (true, _) if left.keys().is_empty() => "This game trusts no key, and installs native code from anybody".to_owned(),
                (true, _) => format!("This game does not trust {shown}"),
            },
        );
        Ok(())
    }
}
