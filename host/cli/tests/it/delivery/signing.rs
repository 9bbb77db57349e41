//! `keygen`, `pack --sign` and `trust`

use std::fs;

use playset::{Change, Host, WorldConfig};
use playset_packaging::{Archive, Installer, Trust};

use super::{Studio, folders, text};
use crate::archives::{install, pack, repack};
use crate::game::Game;

/// Gives the files of the secret key and of the public one.
pub fn keygen(game: &Game, name: &str) -> [String; 2] {
    let file = text(game.root.join(name));
    game.command(&["keygen", &file]).ok();
    [file.clone(), file + ".pub"]
}

#[test]
fn a_key_is_its_owners_alone_and_is_never_overwritten_or_shown() {
    let studio = Studio::new();
    let (game, [secret, public]) = (&studio.game, keygen(&studio.game, "studio"));
    let line = game.read("studio");
    game.command(&["keygen", &secret]).refused(&["exists already"]);
    let mistaken = game.command(&["trust", &secret]).refused(&["secret key", ".pub"]);
    assert!(!mistaken.messages("error")[0].contains(line.split(' ').nth(1).unwrap().trim()));
    assert_eq!(game.read("studio"), line);

    game.feature("lamp", "1.0.0", "");
    let sign =
        |key: &str| game.command(&["pack", "lamp", "--sign", key, "--out", &text(game.root.join("a.zip"))]);
    sign(&public).refused(&["it is a public key"]);
    game.write("studio", line.replace("key-1", "key-2"));
    sign(&secret).refused(&["upgrade"]);
    game.write("studio", format!("\u{feff}{}", line.replace('\n', " \r\n")));
    sign(&secret).ok();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(fs::metadata(&secret).unwrap().permissions().mode() & 0o777, 0o600);
        fs::set_permissions(&secret, fs::Permissions::from_mode(0o644)).unwrap();
        sign(&secret).refused(&["open to other users", "chmod 600"]);
    }
}

#[test]
fn a_bad_signature_is_refused_even_by_a_game_that_trusts_nobody() {
    let studio = Studio::new();
    let [secret, _] = keygen(&studio.game, "studio");
    let signed = fs::read(studio.pack("lamp@1.0.0", "", &["--sign", &secret])).unwrap();
    let (forged, player) =
        (repack(&signed, |files| _ = files.insert("assets/a".into(), Vec::new())), Game::new());
    install(&player, &forged).refused(&["signature is bad"]);
    let printed = install(&player, &signed).ok();
    assert_eq!(printed.all("installing")[0]["packs"][0]["signers"][0]["trusted"], false);
}

#[test]
fn with_trusted_keys_only_native_code_that_they_signed_is_installed_or_opened() {
    let (studio, player) = (Game::sample(), Game::new());
    let ([secret, public], [stranger, _]) = (keygen(&studio, "studio"), keygen(&studio, "stranger"));
    let [unsigned, foreign, signed] =
        [&[][..], &["--sign", &stranger], &["--sign", &stranger, "--sign", &secret]]
            .map(|flags| pack(&studio, &[&["movement"], flags].concat()));

    let strict = Installer::new(&Host::builder().root(&player.root).build().unwrap().catalog()).unwrap();
    let archive = Archive::read(std::io::Cursor::new(&unsigned)).unwrap();
    assert!(strict.trust(Trust::default().only_signed()).plan([archive.into()]).is_err());

    player.command(&["trust", &public]).ok();
    assert_eq!(player.command(&["trust", &public]).ok().all("trust")[0]["changed"], false);
    install(&player, &unsigned).refused(&["native code", "not signed"]);
    install(&player, &foreign).refused(&["not a trusted key", "playset trust"]);
    assert!(folders(&player).is_empty());
    player.command(&["install", &Studio::new().pack("lamp@1.0.0", "", &[])]).ok();
    let signers = install(&player, &signed).ok().all("installing")[0]["packs"][0]["signers"].clone();
    assert_eq!((&signers[1]["name"], &signers[1]["trusted"]), (&"studio".into(), &true.into()));

    let trust = Trust::load(Host::builder().root(&player.root).build().unwrap().folders()).unwrap();
    let enable = |game: &Game| {
        let trust = trust.clone();
        let host =
            playset_arena::install(Host::builder().root(&game.root)).approve(move |it| trust.approve(it));
        host.build().unwrap().world(WorldConfig::default()).apply(Change::enable("movement")).map(drop)
    };
    enable(&player).unwrap();
    assert!(enable(&studio).unwrap_err().to_string().contains("no trusted key has signed it"));

    player.command(&["uninstall", "movement"]).ok();
    let keys = player.read("trusted-keys.txt");
    player.write("trusted-keys.txt", &keys[..keys.len() - 20]);
    install(&player, &unsigned).refused(&["line 2", "trusted-keys.txt", "cut short"]);
    player.write("trusted-keys.txt", keys);
    player.command(&["trust", &public, "--remove"]).ok();
    install(&player, &unsigned).ok();
}
