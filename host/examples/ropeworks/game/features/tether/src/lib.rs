//! Ties the player to a post. It has no code to take its rope away when it is disabled or panics.

use playset_sdk::prelude::*;
use playset_sdk::{InputEvent, Priority, Saved};
use ropes::Ropes;

playset_sdk::export!(Tether);

struct Tether {
    ropes: Service<dyn Ropes>,
    rope: Option<u64>,
    /// Who is tied to which post.
    ends: Option<(Actor, Actor)>,
}

impl Feature for Tether {
    type Settings = ();

    fn stage(_: (), registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.on_input("Tether", Self::toggle)?;
        registrar.command("fumble", "Panics, to show what is left", |_, _, _| panic!("butterfingers"))?;
        registrar.on_loaded(Priority::Normal, Self::tie)?;
        Ok(Self { ropes: registrar.service()?, rope: None, ends: None })
    }

    fn save(&self) -> Result<Option<Saved>> {
        Saved::new(1, &self.ends).map(Some)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        saved.read().map(|ends| self.ends = ends)
    }
}

impl Tether {
    /// After a reload or a load too, since a rope goes with the build that tied it.
    fn tie(&mut self, cx: &mut Context) -> Result<()> {
        self.ends = self.ends.filter(|&(pawn, post)| cx.class(pawn).and(cx.class(post)).is_some());
        self.rope = self.ends.map(|(pawn, post)| self.ropes.tie(cx, pawn, post, 3.0)).transpose()?;
        Ok(())
    }

    fn toggle(&mut self, cx: &mut Context, input: InputEvent) -> Result<()> {
        if input.phase != Phase::Started {
            return Ok(());
        }
        if let Some(rope) = self.rope.take() {
            self.ends = None;
            return self.ropes.cut(cx, rope);
        }
        let mut posts = Vec::new();
        cx.actors("Post", &mut posts);
        let post = *posts.first().ok_or_else(|| Error::new("there is no post to tie a rope to"))?;
        self.ends = Some((input.actor, post));
        self.tie(cx)?;
        cx.cue(playset_sdk::Cue::new("Cue.Tied").on(input.actor))
    }
}
