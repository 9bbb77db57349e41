//! The `Cargo.toml` of a game folder: a new one, or one that gains a member.

use playset_packaging::Files;
use serde::Deserialize;
use toml::{Spanned, Table};

use super::embedded;
use super::sdk::{InUse, PACK_CRATES, Sdk};
use super::template::{fill, template};

/// How a new crate gets to the SDK.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Link {
    /// Its workspace has a patch for it.
    Patched,
    /// Its workspace has it among its shared dependencies.
    Inherited,
}

/// A `Cargo.toml`, and the `Cargo.lock` of the versions that Playset is tested with if this program has that.
/// Cargo drops from it what the game does not use.
pub(super) fn new(members: &[&str], patch: &str, dependency_profile: &str) -> Files {
    let members = members.iter().map(|member| format!("\n    \"{member}\",")).collect::<String>() + "\n";
    let mut files = fill(
        &[("Cargo.toml", template!("workspace.toml"))],
        &[("members", &members), ("patch", patch), ("more", dependency_profile)],
    );
    files.extend(embedded::file("Cargo.lock").map(|lock| ("Cargo.lock".to_owned(), lock.to_vec())));
    files
}

#[derive(Deserialize)]
struct Manifest {
    workspace: Workspace,
    #[serde(default)]
    patch: Table,
}

#[derive(Deserialize)]
struct Workspace {
    members: Spanned<Vec<Spanned<String>>>,
    #[serde(default)]
    dependencies: Table,
}

/// A workspace with the SDK in it, and its manifest with one more member.
pub(super) struct Joined {
    pub link: Link,
    pub text: String,
    /// The members that it had.
    pub others: Vec<String>,
}

/// Adds a member, and leaves the rest of the text as it is. `None` if this is no workspace that has the SDK.
pub(super) fn join(text: &str, member: &str, in_use: Option<&InUse>) -> Option<Joined> {
    let Manifest { workspace, patch } = toml::from_str(text).ok()?;
    let has_sdk = |table: &Table| PACK_CRATES.iter().all(|name| table.contains_key(*name));
    let is_patched = patch.get("crates-io").and_then(toml::Value::as_table).is_some_and(has_sdk);
    let link = if is_patched {
        Link::Patched
    } else {
        has_sdk(&workspace.dependencies).then_some(Link::Inherited)?
    };

    let members = workspace.members.get_ref();
    let others = Vec::from_iter(members.iter().map(|member| member.get_ref().clone()));
    let mut text = text.to_owned();
    if !others.iter().any(|other| other == member) {
        let list = &text[workspace.members.span()];
        let gap = [("\r\n", "\r\n    "), ("\n", "\n    ")]
            .iter()
            .find(|(end, _)| list.contains(end))
            .map_or(" ", |gap| gap.1);
        match members.iter().rfind(|other| other.get_ref().starts_with("features/")).or(members.last()) {
            Some(last) => text.insert_str(last.span().end, &format!(",{gap}\"{member}\"")),
            None => text.insert_str(workspace.members.span().start + 1, &format!("{gap}\"{member}\",")),
        }
    }
    text +=
        &in_use.filter(|_| is_patched).and_then(|in_use| patch_for_git(&patch, in_use)).unwrap_or_default();
    Some(Joined { link, text, others })
}

/// Gives a service crate that takes the SDK by git the one that the rest of its workspace has.
fn patch_for_git(patches: &Table, in_use: &InUse) -> Option<String> {
    let (Sdk::Git(keys), own) = (&in_use.sdk, patches.get("crates-io")?) else { return None };
    let url = keys.get("git").filter(|url| url.as_str().is_some_and(|url| !patches.contains_key(url)))?;
    // A program that takes the host by git keeps all that it takes from there.
    let is_for_packs = in_use.crates.iter().all(|name| name == "playset-sdk" || name == "playset-services");
    let mut text =
        format!("\n# A service crate takes the SDK from here, and there must be only one.\n[patch.{url}]\n");
    for name in &in_use.crates {
        text += &format!(
            "{name} = {}\n",
            own.get(name).filter(|source| is_for_packs && source.get("path").is_some())?
        );
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATCH: &str = "\n[patch.crates-io]\nplayset = {}\nplayset-sdk = {}\nplayset-services = {}\n";

    #[test]
    fn a_member_is_added_and_nothing_else_changes() {
        for (before, after) in [
            ("[]", r#"[ "features/x",]"#),
            ("['a'] # ]", r#"['a', "features/x"] # ]"#),
            ("['features/x']", "['features/x']"),
            (
                "[\r\n    'features/a',\r\n    'tests',\r\n]",
                "[\r\n    'features/a',\r\n    \"features/x\",\r\n    'tests',\r\n]",
            ),
        ] {
            let manifest = |members| format!("[workspace]\nmembers = {members}{PATCH}");
            assert_eq!(join(&manifest(before), "features/x", None).unwrap().text, manifest(after));
        }
    }

    #[test]
    fn only_a_workspace_with_the_sdk_is_joined() {
        let own = include_str!("../../../../Cargo.toml");
        assert_eq!(join(own, "features/x", None).unwrap().link, Link::Inherited);
        assert!(join("[workspace]\nmembers = []", "features/x", None).is_none());
        assert!(join("[package]\nname = 'game'", "features/x", None).is_none());
    }
}
