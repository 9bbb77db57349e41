//! Lets the input crate use the triggers and modifiers of packs and of the game.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use playset_abi::code::{create, message};
use playset_abi::{Answer, Failure, Instance, Message, Outcome, RVec};
use playset_catalog::{Defined, Diagnostic, Diagnostics, Linked};
use playset_core::{Fault, Name, TickRate, Value, Vec3};
use playset_input::{
    CustomModifier, CustomTrigger, Definitions, Kinds, ModifierKind, Sample, TriggerKind, TriggerRole,
    TriggerState,
};

use super::input_owners::Owners;
use crate::Host;
use crate::code::{Code, Order};
use crate::mode::Active;

/// Where triggers and modifiers, which cannot reach their world, leave word of a panic.
#[derive(Default)]
pub(crate) struct Panics {
    any: AtomicBool,
    /// The pack, or `None` for the game, and the message.
    list: Mutex<Vec<(Option<Name>, String)>>,
}

impl Panics {
    #[inline]
    pub(crate) fn take(&self) -> Vec<(Option<Name>, String)> {
        if !self.any.load(Ordering::Acquire) {
            return Vec::new();
        }
        self.any.store(false, Ordering::Release);
        std::mem::take(&mut self.list.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

pub(super) fn definitions(
    host: &Host,
    linked: &Linked,
    features: &[Active],
    rate: TickRate,
    panics: &Arc<Panics>,
) -> Result<Definitions, Diagnostics> {
    fn copied<T: Clone>(all: &BTreeMap<Name, Defined<T>>) -> BTreeMap<Name, T> {
        all.iter().map(|(&name, defined)| (name, T::clone(&defined.definition))).collect()
    }
    Definitions::with_options(
        copied(&linked.input_actions),
        copied(&linked.input_contexts),
        copied(&linked.player_options),
        rate,
        &Providers { host, features, panics },
        Some(Box::new(Owners::new(host, linked))),
    )
    .map_err(|faults| {
        let locate = |(kind, name, fault)| match linked.definers(kind, name).first() {
            Some((_, origin)) => origin.diagnose(&fault),
            None => Diagnostic::from(fault),
        };
        faults.into_iter().map(locate).collect()
    })
}

struct Providers<'a> {
    host: &'a Host,
    features: &'a [Active],
    panics: &'a Arc<Panics>,
}

impl Providers<'_> {
    fn kind(&self, what: u32, name: Name, config: &Value) -> Result<Kind, Fault> {
        let provider = self.features.iter().find(|feature| {
            let provides = &feature.planned.pack.provides;
            if what == create::TRIGGER { &provides.triggers } else { &provides.modifiers }.contains(&name)
        });
        let code = provider.map_or(Some(&self.host.0.kinds), |feature| feature.code.as_ref()).cloned();
        if code.is_none() && provider.is_some_and(|feature| !feature.inert) {
            return Err(Fault::new(format!("the pack that provides `{name}` has no code"))
                .help("give it a `library`"));
        }
        let blame = Blame { pack: provider.map(Active::name), kind: name, panics: Arc::clone(self.panics) };
        let mut kind = Kind { what, code, config: config.to_string(), role: TriggerRole::Explicit, blame };
        // Making one now checks its table, which is then known to be good for every player.
        let role = kind.make().and_then(|made| {
            made.map(|mut made| made.call(None, &Message::new(message::TRIGGER_ROLE), &mut RVec::new()))
                .transpose()
        });
        kind.role = match role.map_err(|failure| failure.fault())?.map(|answer| answer.code) {
            Some(1) => TriggerRole::Implicit,
            Some(2) => TriggerRole::Blocker,
            _ => TriggerRole::Explicit,
        };
        Ok(kind)
    }
}

impl Kinds for Providers<'_> {
    fn trigger(&self, name: Name, config: &Value) -> Result<Arc<dyn TriggerKind>, Fault> {
        Ok(Arc::new(self.kind(create::TRIGGER, name, config)?))
    }

