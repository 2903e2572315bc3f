//! A repair that repeats itself is told apart, with the strategy to try.

use crate::Folder;
use crate::server::Server;

/// The reason for a run that fails after using all of `replies`.
fn reason(settings: &str, replies: &[&str]) -> String {
    let server = Server::replying(replies);
    let ran = Folder::with_settings(settings).against(&server, "run task --input x --json");
    assert_eq!(server.requests().len(), replies.len());
    ran.exits(1).json()["reason"].as_str().unwrap().into()
}

#[test]
fn the_advice_fits_the_strategy_and_the_temperature() {
    for (strategy, temperature, advice) in [
        ("append", 0.7, "try strategy resample"),
        ("append", 0.0, "try strategy regenerate"),
        ("regenerate", 0.0, "try strategy append"),
        ("resample", 0.7, "try strategy append"),
        ("resample", 0.0, "cannot help at temperature 0"),
    ] {
        let settings =
            format!("[model]\ntemperature = {temperature:?}\n[repair]\nstrategy = '{strategy}'");
        let reason = reason(&settings, &["no", "no"]);
        for words in ["same reply twice", advice, "mode strict"] {
            assert!(reason.contains(words), "{reason}");
        }
    }
}

#[test]
fn a_repeated_error_is_named_and_stops_nothing_early() {
    let same_error = [r#"{"n": "a"}"#, r#"{"n": "b"}"#, r#"{"n": "c"}"#];
    let said = reason("", &same_error);
    assert!(said.starts_with("no valid reply in 3 attempts"), "{said}");
    assert!(said.contains("repeated its error (type at n)"), "{said}");
    assert!(!reason("[model]\nmode = 'strict'", &same_error).contains("mode strict"));
    assert!(!reason("", &[r#"{"n": "a"}"#, "no", "{}"]).contains("repeated"));
}
