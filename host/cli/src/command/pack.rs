//! `playset pack`

use std::path::PathBuf;

use playset_packaging::{PackSpec, Packed, Packer, SecretKey};
use serde_json::json;

use crate::app::App;
use crate::options::pack_spec;
use crate::outcome::Outcome;

/// Put one pack in an archive, for `playset install`
#[derive(clap::Args)]
pub(crate) struct Pack {
    /// The pack [default version: the newest]
    #[arg(value_name = "NAME[@VERSION]", value_parser = pack_spec)]
    pack: PackSpec,
    /// The archive to write [default: NAME-VERSION.zip]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Add a library that is built already, for any platform. One for this platform saves the build
    #[arg(long, value_name = "FILE")]
    library: Vec<PathBuf>,
    /// Add the other platforms' libraries from an archive of the same pack
    #[arg(long, value_name = "FILE")]
    merge: Vec<PathBuf>,
    /// Add the source of the crate in the pack's api/, with which other packs call its services
    #[arg(long)]
    service_crate: bool,
    /// Sign it with this key from `playset keygen`; may be repeated
    #[arg(long, value_name = "FILE")]
    sign: Vec<PathBuf>,
}

impl Pack {
    pub fn run(self, app: &mut App) -> Outcome {
        app.prefer_release();
        let host = app.host()?;
        let mut packer = Packer::new(self.pack).libraries(self.library).merge(self.merge);
        if let Some(out) = self.out {
            packer = packer.out(out);
        }
        if self.service_crate {
            packer = packer.with_service_crate();
        }
        for file in &self.sign {
            packer = packer.sign(SecretKey::read(file)?);
        }
        let Packed { name, version, path, platforms, bytes, blake3, .. } =
            app.with_progress(|progress| packer.write(&host, progress))?;
        let shown = if platforms.is_empty() { "any platform".to_owned() } else { platforms.join(", ") };
        app.output.result(
            &json!({ "event": "pack", "name": name, "version": version, "path": path.to_string_lossy(),
                     "platforms": platforms, "bytes": bytes, "blake3": blake3 }),
            &format!("Wrote {}: {name} {version} for {shown}, {} kB", path.display(), bytes.div_ceil(1000)),
        );
        Ok(())
    }
}
