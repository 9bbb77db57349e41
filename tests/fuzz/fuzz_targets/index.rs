//! An index's `index.json`, and all that is worked out from one before anything is fetched.
#![no_main]

use playset::Host;
use playset_packaging::{Index, Installer, Trust};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let is_printable = |text: String| assert!(!text.contains('\x1b'));
    let index = match Index::parse(bytes) {
        Ok(index) => index,
        Err(faults) => return is_printable(faults.to_string()),
    };
    index.warnings().iter().for_each(|warning| is_printable(warning.to_string()));
    let found = index.search("", &Trust::default());
    let catalog = Host::builder().manifest("name = 'core'\nversion = '1.0.0'").build().unwrap().catalog();
    let installer = Installer::new(&catalog).unwrap().index(index);
    for pack in &found {
        match installer.plan([pack.into()]) {
            Ok(plan) => assert!(pack.name == "core" || plan.packs().iter().any(|it| it.name == pack.name)),
            Err(faults) => is_printable(faults.to_string()),
        }
    }
    installer.outdated().unwrap();
});
