//! What stands between a blow and `Health`. It knows no weapon and no spell, so it holds for every pack's.

use std::collections::BTreeMap;

use playset_sdk::prelude::*;
use playset_sdk::{AttributeChange, CauseKind, Cue, GameplayEvent, PendingChange};

playset_sdk::export!(CombatRules);

/// The priorities of the hooks, with room for other packs' in between.
const CRITICAL: i32 = -100;
const RESISTANCE: i32 = 0;
const SHIELD: i32 = 100;

#[derive(serde::Deserialize)]
struct Settings {
    crit_multiplier: f64,
}

struct CombatRules {
    settings: Settings,
    /// For each tag that has been met, the attribute that resists it.
    resistances: BTreeMap<&'static str, Option<Name>>,
    health: Name,
    shield: Name,
    crit_chance: Name,
    lifesteal: Name,
    critical: Name,
    absorbed: Name,
    struck: Name,
}

impl Feature for CombatRules {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        if registrar.role().has_authority() {
            registrar.before_change("Health", CRITICAL, Self::roll_critical)?;
            registrar.before_change("Health", RESISTANCE, Self::resist)?;
            registrar.before_change("Health", SHIELD, Self::absorb)?;
            registrar.on_attribute("Health", Self::follow_blow)?;
        }
        Ok(Self {
            settings,
            resistances: BTreeMap::new(),
            health: "Health".into(),
            shield: "Shield".into(),
            crit_chance: "CritChance".into(),
            lifesteal: "Lifesteal".into(),
            critical: "Cue.Critical".into(),
            absorbed: "Cue.Absorbed".into(),
            struck: "Event.Struck".into(),
        })
    }
}

/// Paying with health is no damage.
fn is_damage(change: &PendingChange) -> bool {
    change.amount < 0.0 && change.cause.kind != CauseKind::Cost
}

impl CombatRules {
    fn roll_critical(&mut self, cx: &mut Context, change: &mut PendingChange) -> Result<()> {
        let chance = change.cause.instigator.and_then(|attacker| cx.attribute(attacker, self.crit_chance));
        let Some(chance) = chance.filter(|_| is_damage(change) && change.cause.kind == CauseKind::Instant)
        else {
            return Ok(());
        };
        if cx.roll(self.critical)? >= chance {
            return Ok(());
        }
        change.amount *= self.settings.crit_multiplier;
        cx.cue(Cue::new(self.critical).on(change.actor).magnitude(-change.amount))
    }

    fn resist(&mut self, cx: &mut Context, change: &mut PendingChange) -> Result<()> {
        if !is_damage(change) {
            return Ok(());
        }
        let resistances = change.cause.tags().filter_map(|tag| {
            let attribute = || Some(Name::new(&format!("Resistance.{}", tag.strip_prefix("Damage.")?)));
            cx.attribute(change.actor, (*self.resistances.entry(tag).or_insert_with(attribute))?)
        });
        change.amount *= 1.0 - resistances.reduce(f64::max).unwrap_or(0.0).min(1.0);
        Ok(())
    }

    fn absorb(&mut self, cx: &mut Context, change: &mut PendingChange) -> Result<()> {
        let absorbed = cx.attribute(change.actor, self.shield).unwrap_or(0.0).min(-change.amount);
        if !is_damage(change) || absorbed <= 0.0 {
            return Ok(());
        }
        change.amount += absorbed;
        cx.add_to_attribute(change.actor, self.shield, -absorbed, change.cause.instigator)?;
        cx.cue(Cue::new(self.absorbed).on(change.actor).magnitude(absorbed))
    }

    /// Only a direct blow heals its attacker and can be answered: not poison, and not thorns themselves.
    fn follow_blow(&mut self, cx: &mut Context, change: AttributeChange) -> Result<()> {
        let (cause, dealt) = (cx.cause(), change.old - change.new);
        let is_direct =
            || dealt > 0.0 && cause.kind == CauseKind::Instant && !cause.has_tag("Damage.Reflected");
        let Some(attacker) = cause.instigator.filter(|&attacker| is_direct() && attacker != change.actor)
        else {
            return Ok(());
        };
        let is_alive = cx.attribute(attacker, self.health).is_some_and(|health| health > 0.0);
        if let Some(share) = cx.attribute(attacker, self.lifesteal).filter(|&share| is_alive && share > 0.0) {
            cx.add_to_attribute(attacker, self.health, dealt * share, Some(attacker))?;
        }
        cx.send_event(GameplayEvent::new(change.actor, self.struck).by(attacker).magnitude(dealt))
    }
}
