use super::*;
use crate::history::{Filter, History};
use crate::task::config::{HistoryLevel, Price};
use Outcome::{Cancelled, Invalid, Refused, Truncated, Valid};
use flate2::Compression;
use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};
use std::io::Read;

fn plain(system: &str) -> Value {
    let system = json!({"role": "system", "content": system});
    json!({"model": "m", "messages": [system, user("Count.")]})
}

fn all_stored(folder: &std::path::Path) -> String {
    let mut text = String::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            text += &all_stored(&path);
        } else {
            text += &String::from_utf8_lossy(&std::fs::read(path).unwrap());
        }
    }
    text
}

#[test]
fn history_has_one_row_that_grows() {
    let mut bench = Bench::with(|options| {
        let price = Price {
            input: 1e6,
            output: 2e6,
        };
        options.config.prices.insert("openai:m".into(), price);
    });
    let turns = [user("Count."), assistant(BAD), user(FEEDBACK)];
    bench.call(CHAT, &strict(&turns[..1]), says(BAD));
    let history = History::open(&bench.folder.path().join("data")).unwrap();
    assert_eq!(history.run(1).unwrap().outcome, Invalid);
    bench.call(CHAT, &strict(&turns), says(GOOD));
    let entries = history.list(&Filter::default()).unwrap();
    assert_eq!(entries.len(), 1);
    assert_eq!(
        (entries[0].outcome, entries[0].task.as_str()),
        (Valid, "Count")
    );
    let run = history.run(1).unwrap();
    assert_eq!(
        (run.cost(), run.tokens(), run.ms()),
        (40.0, 30, 2 * CALL_MS)
    );
    assert_eq!(bench.close().runs, [run]);
}

