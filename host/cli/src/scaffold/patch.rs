//! A new pack that patches another.

use playset::catalog::{PackValue, Planned, Side};
use playset::{Diagnostics, Host, Value};
use playset_catalog::{Pack, link_alone};
use playset_packaging::Files;

use super::name::FeatureName;
use super::template::{fill, template};

/// The numbers that are tried first, since doubling one is safe and is felt at once.
const FELT: [&str; 6] = ["damage", "speed", "distance", "range", "cooldown", "duration"];

/// How many numbers are tried before the patch is left empty.
const TRIES: usize = 10;

/// The files of its folder, and the path that it doubles if the target has a number.
pub(crate) fn patch(
    host: &Host,
    name: &FeatureName,
    target: &str,
) -> Result<(Files, Option<String>), Diagnostics> {
    let target = host.planned(target, None, &[]).or_else(|alone| {
        // It may need a service that only a mode brings.
        let modes = Vec::from_iter(host.catalog().experience_names());
        modes.iter().find_map(|mode| host.planned(target, Some(mode.as_str()), &[]).ok()).ok_or(alone)
    })?;
    let mut numbers = target.values();
    numbers.retain(|it| it.value.as_f64().is_some_and(|number| number > 0.0));
    numbers.sort_by_key(|it| FELT.iter().position(|word| it.path.ends_with(word)).unwrap_or(FELT.len()));
    for number in numbers.iter().take(TRIES) {
        let files = files(name, &target, Some(number));
        let pack = Pack::parse("feature.toml", &String::from_utf8_lossy(&files["feature.toml"]))?;
        if link_alone(&host.catalog(), &pack, host.provided()).is_ok() {
            return Ok((files, Some(number.path.clone())));
        }
    }
    Ok((files(name, &target, None), None))
}

fn files(name: &FeatureName, target: &Planned, doubled: Option<&PackValue>) -> Files {
    let pack = &target.pack;
    let quoted = |text: &str| Value::from(text).to_string();
    let side = match pack.side {
        Side::Both => "",
        Side::Server => "side = \"server\"\n",
        Side::Client => "side = \"client\"\n",
    };
    let version = pack.version.to_string();
    let key = if pack.name.as_str().is_ascii() { pack.name.to_string() } else { quoted(pack.name.as_str()) };
    let multiply = doubled.map_or_else(
        || "# multiply = { \"PATH\" = 2 }".to_owned(),
        |number| format!("multiply = {{ {} = 2 }}   # it is {}", quoted(&number.path), number.value),
    );
    let proof = doubled.map_or_else(String::new, |_| format!(" and why message~{}", name.as_str()));
    let files =
        [("feature.toml", template!("patch/feature.toml")), ("test.txt", template!("patch/test.txt"))];
    let words = [
        ("name", name.as_str()),
        ("target", pack.name.as_str()),
        ("key", &key),
        ("version", version.split('+').next().unwrap_or_default()),
        ("side", side),
        ("multiply", &multiply),
        ("proof", &proof),
    ];
    fill(&files, &words)
}
