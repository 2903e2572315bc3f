//! Where the tap sends a call, and which calls it turns away.

use super::{CHAT, Tap, Upstream};
use crate::Folder;

#[test]
fn only_its_own_paths_are_forwarded_and_only_to_the_upstream() {
    let (folder, upstream, other) = (Folder::new(), Upstream::new(), Upstream::new());
    let tap = Tap::open(&folder, &format!("--upstream {}/v1", upstream.url()));
    let (host, base) = tap.address(CHAT);
    assert!(host.starts_with("127.0.0.1:"));
    let second = Tap::before(&upstream, &folder, "");
    let (secret, _) = base.rsplit_once('/').unwrap();
    for start in [
        "GET /".into(),
        "GET /v1/models".into(),
        format!("GET {secret}/models"),
        format!("GET {}/models", second.address(CHAT).1),
        format!("GET {base}x/models"),
        format!("GET {base}/../admin"),
        format!("GET {base}/%2e%2E/admin"),
        format!("GET {base}/.%2e%2fadmin"),
        format!("GET {base}/..%5cadmin"),
        format!("GET {base}/..;/admin"),
        format!("GET {}{base}/models", other.url()),
        format!("CONNECT {}", other.host()),
    ] {
        let request = format!("{start} HTTP/1.1\r\nhost: {host}\r\n\r\n");
        let head = tap.connect().sending(request).head();
        assert_eq!(head[0], "HTTP/1.1 404 Not Found", "{start}");
    }

    let elsewhere = other.host();
    let request = format!("GET {base}//{elsewhere}/a HTTP/1.1\r\nhost: {elsewhere}\r\n\r\n");
    let mut app = tap.connect().sending(request);
    let mut server = upstream.accept();
    let head = server.head();
    assert_eq!(head[0], format!("GET /v1//{elsewhere}/a HTTP/1.1"));
    assert!(head.contains(&format!("host: {}", upstream.host())));
    let location = format!("location: {}/b", other.url());
    server.send(format!(
        "HTTP/1.1 307 X\r\n{location}\r\ncontent-length: 0\r\n\r\n"
    ));
    assert_eq!(app.head()[..2], ["HTTP/1.1 307 X", &location]);
    assert!(other.0.accept().is_err() && upstream.0.accept().is_err());
}

#[test]
fn without_an_upstream_each_call_goes_where_it_would_have_gone() {
    let upstream = Upstream::new();
    let folder = Folder::new()
        .with_variable(CHAT, &format!("{}/chat/v1/?version=1", upstream.url()))
        .with_variable("ANTHROPIC_BASE_URL", &format!("{}/claude", upstream.url()))
        .with_variable("OLLAMA_HOST", &upstream.host())
        .with_variable("GOOGLE_GEMINI_BASE_URL", "not an address");
    let tap = Tap::open(&folder, "");
    for (variable, path, forwarded) in [
        (CHAT, "/responses?a=b", "/chat/v1/responses?version=1&a=b"),
        ("ANTHROPIC_BASE_URL", "/v1/messages", "/claude/v1/messages"),
        ("OLLAMA_HOST", "/api/chat", "/api/chat"),
    ] {
        let mut app = tap.post(variable, path, "{}");
        let request = upstream.answer(200, "ok");
        assert_eq!(request.head[0], format!("POST {forwarded} HTTP/1.1"));
        assert_eq!(app.message().text(), "ok");
    }
    let problem = "GOOGLE_GEMINI_BASE_URL: the provider's address is not";
    let answer = tap.post("GOOGLE_GEMINI_BASE_URL", "/v1", "").message();
    assert!(answer.head[0].contains("502") && answer.text().contains(problem));
    tap.close().says(problem);
}

#[test]
fn an_http_proxy_is_used_for_the_upstream_and_not_for_the_tap() {
    let proxy = Upstream::new();
    let folder = Folder::new()
        .with_variable("HTTP_PROXY", &proxy.url())
        .with_variable("no_proxy", "inside.invalid");
    let tap = Tap::open(&folder, "--upstream http://model.invalid/v1");
    let mut app = tap.chat("Count.");
    let request = proxy.answer(200, "ok");
    assert_eq!(
        request.head[0],
        "POST http://model.invalid/v1/chat/completions HTTP/1.1"
    );
    assert_eq!(app.message().text(), "ok");
    for name in ["NO_PROXY", "no_proxy"] {
        folder
            .reask(&format!("tap -- printenv {name}"))
            .prints("inside.invalid,127.0.0.1");
    }
}
