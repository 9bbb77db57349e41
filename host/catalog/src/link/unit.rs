//! One definition or action, read on its own.

use std::sync::Arc;

use playset_abilities::{AbilityDefinition, AbilitySetDefinition, EffectDefinition, Targeter};
use playset_core::{DefinitionKind, Fault, Name, Path, Reference, Value};
use playset_input::{ActionDefinition, ContextDefinition, CustomKind, CustomUse, OptionDefinition};
use playset_reader::MAX_FAULTS;

use super::ActionEntry;
use crate::pack::{CodeKind, read_side};
use crate::settings::Substitution;
use crate::source::SourceId;
use crate::{Diagnostics, Origin};

pub(crate) enum Body {
    InputAction(Arc<ActionDefinition>),
    InputContext(Arc<ContextDefinition>),
    PlayerOption(Arc<OptionDefinition>),
    Effect(Arc<EffectDefinition>),
    Ability(Arc<AbilityDefinition>),
    AbilitySet(Arc<AbilitySetDefinition>),
    Action(ActionEntry),
    /// It could not be read. Its name still counts, so that one fault gives one error.
    Faulty,
}

pub(crate) struct Unit {
    pub source: SourceId,
    pub origin: Origin,
    /// `None` for an action.
    pub defines: Option<(DefinitionKind, Name)>,
    pub body: Body,
    /// An action has none here: its code asks for what it needs when it is staged.
    pub references: Vec<Reference>,
    /// The kinds that it needs code for.
    pub kinds: Vec<(CodeKind, Name, Path)>,
}

/// Reads the definitions and then the actions of one file. Only a manifest has `settings`.
pub(crate) fn read_file(
    source: SourceId,
    file: &Origin,
    settings: Option<&Value>,
    faults: &mut Diagnostics,
) -> Vec<Unit> {
    let mut parts = Vec::new();
    for &kind in DefinitionKind::ALL {
        let section = file.child(kind.section());
        let names = section.value().and_then(Value::as_object).into_iter().flat_map(|table| table.keys());
        parts.extend(names.map(|name| (section.child(name.as_str()), Some((kind, Name::new(name))), 0)));
    }
    let actions = file.child("actions");
    let count = actions.value().and_then(Value::as_array).map_or(0, Vec::len);
    parts.extend((0..count).map(|index| (actions.child(index), None, index)));

    let mut substitution = Substitution::new(settings);
    let mut room = MAX_FAULTS;
    Vec::from_iter(parts.into_iter().map(|(origin, defines, index)| {
        let value = substitution.apply(origin.value().unwrap_or(&Value::Null));
        let mut unit =
            Unit { source, origin, defines, body: Body::Faulty, references: vec![], kinds: vec![] };
        let read = value.map_err(|fault| vec![fault]).and_then(|value| match defines {
            Some((kind, _)) => unit.read_definition(kind, &value),
            None => unit.read_action(index, value),
        });
        for fault in read.err().into_iter().flatten().take(room) {
            faults.push(unit.origin.diagnose(&fault));
            room -= 1;
        }
        unit
    }))
}

impl Unit {
    fn read_definition(&mut self, kind: DefinitionKind, value: &Value) -> Result<(), Vec<Fault>> {
        (self.references, self.body) = match kind {
            DefinitionKind::InputAction => {
                let it = ActionDefinition::parse(value)?;
                self.kinds.extend(it.custom_kinds().into_iter().map(input_kind));
                (it.references(), Body::InputAction(Arc::new(it)))
            }
            DefinitionKind::InputContext => {
                let it = ContextDefinition::parse(value)?;
                self.kinds.extend(it.custom_kinds().into_iter().map(input_kind));
                (it.references(), Body::InputContext(Arc::new(it)))
            }
            DefinitionKind::PlayerOption => {
                (Vec::new(), Body::PlayerOption(Arc::new(OptionDefinition::parse(value)?)))
            }
            DefinitionKind::Effect => {
                let it = EffectDefinition::parse(value)?;
                (it.references(), Body::Effect(Arc::new(it)))
            }
            DefinitionKind::Ability => {
                let it = AbilityDefinition::parse(value)?;
                if let Some(Targeter::Custom { name, .. }) = it.targeting.as_ref().map(|it| &it.targeter) {
                    self.kinds.push((CodeKind::Targeter, *name, vec!["targeting".into(), "custom".into()]));
                }
                (it.references(), Body::Ability(Arc::new(it)))
            }
            _ => {
                let it = AbilitySetDefinition::parse(value)?;
                (it.references(), Body::AbilitySet(Arc::new(it)))
            }
        };
        Ok(())
    }

    fn read_action(&mut self, index: usize, table: Value) -> Result<(), Vec<Fault>> {
        let (kind, side, config) = playset_reader::read(&table, |action| {
            action
                .typed(&[], read_side, |kind, config| (kind, config))
                .map(|(side, (kind, config))| (kind, side, config))
        })?;
        self.kinds.push((CodeKind::Action, kind, vec!["type".into()]));
        let origin = self.origin.clone();
        self.body = Body::Action(ActionEntry { index, kind, side, config, origin, provider: None });
        Ok(())
    }
}

fn input_kind(used: CustomUse) -> (CodeKind, Name, Path) {
    let kind = match used.kind {
        CustomKind::Trigger => CodeKind::Trigger,
        CustomKind::Modifier => CodeKind::Modifier,
    };
    (kind, used.name, used.path.into_iter().chain(["type".into()]).collect())
}
