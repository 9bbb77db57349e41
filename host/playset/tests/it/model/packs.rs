//! Random packs that compete for the same attributes, components, values and keys.

use std::cell::Cell;

use playset::sdk::prelude::*;
use playset::sdk::{Pack, Priority};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

/// A pack may depend on those before it. That is not the order of their names.
pub const PACKS: [&str; 5] = ["d", "b", "e", "a", "c"];
pub const KEYS: [&str; 2] = ["score", "mood"];
const TAGS: [&str; 3] = ["Red", "Big", "Big.Very"];

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
pub enum Place {
    Staging,
    Start,
    Loaded,
    Arrival,
    Bind,
    Tick,
    Stop,
}

thread_local! {
    /// The pack whose code panics next, and where.
    pub static FUSE: Cell<Option<(&'static str, Place)>> = const { Cell::new(None) };
}

/// An action that does from code what the stock ones do from data, and more.
#[derive(serde::Deserialize)]
pub struct Script {
    pack: String,
    when: Place,
    number: u32,
    key: Name,
    effect: Option<Name>,
    tag: Option<Name>,
    class: Option<Name>,
}

impl Script {
    fn trip(&self, place: Place) {
        if FUSE.get().is_some_and(|fuse| fuse == (&*self.pack, place)) {
            FUSE.set(None);
            panic!("{} at {place:?}", self.pack);
        }
    }

    fn reach(&self, cx: &mut Context, place: Place, actor: Option<Actor>) -> Result<()> {
        self.trip(place);
        if place != self.when {
            return Ok(());
        }
        cx.replicate(self.key, actor, &self.number)?;
        let Some(actor) = actor else { return Ok(()) };
        cx.add_component(actor, "Coat", &self.number)?;
        if self.number.is_multiple_of(2) {
            cx.set_component(actor, "Coat", &(self.number + 100))?;
        }
        self.tag.map_or(Ok(()), |tag| cx.add_tag(actor, tag))?;
        self.effect.map_or(Ok(()), |effect| cx.apply(actor, effect, None).map(drop))
    }
}

impl GameFeatureAction for Script {
    fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        self.trip(Place::Staging);
        registrar.on_tick(|this, cx| this.reach(cx, Place::Tick, None))?;
        registrar.on_loaded(Priority::Normal, |this, cx| this.reach(cx, Place::Loaded, None))?;
        registrar.on_extension("Controller", |this, cx, controller, event| match this.class {
            Some(class) if event.is_arrival() => {
                cx.set_pawn_class(Player::from_controller(controller), class)
            }
            _ => Ok(()),
        })?;
        registrar.on_extension("Pawn", |this, cx, pawn, event| {
            if event.is_arrival() {
                this.reach(cx, Place::Arrival, Some(pawn))?;
            }
            let is_bound =
                event == Extension::BindInputsNow || event == Extension::Added && cx.is_bound(pawn);
            if is_bound { this.reach(cx, Place::Bind, Some(pawn)) } else { Ok(()) }
        })
    }

    fn start(&mut self, cx: &mut Context) -> Result<()> {
        self.reach(cx, Place::Start, None)
    }

    fn deactivating(&mut self, cx: &mut Context) -> Result<()> {
        self.reach(cx, Place::Stop, None)
    }
}

/// Gives pawns a set while its optional dependency is there. It keeps a count that it never saves.
pub fn fan() -> &'static Pack {
    struct Fan(u32);
    impl Feature for Fan {
        type Settings = ();

        fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
            let set = registrar.ability_set("scarf")?;
            registrar.on_extension("Pawn", move |_, cx, pawn, event| {
                if event.is_arrival() && cx.is_active("e") { cx.give(pawn, set) } else { Ok(()) }
            })?;
            registrar.on_dependency(move |_, cx, _, present| {
                let mut pawns = Vec::new();
                cx.actors("Pawn", &mut pawns);
                for pawn in pawns {
                    cx.take_back(pawn, set)?;
                    if present {
                        cx.give(pawn, set)?;
                    }
                }
                Ok(())
            })?;
            registrar.every(0.1, |fan, cx| {
                fan.0 += 1;
                crate::rig::note(cx, fan.0)
            })?;
            Ok(Self(0))
        }
    }
    static FAN: Pack = Pack::new::<Fan>(
        "name = 'bfan'\nversion = '1.0.0'\nlibrary = 'code'
        dependencies.e = { version = '*', optional = true }
        effects.cheer = { duration = 'infinite', modifiers = [{ attribute = 'Speed', op = 'override', value = 77 }] }
        ability_sets.scarf = { attributes.Speed = 66, effects = ['cheer'] }",
    );
    &FAN
}

fn maybe(part: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    prop::option::weighted(0.3, part).prop_map(Option::unwrap_or_default)
}

fn attributes() -> impl Strategy<Value = String> {
    let health = (20..200, select(&["'MaxHealth'", "150", "'Speed'"][..]))
        .prop_map(|(value, max)| format!("Health = {{ value = {value}, min = 0, max = {max} }}"));
    let all = (health, 50..150, 1..90).prop_map(|(health, max, speed)| {
        vec![
            health,
            format!("MaxHealth = {max}"),
            format!("Speed = {{ value = {speed}, max = {} }}", speed + 40),
        ]
    });
    all.prop_flat_map(|all| subsequence(all, 0..=3)).prop_map(|some| some.join(", "))
}

