//! Fire hurts through armour, and stamina heals. `src/sandbox/upkeep.lua` is the same rule.

use playset_sdk::prelude::*;

playset_sdk::export!(Upkeep);

struct Upkeep {
    names: [Name; 7],
    actors: Vec<Actor>,
}

impl Upkeep {
    fn tick(&mut self, cx: &mut Context) -> Result<()> {
        let [pawn, health_name, most_name, stamina_name, armor_name, burning, resting] = self.names;
        cx.actors(pawn, &mut self.actors);
        for &actor in &self.actors {
            let mut health = cx.attribute(actor, health_name).unwrap_or(0.0);
            let most = cx.attribute(actor, most_name).unwrap_or(0.0);
            let mut stamina = cx.attribute(actor, stamina_name).unwrap_or(0.0);
            let armor = cx.attribute(actor, armor_name).unwrap_or(0.0);
            if cx.has_tag(actor, burning) {
                health -= 0.3 * 100.0 / (100.0 + armor);
            }
            let rate = if cx.has_tag(actor, resting) { 0.02 } else { 0.005 };
            let healed = (most - health) * rate * stamina / (stamina + 25.0);
            health += healed;
            stamina += (100.0 - stamina) * rate - healed * 0.5;
            cx.set_attribute(actor, health_name, health)?;
            cx.set_attribute(actor, stamina_name, stamina)?;
        }
        Ok(())
    }
}

impl Feature for Upkeep {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.on_tick(Self::tick)?;
        let names = ["Pawn", "Health", "MaxHealth", "Stamina", "Armor", "State.Burning", "State.Resting"];
        Ok(Self { names: names.map(Name::new), actors: Vec::new() })
    }
}
