//! The `Cargo.toml` that a game folder has already.

use serde::Deserialize;
use toml::{Spanned, Table};

use super::Link;

/// What the new crate needs of the SDK.
const CRATES: [&str; 3] = ["playset", "playset-sdk", "playset-services"];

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
pub(crate) struct Joined {
    pub link: Link,
    pub text: String,
    /// The members that it had.
    pub others: Vec<String>,
}

/// Adds a member, and leaves the rest of the text as it is. `None` if this is no workspace that has the SDK.
pub(crate) fn join(text: &str, member: &str) -> Option<Joined> {
    let Manifest { workspace, patch } = toml::from_str(text).ok()?;
    let has_sdk = |table: &Table| CRATES.iter().all(|name| table.contains_key(*name));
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
    Some(Joined { link, text, others })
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
            assert_eq!(join(&manifest(before), "features/x").unwrap().text, manifest(after));
        }
    }

    #[test]
    fn only_a_workspace_with_the_sdk_is_joined() {
        let own = include_str!("../../../../Cargo.toml");
        assert_eq!(join(own, "features/x").unwrap().link, Link::Inherited);
        assert!(join("[workspace]\nmembers = []", "features/x").is_none());
        assert!(join("[package]\nname = 'game'", "features/x").is_none());
    }
}
