//! Small packs, and a world to try them in.

pub use playset::sdk::prelude::*;
pub use playset::sdk::*;
pub use playset::{Change, DeviceEvent, Host, HostBuilder, Key, Loading, World, WorldConfig};
pub use serde_json::json;

/// A linked pack whose feature has a counter, and stages with this body.
macro_rules! pack {
    ($name:literal, $manifest:expr, |$registrar:ident| $body:expr $(, $item:item)*) => {{
        #[derive(Default)]
        struct Code {
            #[allow(dead_code)]
            count: u32,
        }
        impl Feature for Code {
            type Settings = ();
            #[allow(unused_variables, unreachable_code, clippy::diverging_sub_expression)]
            fn stage((): (), $registrar: &mut Registrar<Self>) -> Result<Self> {
                let staged: Result<()> = $body;
                staged.map(|()| Self::default())
            }
            $($item)*
        }
        static PACK: Pack = Pack::new::<Code>(concat!("name = '", $name, "'\nversion = '1.0.0'\nlibrary = 'code'\n", $manifest));
        &PACK
    }};
}

pub fn data(name: &str, body: &str) -> String {
    format!("name = '{name}'\nversion = '1.0.0'\n{body}")
}

pub fn grant(body: &str) -> String {
    format!("[[actions]]\ntype = 'add_abilities'\ntarget = 'Pawn'\n{body}\n")
}

pub fn keys(context: &str, action: &str, key: &str, target: &str) -> String {
    format!(
        "[input_actions.{action}]\n[input_contexts.{context}]\nmappings = [{{ action = '{action}', key = '{key}' }}]\n\
         [[actions]]\ntype = 'add_input_config'\ntarget = '{target}'\ncontext = '{context}'\n"
    )
}

/// Leaves a line for [`Rig::notes`].
pub fn note(cx: &mut Context, text: impl ToString) -> Result<()> {
    cx.emit("note", None, &json!({ "text": text.to_string() }))
}

pub struct Rig {
    pub world: World,
    pub player: Player,
    events: Vec<Value>,
}

impl Rig {
    /// A world in the experience `main`, which has this text.
    pub fn new(builder: HostBuilder, main: &str) -> Self {
        Self::on(&builder.experience("main", main).build().unwrap(), "main")
    }

    pub fn on(host: &Host, experience: &str) -> Self {
        let mut world = host.world(WorldConfig::default().loading(Loading::Blocking));
        let player = world.add_player(PlayerKind::Local);
        world.apply(Change::switch(experience)).unwrap_or_else(|faults| panic!("{faults}"));
        Self { world, player, events: Vec::new() }
    }

    #[track_caller]
    pub fn apply(&mut self, change: Change) {
        self.world.apply(change).unwrap_or_else(|faults| panic!("{faults}"));
    }

    /// Reloads a feature as if it had been built anew.
    pub fn rebuild(&mut self, feature: &str) -> Result<(), playset::Diagnostics> {
        let prepared = self.world.prepare(Change::reload(feature)).as_new_builds().run()?;
        self.world.commit(prepared)
    }

    /// Asserts that the change is refused with these words, and that nothing has changed.
    #[track_caller]
    pub fn refuse(&mut self, change: Change, words: &[&str]) {
        let before = (self.world.snapshot(), self.world.ledger());
        let message = self.world.apply(change).expect_err("it was not refused").to_string();
        assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in:\n{message}");
        assert_eq!((self.world.snapshot(), self.world.ledger()), before);
    }

    pub fn tick(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.world.tick());
    }

    pub fn press(&mut self, key: Key) {
        self.world.feed(self.player, [DeviceEvent::Press(key)]);
    }

    pub fn release(&mut self, key: Key) {
        self.world.feed(self.player, [DeviceEvent::Release(key)]);
    }

    pub fn spawn(&mut self, name: &str, class: &str) -> Actor {
        self.world.edit(|cx| cx.spawn_named(class, name)).unwrap()
    }

    pub fn possess(&mut self, pawn: Option<Actor>) {
        self.world.edit(|cx| cx.possess(self.player, pawn)).unwrap();
    }

    pub fn pawn(&self) -> Actor {
        self.world.pawn(self.player).unwrap()
    }

    pub fn features(&self) -> Vec<&'static str> {
        self.world.features().map(|feature| feature.pack.name.as_str()).collect()
    }

    pub fn attribute(&mut self, actor: Actor, name: &str) -> Option<f64> {
        self.world.edit(|cx| cx.attribute(actor, name))
    }

    /// Takes the events of these kinds so far, each as these of its fields with spaces between.
    pub fn take(&mut self, kinds: &[&str], fields: &[&str]) -> Vec<String> {
        self.events.extend(self.world.drain_json());
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let taken = self.events.extract_if(.., |event| kinds.iter().any(|kind| event["event"] == *kind));
        taken
            .map(|event| {
                fields.iter().filter_map(|field| event.get(field)).map(text).collect::<Vec<_>>().join(" ")
            })
            .collect()
    }

    pub fn notes(&mut self) -> Vec<String> {
        self.take(&["note"], &["text"])
    }

    pub fn timed_notes(&mut self) -> Vec<String> {
        self.take(&["note"], &["tick", "text"])
    }

    pub fn errors(&mut self) -> Vec<String> {
        self.take(&["error"], &["message"])
    }

    /// Asserts that there has been exactly one error, with these words.
    #[track_caller]
    pub fn one_error(&mut self, words: &[&str]) {
        let errors = self.errors();
        assert!(
            errors.len() == 1 && words.iter().all(|word| errors[0].contains(word)),
            "{words:?} are not the one error of {errors:#?}"
        );
    }

    pub fn forget_events(&mut self) {
        self.events.clear();
        self.world.drain_events();
    }
}

pub const NONE: [&str; 0] = [];

pub fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    files.iter().for_each(|(path, text)| write(&root, path, text));
    root
}

pub fn write(root: &tempfile::TempDir, path: &str, text: &str) {
    playset_catalog::write_atomically(root.path().join(path), text).unwrap();
}
