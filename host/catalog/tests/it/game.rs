//! A game folder to test on.

use std::fs;
use std::path::Path;

use playset_catalog::{
    Catalog, Diagnostic, Diagnostics, Linked, Plan, Provided, Request, check, link, resolve,
};

pub struct Game(tempfile::TempDir);

impl Game {
    pub fn new() -> Self {
        let game = Self(tempfile::tempdir().unwrap());
        game.mode("");
        game
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Writes `name` or `name@version`. The body starts on line 3.
    pub fn pack(&self, id: &str, body: &str) -> &Self {
        let (name, version) = id.split_once('@').unwrap_or((id, "1.0.0"));
        let text = format!("name = \"{name}\"\nversion = \"{version}\"\n{body}");
        self.write(&format!("features/{name}-{version}/feature.toml"), text)
    }

    pub fn mode(&self, text: &str) -> &Self {
        self.write("experiences/main.toml", text)
    }

    pub fn wants(&self, names: &[&str]) -> &Self {
        self.mode(&format!("features = {names:?}"))
    }

    pub fn plan_with(&self, change: impl FnOnce(&mut Request)) -> Result<Plan, Diagnostics> {
        let catalog = Catalog::scan(self.root());
        let mut request = Request::new(catalog.experience("main")?);
        request.game = stock();
        change(&mut request);
        resolve(&catalog, &request)
    }

    pub fn plan(&self) -> Result<Plan, Diagnostics> {
        self.plan_with(|_| {})
    }

    pub fn link(&self) -> Result<Linked, Diagnostics> {
        link(&self.plan()?, false)
    }

    pub fn check(&self) -> Diagnostics {
        check(&Catalog::scan(self.root()), &stock())
    }
}

pub fn stock() -> Provided {
    let mut game = Provided::default();
    game.actions.extend(["add_input_config", "add_abilities"].map(playset_core::Name::new));
    game
}

pub fn names(plan: &Plan) -> Vec<&'static str> {
    plan.features.iter().map(|feature| feature.pack.name.as_str()).collect()
}

pub fn versions(plan: &Plan) -> Vec<String> {
    plan.features.iter().map(|feature| feature.pack.to_string()).collect()
}

/// One of the diagnostics holds all the words.
#[track_caller]
pub fn says(diagnostics: &[Diagnostic], words: &[&str]) {
    let texts = Vec::from_iter(diagnostics.iter().map(Diagnostic::to_string));
    let found = texts.iter().any(|text| words.iter().all(|word| text.contains(word)));
    assert!(found, "none holds {words:?}:\n{}", texts.join("\n\n"));
}

#[track_caller]
pub fn refused<T>(result: Result<T, Diagnostics>, words: &[&str]) {
    says(&result.err().expect("it was accepted"), words);
}