    fn modifier(&self, name: Name, config: &Value) -> Result<Arc<dyn ModifierKind>, Fault> {
        Ok(Arc::new(self.kind(create::MODIFIER, name, config)?))
    }
}

#[derive(Clone)]
struct Blame {
    pack: Option<Name>,
    kind: Name,
    panics: Arc<Panics>,
}

impl Blame {
    fn report(&self, failure: &Failure) {
        let message = format!("in `{}`: {}", self.kind, failure.fault());
        self.panics.list.lock().unwrap_or_else(PoisonError::into_inner).push((self.pack, message));
        self.panics.any.store(true, Ordering::Release);
    }
}

#[derive(Clone)]
struct Kind {
    what: u32,
    /// `None` if its pack runs on the other side of the network, so that here it does nothing.
    code: Option<Arc<dyn Code>>,
    config: String,
    role: TriggerRole,
    blame: Blame,
}

impl Kind {
    fn make(&self) -> Outcome<Option<Instance>> {
        let order = Order { what: self.what, kind: self.blame.kind.as_str(), config: &self.config };
        self.code.as_ref().map(|code| code.create(None, order)).transpose()
    }

    fn boxed(&self) -> Box<Custom> {
        let instance = self.make().inspect_err(|failure| self.blame.report(failure)).unwrap_or(None);
        Box::new(Custom { instance, blame: self.blame.clone(), is_at_rest: false })
    }

    fn configured(&self, config: &Value) -> Option<Arc<Self>> {
        let kind = Self { config: config.to_string(), ..self.clone() };
        kind.make().is_ok().then(|| Arc::new(kind))
    }

    fn build(&self) -> u64 {
        self.code.as_ref().map_or(0, |code| code.build())
    }
}

impl TriggerKind for Kind {
    fn with_config(&self, config: &Value) -> Option<Arc<dyn TriggerKind>> {
        Some(self.configured(config)?)
    }

    fn create(&self) -> Box<dyn CustomTrigger> {
        self.boxed()
    }

    fn role(&self) -> TriggerRole {
        self.role
    }

    fn identity(&self) -> u64 {
        self.build()
    }
}

impl ModifierKind for Kind {
    fn with_config(&self, config: &Value) -> Option<Arc<dyn ModifierKind>> {
        Some(self.configured(config)?)
    }

    fn create(&self) -> Box<dyn CustomModifier> {
        self.boxed()
    }

    fn identity(&self) -> u64 {
        self.build()
    }
}

const ZERO: Vec3 = [0.0; 3];

struct Custom {
    instance: Option<Instance>,
    blame: Blame,
    /// Whether its last answer said that samples of zero can be left out.
    is_at_rest: bool,
}

impl Custom {
    fn sample(&mut self, [x, y, z]: Vec3, times: [f32; 3], actuated: bool) -> Option<Answer> {
        let numbers = [x, y, z, times[0], times[1], times[2]].map(f64::from);
        let message = Message { numbers, detail: actuated.into(), ..Message::new(message::SAMPLE) };
        let answer = self.instance.as_mut()?.call(None, &message, &mut RVec::new());
        if let Err(failure) = &answer {
            self.blame.report(failure);
            self.instance = None;
        }
        answer.ok()
    }
}

impl CustomTrigger for Custom {
    fn update(&mut self, Sample { value, actuated, held, held_before, step, .. }: Sample) -> TriggerState {
        if self.is_at_rest && value == ZERO && held_before == 0.0 {
            return TriggerState::None;
        }
        let answer = self.sample(value, [held, held_before, step], actuated).unwrap_or_default();
        self.is_at_rest = answer.value[0] == 1.0;
        match answer.code {
            1 => TriggerState::Ongoing,
            2 => TriggerState::Triggered,
            _ => TriggerState::None,
        }
    }
}

impl CustomModifier for Custom {
    fn modify(&mut self, value: Vec3, step: f32) -> Vec3 {
        if self.is_at_rest && value == ZERO {
            return ZERO;
        }
        let answer = self.sample(value, [0.0, 0.0, step], false).unwrap_or(Answer { code: 0, value });
        self.is_at_rest = answer.code == 1;
        answer.value
    }
}