fn modifier() -> impl Strategy<Value = String> {
    let change = prop_oneof![
        (-60..60).prop_map(|tenths| format!("value = {tenths}.1")),
        (1..9).prop_map(|tenths| format!("op = 'multiply', value = 1.{tenths}")),
        (1..120).prop_map(|value| format!("op = 'override', value = {value}")),
    ];
    (select(&["Health", "MaxHealth", "Speed"][..]), change)
        .prop_map(|(name, change)| format!("{{ attribute = '{name}', {change} }}"))
}

/// One that a set grants.
fn effect() -> impl Strategy<Value = String> {
    let follower = "{ attribute = 'Speed', value = { attribute = 'MaxHealth', scale = 0.1 } }".to_owned();
    let rule =
        (select(&["requires", "blocked_by", "ongoing_requires", "removes", "tags"][..]), select(&TAGS[..]));
    (
        prop::bool::weighted(0.8),
        prop_oneof![4 => modifier(), 1 => Just(follower)],
        prop::option::weighted(0.4, rule),
    )
        .prop_map(|(lasts, modifier, rule)| {
            let rule = rule
                .filter(|rule| lasts || rule.0 != "ongoing_requires")
                .map(|(key, tag)| format!(", {key} = ['{tag}']"));
            format!(
                "{{ {}modifiers = [{modifier}]{} }}",
                if lasts { "duration = 'infinite', " } else { "" },
                rule.unwrap_or_default()
            )
        })
}

/// The definitions and actions of a pack or a mode. `NAME` stands for its name.
pub fn body() -> impl Strategy<Value = String> {
    let target = || select(&["Pawn", "Pawn.Hero"][..]);
    let set = (target(), attributes(), subsequence(vec!["NAME_one", "NAME_two"], 0..=2), subsequence(TAGS.to_vec(), 0..=1))
        .prop_map(|(target, attributes, effects, tags)| {
            let abilities = "[{ ability = 'NAME_cast', input = 'Use' }, { ability = 'NAME_aura' }]";
            format!("{{ type = 'add_abilities', target = '{target}', attributes = {{ {attributes} }}, effects = {effects:?}, tags = {tags:?}, abilities = {abilities} }},\n")
        });
    let component = (target(), select(&["Coat", "Hat"][..]), 0..50).prop_map(|(target, name, value)| {
        format!("{{ type = 'add_components', target = '{target}', components.{name} = {value} }},\n")
    });
    let context = select(&["NAME_keys", "shared"][..])
        .prop_map(|name| format!("{{ type = 'add_input_config', target = 'Pawn', context = '{name}' }},\n"));
    let when = select(&["Start", "Arrival", "Arrival", "Bind"][..]);
    let extra = select(&["", ", effect = 'NAME_code'", ", tag = 'Red'", ", class = 'Pawn.Hero.NAME'"][..]);
    let script = (when, 0..50, select(&KEYS[..]), extra).prop_map(|(when, number, key, extra)| {
        format!("{{ type = 'script', pack = 'NAME', when = '{when}', number = {number}, key = '{key}'{extra} }},\n")
    });
    let actions =
        prop::collection::vec(prop_oneof![3 => set, 1 => component, 1 => context, 2 => script], 1..5);
    let aura = maybe(Just(", grants_tags = ['Glowing']".to_owned()));
    (effect(), effect(), modifier(), aura, (1..4, 0..3), actions).prop_map(|(one, two, code, aura, (seconds, priority), actions)| {
        format!(
            "input_actions.Use = {{}}
            input_contexts.shared.mappings = [{{ action = 'Use', key = 'E' }}]
            input_contexts.NAME_keys = {{ priority = {priority}, mappings = [{{ action = 'Use', key = 'F' }}] }}
            effects.NAME_one = {one}
            effects.NAME_two = {two}
            effects.NAME_code = {{ duration = 'infinite', modifiers = [{code}] }}
            effects.NAME_burn = {{ duration = {seconds}, period = 0.2, cues = ['Burn'], modifiers = [{{ attribute = 'Health', value = -1 }}] }}
            abilities.NAME_cast = {{ cooldown = {seconds}, duration = 0.5, effects = ['NAME_burn'] }}
            abilities.NAME_aura = {{ start = 'grant', duration = 'infinite'{aura} }}
            actions = [\n{}]\n",
            actions.concat()
        )
    })
}

/// For each other pack: none, an optional or a required dependency, if that one comes first.
#[derive(Clone, Debug)]
pub struct Manifest {
    needs: Vec<Option<bool>>,
    body: String,
}

pub fn manifest() -> impl Strategy<Value = Manifest> {
    (prop::collection::vec(prop::option::weighted(0.3, any::<bool>()), PACKS.len()), body())
        .prop_map(|(needs, body)| Manifest { needs, body })
}

impl Manifest {
    pub fn text(&self, pack: usize, major: u64) -> String {
        let needs = PACKS[..pack].iter().zip(&self.needs).filter_map(|(name, optional)| {
            Some(format!("dependencies.{name} = {{ version = '*', optional = {} }}\n", (*optional)?))
        });
        let (name, needs) = (PACKS[pack], String::from_iter(needs));
        let body = self.body.replace("MaxHealth = 1", "MaxHealth = '$settings.size', Spare = 1");
        format!(
            "name = '{name}'\nversion = '{major}.0.0'\nsettings.size = 100\n{needs}{}",
            body.replace("NAME", name)
        )
    }
}
