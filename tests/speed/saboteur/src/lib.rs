//! Keeps adding things to a world, and panics in the kind of callback that `sabotage PLACE` names.

use playset_sdk::Saved;
use playset_sdk::prelude::*;

playset_sdk::export!(Saboteur);

#[derive(Default)]
struct Saboteur {
    place: String,
    pawns: Vec<Actor>,
}

impl Saboteur {
    fn pass(&self, place: &str) -> Result<()> {
        assert!(self.place != place, "sabotage in {place}");
        Ok(())
    }

    fn meddle(&mut self, cx: &mut Context) -> Result<()> {
        cx.actors("Pawn", &mut self.pawns);
        let prop = cx.spawn("Prop")?;
        cx.on_undo(Some(prop), |this: &mut Self, _| this.pass("undo"))?;
        cx.after(0.2, move |this: &mut Self, cx| cx.despawn(prop).and(this.pass("timer")))?;
        for &pawn in &self.pawns {
            cx.activate(pawn, "scheme")?;
        }
        Ok(())
    }
}

impl Feature for Saboteur {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
        let cursed = registrar.effect("cursed")?;
        registrar.on_extension("Pawn", move |_, cx, pawn, event| {
            if matches!(event, Extension::Added | Extension::ReceiverAdded) {
                cx.apply(pawn, cursed, None)?;
                cx.add_component(pawn, "Grudge", &[1, 2, 3])?;
            }
            Ok(())
        })?;
        registrar.on_extension("Prop", |this, _, _, _| this.pass("handler"))?;
        registrar.on_tick(|this, _| this.pass("tick"))?;
        registrar.every(0.25, Self::meddle)?;
        registrar.ability("scheme", Scheme)?;
        registrar.command("sabotage", "panics in that place from now on", |this, cx, words| {
            this.place = words.concat();
            if this.place == "ability" {
                cx.actors("Pawn", &mut this.pawns);
                this.pawns.iter().try_for_each(|&pawn| cx.add_tag(pawn, "State.Doomed"))?;
            }
            this.pass("command").map(|()| String::new())
        })?;
        Ok(Self::default())
    }

    fn stop(&mut self, _: &mut Context) -> Result<()> {
        self.pass("stop")
    }

    fn save(&self) -> Result<Option<Saved>> {
        self.pass("save")?;
        Saved::new(1, &self.place).map(Some)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        self.place = saved.read()?;
        self.pass("restore")
    }
}

impl Drop for Saboteur {
    fn drop(&mut self) {
        // A second panic while the first unwinds would end the process.
        let _ = (!std::thread::panicking()).then(|| self.pass("drop"));
    }
}

struct Scheme;

impl Ability for Scheme {
    async fn activate(&self, cx: &mut AbilityContext, pawn: Actor) -> Result<()> {
        cx.commit()?;
        for _ in 0..5 {
            cx.next_tick().await?;
            assert!(!cx.has_tag(pawn, "State.Doomed"), "sabotage in ability");
        }
        Ok(())
    }
}