#[test]
fn history_keeps_no_more_than_it_may() {
    for (level, is_off) in [(HistoryLevel::Metadata, false), (HistoryLevel::Off, true)] {
        let mut bench = Bench::with(|options| options.config.history = Some(level));
        let turns = [
            user("private"),
            assistant(GOOD),
            user("Validation error: private"),
        ];
        bench.call(CHAT, &strict(&turns[..1]), says(GOOD));
        bench.call(CHAT, &strict(&turns), says(r#"{"private": 1}"#));
        let closed = bench.close();
        let data = closed.folder.path().join("data");
        assert_eq!(data.exists(), !is_off);
        assert!(is_off || !all_stored(&data).contains("private"));
    }
}

#[test]
fn a_failure_to_store_is_one_warning() {
    let mut bench = Bench::new();
    std::fs::write(bench.folder.path().join("data"), "in the way").unwrap();
    for _ in 0..3 {
        bench.call(CHAT, &strict(&[user("Count.")]), says(GOOD));
    }
    let closed = bench.close();
    assert_eq!((closed.warnings.len(), closed.runs.len()), (1, 3));
}

#[test]
fn mistakes_are_found_before_the_app_starts_and_out_is_added_to() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("old.jsonl");
    let open = |out: PathBuf, schema: &str| {
        Observer::new(ObserverOptions {
            no_history: true,
            out: Some(out),
            fallback: Some(TaskSpec {
                schema: schema.into(),
                ..TaskSpec::default()
            }),
            ..ObserverOptions::default()
        })
    };
    assert!(open(out.clone(), r#"{"type": 1}"#).is_err());
    assert!(open(out.join("below"), "{}").is_err());
    std::fs::write(&out, "kept").unwrap();
    let mut observer = open(out.clone(), &schema().to_string()).unwrap();
    observer.see(Bench::new().exchange(CHAT, &plain("Be brief."), says(BAD)));
    observer.finish();
    let text = std::fs::read_to_string(out).unwrap();
    let run = Run::from_json(text.strip_prefix("kept\n").unwrap()).unwrap();
    assert_eq!(run.attempts[0].issues[0].path, "/n");
}

#[test]
fn each_reply_is_judged_as_the_loop_would() {
    let mut bench = Bench::new();
    bench.call(CHAT, &plain(&format!("Follow:\n{:#}", schema())), says(BAD));
    bench.call(CHAT, &plain("Reply in JSON."), says("```json\n{}\n```"));
    for reason in ["length", "content_filter"] {
        let mut response = says(GOOD);
        response["choices"][0]["finish_reason"] = reason.into();
        bench.call(CHAT, &strict(&[user(reason)]), response);
    }
    let mut broken = strict(&[user("Count.")]);
    broken["response_format"]["json_schema"]["schema"]["type"] = "thing".into();
    bench.call(CHAT, &broken, says(GOOD));
    bench.call(CHAT, &broken, says(GOOD));
    let closed = bench.close();
    let unchecked = (Invalid, 0);
    assert_eq!(
        closed.shape(),
        [
            (Invalid, 1),
            (Valid, 1),
            (Truncated, 1),
            (Refused, 1),
            unchecked,
            unchecked
        ]
    );
    assert!(
        closed.runs[1].attempts[0].warnings[0]
            .message
            .contains("the app may reject")
    );
    assert_eq!(closed.runs[4].unfinished.as_ref().unwrap().raw, GOOD);
    assert_eq!(closed.warnings.len(), 2, "{:?}", closed.warnings);
    assert!(closed.warnings[1].contains("cannot be checked"));
    assert!(
        closed
            .summary
            .contains("3 failed · 2 not checked\n1 valid only after")
    );
}

#[test]
fn gzip_and_deflate_are_read_and_no_other_is_guessed() {
    let body = says(GOOD).to_string();
    let (bytes, level) = (body.as_bytes(), Compression::fast());
    let encoders: [(&str, Box<dyn Read>); 5] = [
        ("gzip", Box::new(GzEncoder::new(bytes, level))),
        ("deflate", Box::new(ZlibEncoder::new(bytes, level))),
        ("Deflate", Box::new(DeflateEncoder::new(bytes, level))),
        ("br", Box::new(bytes)),
        ("gzip", Box::new(bytes)),
    ];
    let mut bench = Bench::new();
    for (name, mut encoder) in encoders {
        let mut exchange = bench.exchange(CHAT, &strict(&[user("Count.")]), "");
        encoder.read_to_end(&mut exchange.response_body).unwrap();
        exchange
            .response_headers
            .insert("content-encoding", name.parse().unwrap());
        bench.see(exchange);
    }
    let closed = bench.close();
    assert_eq!(closed.shape()[..3], [(Valid, 1); 3]);
    assert_eq!(closed.shape()[3..], [(Cancelled, 0); 2]);
    assert!(closed.warnings[0].contains("encoded as `br`"));
}

#[test]
fn no_key_is_stored() {
    let echo = "LEAK-bearer-1 LEAK-query-2 LEAK-cookie-3 LEAK-password-4 LEAK-body-5";
    let piece = |text| json!({"choices": [{"delta": {"content": text}}]});
    let stream = format!(
        "data: {}\n\ndata: {}\n\ndata: {}\n\n",
        piece("{\"n\": 1, \"k\": \"LEAK-be"),
        piece("arer-1\"}"),
        json!({"choices": [{"delta": {}, "finish_reason": "stop"}]})
    );
    let padded = format!("{} {echo} LEAK-custom-6", "x".repeat(390));
    let error = json!({"error": {"message": padded}}).to_string();
    let mut bench = Bench::new();
    for (status, response) in [(401, error), (200, stream)] {
        let other_key = format!("sk-LEAK{}", "x".repeat(40));
        let mut request = strict(&[user(&format!("{echo} {other_key} 5ecre7pa7h5ecre7pa7h"))]);
        request["extra"] = json!({"api_key": "LEAK-body-5"});
        let mut exchange = bench.exchange(CHAT, &request, response);
        let url =
            format!("http://me:LEAK-password-4@up.test{CHAT}?key=LEAK-query-2&t=LEAK&alt=sse");
        exchange.url = url.parse().unwrap();
        exchange.status = Some(status);
        for (name, value) in [
            ("authorization", "Bearer LEAK-bearer-1"),
            ("cookie", "a=b; session=LEAK-cookie-3"),
            ("x-mine", "LEAK-custom-6"),
            ("user-agent", "app"),
        ] {
            exchange
                .request_headers
                .insert(name, value.parse().unwrap());
        }
        for (name, value) in [("x-echo", echo), ("set-cookie", "LEAK")] {
            exchange
                .response_headers
                .insert(name, value.parse().unwrap());
        }
        bench.see(exchange);
    }
    let closed = bench.close();
    let stored = all_stored(closed.folder.path()) + &closed.warnings.concat();
    assert!(
        !stored.contains("LEAK") && !stored.contains("5ecre7"),
        "{:?}",
        closed.runs
    );
    let attempt = &closed.runs[1].attempts[0];
    assert!(attempt.warnings[0].message.contains("held an API key"));
    let wire = attempt.wire.as_ref().unwrap();
    assert_eq!(
        wire.url,
        format!("http://up.test{CHAT}?key=[key hidden]&t=[not stored]&alt=sse")
    );
    assert!(
        wire.request_headers
            .contains(&("user-agent".into(), "app".into()))
    );
}

#[test]
fn an_attachment_is_stored_without_its_bytes() {
    let data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ";
    let image =
        json!({"type": "image_url", "image_url": {"url": format!("data:image/png;base64,{data}")}});
    let turn = json!({"role": "user", "content": [{"type": "text", "text": "Count."}, image]});
    let mut bench = Bench::new();
    bench.call(CHAT, &strict(&[turn]), says(GOOD));
    let closed = bench.close();
    assert_eq!(closed.runs[0].attachments[0].size, 33);
    assert!(!all_stored(closed.folder.path()).contains(data));
}

#[cfg(unix)]
#[test]
fn the_validator_has_the_last_word() {
    for (command, shape) in [
        ("true", (Valid, 1)),
        ("sh -c 'echo too few; exit 1'", (Invalid, 1)),
        ("sh -c 'exit 3'", (Invalid, 0)),
    ] {
        let mut bench = Bench::with(|options| options.config.validator = Some(command.into()));
        bench.call(CHAT, &strict(&[user("Count.")]), says(GOOD));
        assert_eq!(bench.close().shape(), [shape]);
    }
}
