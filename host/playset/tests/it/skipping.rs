//! Which actions of a mode are left out when a feature goes.

use crate::rig::{Change, Context, GameFeatureAction, Host, Name, Registrar, Result, Rig, data, note};

/// Its `text` is no name, whatever it says.
#[derive(serde::Deserialize)]
struct Sign {
    text: String,
    ability: Option<Name>,
}

impl GameFeatureAction for Sign {
    fn loading(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        self.ability.map_or(Ok(()), |ability| registrar.ability_name(ability).map(drop))
    }

    fn deactivating(&mut self, cx: &mut Context) -> Result<()> {
        note(cx, &self.text)
    }
}

const MODE: &str = "pawn = 'Pawn'\nfeatures = ['moves']\nactions = [
    { type = 'exact', text = 'roll' },
    { type = 'exact', text = 'asks', ability = 'roll' },
    { type = 'add_components', target = 'Pawn', components.Motto = 'roll' },
    { type = 'add_abilities', target = 'Pawn', tags = ['Agile'], abilities = [{ ability = 'roll' }] },
]";

#[test]
fn an_exact_kind_goes_only_with_what_it_asks_for_and_another_with_any_name_that_it_mentions() {
    let moves = || Host::builder().manifest(data("moves", "[abilities.roll]"));
    let cascade = || Change::Disable { feature: "moves".into(), cascade: true };
    let mut rig = Rig::new(moves().exact_action::<Sign>("exact"), MODE);
    rig.refuse(Change::disable("moves"), &["main.toml:7", "`roll`", "--cascade"]);
    rig.apply(cascade());
    assert_eq!(rig.notes(), ["asks"]);
    let warnings = rig.take(&["warning"], &["message"]);
    assert!(warnings.len() == 2 && warnings.iter().all(|it| it.contains("left out")), "{warnings:#?}");
    let pawn = |rig: &mut Rig| rig.world.snapshot().actors["player"].clone();
    assert_eq!((pawn(&mut rig).components.len(), pawn(&mut rig).tags.len()), (1, 0));
    rig.apply(Change::enable("moves"));
    assert_eq!((pawn(&mut rig).components.len(), pawn(&mut rig).tags.len()), (1, 1));

    let mut rig = Rig::new(moves().action::<Sign>("exact"), MODE);
    rig.apply(cascade());
    assert_eq!(rig.notes(), ["asks", "roll"]);
}
