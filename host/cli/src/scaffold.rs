//! The files that `playset new` writes, as paths and contents. Nothing here touches the disk.

mod embedded;
mod name;
pub(crate) mod workspace;

use playset::Diagnostic;

pub(crate) use self::name::FeatureName;
use crate::schema;
use playset_packaging::Files;

/// Where a game keeps its copy of the SDK.
pub(crate) const SDK: &str = ".playset/sdk";

macro_rules! template {
    ($path:literal) => {
        include_str!(concat!("../templates/", $path))
    };
}

/// How a new crate gets to the SDK.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    /// Its workspace patches in the game's copy.
    Patched,
    /// Its workspace has the SDK among its shared dependencies.
    Inherited,
    /// It is a workspace of its own, which patches in the game's copy.
    Alone,
}

/// A whole game folder, and the experience to start with.
pub(crate) fn game(sample: bool) -> Result<(Files, &'static str), Diagnostic> {
    let (mut files, experience) =
        if sample { (embedded::sample()?, "elimination") } else { (starter(), "main") };
    let members = Vec::from_iter(files.keys().filter_map(|path| path.strip_suffix("/Cargo.toml")));
    let mut root = workspace(&members, SDK)?;
    if sample {
        let shared = embedded::shared_by(&files)?;
        root.entry("Cargo.toml".to_owned()).or_default().extend(format!("\n{shared}").bytes());
    }
    files.extend(root);
    files.extend(under(SDK, sdk()?));
    files.extend(under(schema::FOLDER, schema::files()));
    let rest = [
        ("README.md", template!("game/README.md")),
        (".gitignore", template!("game/gitignore")),
        (".taplo.toml", template!("game/taplo.toml")),
    ];
    files.extend(fill(&rest, &[("experience", experience)]));
    Ok((files, experience))
}

fn starter() -> Files {
    let files = [
        ("experiences/main.toml", template!("game/main.toml")),
        ("features/walk/Cargo.toml", template!("crate.toml")),
        ("features/walk/feature.toml", template!("game/walk.toml")),
        ("features/walk/src/lib.rs", template!("game/walk.rs")),
        ("features/walk/tests/play.rs", template!("game/walk_test.rs")),
    ];
    fill(&files, &[("name", "walk"), ("source", " = \"1\"")])
}

/// A pack's folder: a source pack, or with no `link` a data pack. It answers to this key.
pub(crate) fn feature(name: &FeatureName, key: &str, link: Option<Link>) -> Result<Files, Diagnostic> {
    let source = if link == Some(Link::Inherited) { ".workspace = true" } else { " = \"1\"" };
    let (krate, kind) = (name.as_crate(), name.as_type());
    let words =
        [("name", name.as_str()), ("crate", &krate), ("type", &kind), ("key", key), ("source", source)];
    let Some(link) = link else {
        let files =
            [("feature.toml", template!("data/feature.toml")), ("test.txt", template!("data/test.txt"))];
        return Ok(fill(&files, &words));
    };
    let files = [
        ("Cargo.toml", template!("crate.toml")),
        ("feature.toml", template!("code/feature.toml")),
        ("src/lib.rs", template!("code/lib.rs")),
        ("tests/play.rs", template!("code/test.rs")),
    ];
    let mut files = fill(&files, &words);
    if link == Link::Alone {
        for (path, more) in workspace(&[], &format!("../../{SDK}"))? {
            let file = files.entry(path).or_default();
            file.extend((!file.is_empty()).then_some(b'\n').into_iter().chain(more));
        }
        files.insert(".gitignore".to_owned(), "target/\n".into());
    }
    Ok(files)
}

/// A `Cargo.toml`, and the `Cargo.lock` of the versions that Playset is tested with. Cargo drops from it what
/// the game does not use.
pub(crate) fn workspace(members: &[&str], sdk: &str) -> Result<Files, Diagnostic> {
    let members = members.iter().map(|member| format!("\n    \"{member}\",")).collect::<String>() + "\n";
    let mut files =
        fill(&[("Cargo.toml", template!("workspace.toml"))], &[("members", &members), ("sdk", sdk)]);
    files.insert("Cargo.lock".to_owned(), embedded::file("Cargo.lock")?.to_vec());
    Ok(files)
}

/// What goes in [`SDK`].
pub(crate) fn sdk() -> Result<Files, Diagnostic> {
    embedded::crates()
}

fn under(folder: &str, files: Files) -> impl Iterator<Item = (String, Vec<u8>)> {
    files.into_iter().map(move |(path, bytes)| (format!("{folder}/{path}"), bytes))
}

fn fill(files: &[(&str, &str)], words: &[(&str, &str)]) -> Files {
    let fill = |text: &str| {
        words.iter().fold(text.to_owned(), |text, (key, word)| text.replace(&format!("{{{{{key}}}}}"), word))
    };
    files.iter().map(|&(path, text)| (path.to_owned(), fill(text).into())).collect()
}
