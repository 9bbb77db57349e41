//! Ties the player to a post. It has no code to take its rope away when it is disabled or panics.

use playset_sdk::InputEvent;
use playset_sdk::prelude::*;
use ropes::Ropes;

playset_sdk::export!(Tether);

struct Tether {
    ropes: Service<dyn Ropes>,
    rope: Option<u64>,
}

impl Feature for Tether {
    type Settings = ();

    fn stage(_: (), registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.on_input("Tether", Self::toggle)?;
        registrar.command("fumble", "Panics, to show what is left", |_, _, _| panic!("butterfingers"))?;
        Ok(Self { ropes: registrar.service()?, rope: None })
    }
}

impl Tether {
    fn toggle(&mut self, cx: &mut Context, input: InputEvent) -> Result<()> {
        if input.phase != Phase::Started {
            return Ok(());
        }
        if let Some(rope) = self.rope.take() {
            return self.ropes.cut(cx, rope);
        }
        let mut posts = Vec::new();
        cx.actors("Post", &mut posts);
        let post = *posts.first().ok_or_else(|| Error::new("there is no post to tie a rope to"))?;
        self.rope = Some(self.ropes.tie(cx, input.actor, post, 3.0)?);
        cx.cue(playset_sdk::Cue::new("Cue.Tied").on(input.actor))
    }
}
