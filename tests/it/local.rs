//! The built-in model's download and cache, with a tiny Llama on a hub of our own.

use crate::Folder;
use crate::server::{Request, Response, Server};
use serde_json::{Map, Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

const WIDTH: usize = 32;
const VOCABULARY_SIZE: usize = 4;
/// The id of the token `7`.
const SEVEN: usize = 2;
const RUN: &str = "run task --input x --model local:tiny/llama --max-attempts 1 --json --yes";
const FILES: [&str; 4] = [
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
];

/// A safetensors file in the making.
#[derive(Default)]
struct Tensors {
    header: Map<String, Value>,
    data: Vec<u8>,
}

impl Tensors {
    fn add(&mut self, name: &str, shape: &[usize], values: &[f32]) {
        let start = self.data.len();
        for value in values {
            self.data.extend(value.to_le_bytes());
        }
        let entry = json!({
            "dtype": "F32",
            "shape": shape,
            "data_offsets": [start, self.data.len()],
        });
        self.header.insert(format!("{name}.weight"), entry);
    }

    fn into_bytes(self) -> Vec<u8> {
        let header = json!(self.header).to_string();
        let length = (header.len() as u64).to_le_bytes();
        [&length, header.as_bytes(), &self.data].concat()
    }
}

/// Its layers are all zero, and its head always picks the token `7`.
fn weights() -> Vec<u8> {
    let mut tensors = Tensors::default();
    for name in [
        "self_attn.q_proj",
        "self_attn.k_proj",
        "self_attn.v_proj",
        "self_attn.o_proj",
        "mlp.gate_proj",
        "mlp.up_proj",
        "mlp.down_proj",
    ] {
        let name = format!("model.layers.0.{name}");
        tensors.add(&name, &[WIDTH, WIDTH], &[0.0; WIDTH * WIDTH]);
    }
    for name in [
        "model.layers.0.input_layernorm",
        "model.layers.0.post_attention_layernorm",
        "model.norm",
    ] {
        tensors.add(name, &[WIDTH], &[1.0; WIDTH]);
    }
    let shape = [VOCABULARY_SIZE, WIDTH];
    tensors.add(
        "model.embed_tokens",
        &shape,
        &[1.0; VOCABULARY_SIZE * WIDTH],
    );
    let mut head = [[0.0; WIDTH]; VOCABULARY_SIZE];
    head[SEVEN] = [1.0; WIDTH];
    tensors.add("lm_head", &shape, head.as_flattened());
    tensors.into_bytes()
}

fn file(name: &str) -> Option<Vec<u8>> {
    let json = match name {
        "config.json" => {
            json!({
                "model_type": "llama",
                "hidden_size": WIDTH,
                "num_hidden_layers": 1,
                "num_attention_heads": 2,
                "rms_norm_eps": 1e-5,
                "max_position_embeddings": 90,
                "eos_token_id": 1,
            })
        }
        "tokenizer.json" => {
            json!({
                "pre_tokenizer": {"type": "Whitespace"},
                "model": {"type": "WordLevel", "vocab": {"?": 0, "end": 1, "7": SEVEN, "x": 3}, "unk_token": "?"},
            })
        }
        "tokenizer_config.json" => {
            json!({
                "chat_template": "{% for message in messages %}<{{ message.role }}>{{ message.content }}{% endfor %}",
            })
        }
        "model.safetensors" => return Some(weights()),
        _ => return None,
    };
    Some(json.to_string().into())
}

fn edited(name: &str, from: &str, to: &str) -> String {
    let text = String::from_utf8(file(name).unwrap()).unwrap();
    assert!(text.contains(from));
    text.replace(from, to)
}

fn path_of(request: &Request) -> &str {
    request.head.split(' ').nth(1).unwrap()
}

fn name_of(request: &Request) -> &str {
    path_of(request).rsplit('/').next().unwrap()
}

fn serve(request: &Request) -> Response {
    match file(name_of(request)) {
        Some(body) => Response {
            body,
            ..Response::new(200, "")
        },
        None => Response::new(404, ""),
    }
}

fn with_header(status: u16, header: &str) -> Response {
    Response {
        headers: format!("{header}\r\n"),
        ..Response::new(status, "")
    }
}

fn user_of(hub: &Server) -> Folder {
    Folder::with_settings("[repair]\ntransport_retries = 1").with_variable("HF_ENDPOINT", &hub.url)
}

/// Runs the model, and gives its one attempt.
#[track_caller]
fn attempt(folder: &Folder, flags: &str) -> Value {
    folder.reask(&format!("{RUN} {flags}")).exits(1).json()["attempts"][0].take()
}

fn write_model(folder: &Folder, place: &str) {
    for name in FILES {
        folder.write(&format!("{place}/{name}"), file(name).unwrap());
    }
}

/// The weights break off after 100 bytes, unless the rest is asked for.
fn respond(request: &Request) -> Response {
    let name = name_of(request);
    let Some(mut body) = file(name) else {
        return Response::new(404, "");
    };
    if request.header("range") == Some("bytes=100-") {
        return Response {
            body: body[100..].into(),
            ..Response::new(206, "")
        };
    }
    if name == "model.safetensors" && request.head.starts_with("get") {
        body.truncate(100);
    }
    Response {
        body,
        ..Response::new(200, "")
    }
}

#[test]
fn it_ends_at_a_stop_sequence_and_refuses_what_it_cannot_do() {
    let hub = Server::new(|request, _| serve(request));
    let folder = user_of(&hub);
    folder.write("scan.pdf", "%PDF-1.4\n");
    for (flags, words) in [
        ("--attach scan.pdf", "reads only text, and scan.pdf"),
        ("--reasoning low", "no reasoning level `low`"),
    ] {
        folder.reask(&format!("{RUN} {flags}")).exits(2).says(words);
    }
    assert!(hub.requests().is_empty());

    let model = "[model]\nstop = [\" 7 7\"]\nseed = 3\ntop_p = 0.5\ntemperature = 2";
    let folder = Folder::with_settings(model).with_variable("HF_ENDPOINT", &hub.url);
    let attempt = attempt(&folder, "");
    assert_eq!(attempt["raw"], "7");
    assert_eq!(attempt["finish"], "complete");
    assert_eq!(attempt["request"]["seed"], 3);
}

#[test]
fn it_gives_logprobs_that_cover_its_reply() {
    let hub = Server::new(|request, _| serve(request));
    let attempt = attempt(&user_of(&hub), "--logprobs --max-tokens 3");
    let tokens = attempt["logprobs"].as_array().unwrap();
    assert_eq!(tokens.len(), 3);
    assert_eq!(tokens[2]["span"][1], attempt["raw"].as_str().unwrap().len());
    let alternatives = tokens[0]["alternatives"].as_array().unwrap();
    assert_eq!(
        alternatives[0],
        serde_json::json!(["7", tokens[0]["logprob"]])
    );
    let total: f64 = alternatives
        .iter()
        .map(|one| one[1].as_f64().unwrap().exp())
        .sum();
    assert!((total - 1.0).abs() < 1e-5, "{total}");
}

#[test]
fn it_asks_first_resumes_a_broken_download_and_then_needs_no_hub() {
    let hub = Server::new(|request, _| respond(request));
    let folder = Folder::new().with_variable("HF_ENDPOINT", &hub.url);
    let run = "run task --input x --model local:tiny/llama --max-tokens 3 --max-attempts 1 --json";
    folder.reask(run).exits(2).says("1 MB").says("--yes");
    assert!(!folder.path("home/cache").exists());
    folder
        .reask(&format!("{run} --yes"))
        .exits(3)
        .says("it resumes");
    let attempt = &folder.reask(&format!("{run} --yes")).exits(1).json()["attempts"][0];
    assert_eq!(
        (&attempt["raw"], &attempt["finish"]),
        (&json!("7 7 7"), &json!("truncated"))
    );
    assert!(
        attempt["request"]["prompt"]
            .as_str()
            .unwrap()
            .starts_with("<system>Be brief.<user>Count.")
    );
    let requests = hub.requests().len();
    folder.reask(run).exits(1);
    assert_eq!(hub.requests().len(), requests);
    folder
        .reask(&format!("{run} --mode strict"))
        .exits(2)
        .says("`local` has no strict mode");
    folder
        .reask(&run.replace("--input x", &format!("--input {}", "x,".repeat(99))))
        .exits(3)
        .says("context holds 90");
}

#[test]
fn a_busy_hub_is_asked_again_and_no_file_is_skipped() {
    let was_busy = AtomicBool::new(false);
    let hub = Server::new(move |request, _| match name_of(request) {
        "generation_config.json" if !was_busy.swap(true, SeqCst) => Response::new(503, ""),
        "generation_config.json" => Response::new(200, json!({"eos_token_id": [SEVEN]})),
        _ => serve(request),
    });
    let ran = user_of(&hub).reask(RUN).exits(1).says("busy (HTTP 503");
    assert_eq!(ran.json()["attempts"][0]["finish"], "complete");
}

#[test]
fn only_a_404_means_that_there_is_no_such_file() {
    let index = "model.safetensors.index.json";
    for (name, response, words) in [
        (index, Response::new(429, ""), "Gave up after 2 requests"),
        (
            index,
            with_header(429, "retry-after: 900"),
            "a wait of 900 s",
        ),
        (index, Response::new(200, "<html>"), "is not JSON"),
        ("chat_template.jinja", Response::new(400, ""), "HTTP 400"),
        ("config.json", Response::new(401, ""), "set HF_TOKEN"),
        (
            "config.json",
            Response::new(403, json!({"error": "Ask first"})),
            "Ask first",
        ),
        (
            "tokenizer.json",
            with_header(403, "x-error-message: Ask first"),
            "Ask first",
        ),
        (
            "config.json",
            with_header(302, "location: config.json"),
            "more than 10 times",
        ),
        (
            "tokenizer.json",
            Response::new(404, ""),
            "has no tokenizer.json",
        ),
    ] {
        let hub = Server::new(move |request, _| {
            if name_of(request) == name {
                return response.clone();
            }
            serve(request)
        });
        let folder = user_of(&hub);
        folder.reask(RUN).exits(3).says(words);
        assert!(!folder.path("home/cache").exists());
    }
}

#[test]
fn a_page_in_place_of_a_file_is_not_kept() {
    const PAGE: &str = "<html>Log in</html>";
    for name in ["tokenizer_config.json", "model.safetensors"] {
        let is_logged_in = Arc::new(AtomicBool::new(false));
        let lets_through = is_logged_in.clone();
        let hub = Server::new(move |request, _| {
            if name_of(request) == name && !lets_through.load(SeqCst) {
                return Response::new(200, PAGE);
            }
            serve(request)
        });
        let folder = user_of(&hub);
        folder.reask(RUN).exits(3).says("login page");
        is_logged_in.store(true, SeqCst);
        // One that is already in the cache is fetched again.
        folder.write("home/cache/models/tiny--llama/tokenizer.json", PAGE);
        assert_eq!(attempt(&folder, "--max-tokens 2")["raw"], "7 7");
    }
}

#[test]
fn a_model_that_cannot_run_is_refused_before_its_weights_are_fetched() {
    for (name, from, to, words) in [
        ("config.json", "llama", "gemma", "`gemma` model"),
        (
            "config.json",
            "{",
            r#"{"hidden_act":"gelu","#,
            "`hidden_act`",
        ),
        (
            "tokenizer_config.json",
            "chat_template",
            "other",
            "no chat template",
        ),
    ] {
        let hub = Server::new(move |request, _| {
            if name_of(request) == name {
                return Response::new(200, edited(name, from, to));
            }
            serve(request)
        });
        user_of(&hub).reask(RUN).exits(3).says(words);
        for request in hub.requests() {
            assert!(name_of(&request) != "model.safetensors" || request.head.starts_with("head"));
        }
    }
}

#[test]
fn the_token_goes_only_to_the_hub_and_is_neither_shown_nor_stored() {
    const TOKEN: &str = "hf_made_up_0123456789";
    let store = Server::new(|request, _| {
        if path_of(request).starts_with("/first/") {
            return with_header(307, &format!("location: /second/{}", name_of(request)));
        }
        serve(request)
    });
    let store_url = store.url.clone();
    let hub = Server::new(move |request, _| {
        let name = name_of(request);
        if request.header("authorization") != Some(&format!("bearer {TOKEN}")) {
            Response::new(401, json!({"error": request.head}))
        } else if path_of(request).starts_with("/moved/") {
            with_header(302, &format!("location: {store_url}/first/{name}"))
        } else {
            with_header(307, &format!("location: /moved/{name}"))
        }
    });
    let folder = user_of(&hub).with_variable("HF_TOKEN", TOKEN);
    let ran = folder
        .reask(&format!("{RUN} --max-tokens 2"))
        .exits(1)
        .says("7 7");
    assert!(!format!("{ran:?}{:?}", store.requests()).contains(TOKEN));
    let mut paths = vec![folder.path("home")];
    while let Some(path) = paths.pop() {
        match std::fs::read_dir(&path) {
            Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => assert!(!folder.read(path.to_str().unwrap()).contains(TOKEN)),
        }
    }

    for wrong in ["hf_wrong_0123456789", "hf_wrong\n0123456789"] {
        let ran = user_of(&hub).with_variable("HF_TOKEN", wrong).reask(RUN);
        assert!(!format!("{:?}", ran.exits(3).says("HF_TOKEN")).contains("hf_wrong"));
    }
}

#[test]
fn an_expired_token_does_not_keep_a_public_model_away() {
    let hub = Server::new(|request, _| match request.header("authorization") {
        Some(_) => Response::new(401, ""),
        None => serve(request),
    });
    let folder = user_of(&hub).with_variable("HF_TOKEN", "hf_expired");
    assert_eq!(attempt(&folder, "--max-tokens 2")["raw"], "7 7");
}

#[test]
fn a_mirror_on_loopback_is_not_proxied() {
    let proxy = Server::scripted(vec![Response::new(400, "")]);
    let hub = Server::new(|request, _| serve(request));
    let folder = user_of(&hub).with_variable("HTTP_PROXY", &proxy.url);
    assert_eq!(attempt(&folder, "--max-tokens 2")["raw"], "7 7");
    assert!(proxy.requests().is_empty());
}

#[test]
fn offline_the_hub_is_never_asked() {
    let hub = Server::new(|request, _| serve(request));
    let folder = user_of(&hub).with_variable("HF_HUB_OFFLINE", "True");
    folder.reask(RUN).exits(3).says("HF_HUB_OFFLINE");
    write_model(&folder, "home/cache/models/tiny--llama");
    assert_eq!(attempt(&folder, "--max-tokens 2")["raw"], "7 7");
    assert!(hub.requests().is_empty());
}

#[test]
fn what_the_hubs_own_tools_fetched_is_used_and_left_alone() {
    for (variable, cache) in [
        ("HF_HUB_CACHE", "theirs"),
        ("HF_HOME", "theirs/hub"),
        ("XDG_CACHE_HOME", "theirs/huggingface/hub"),
        ("HOME", "theirs/.cache/huggingface/hub"),
    ] {
        let hub = Server::new(|request, _| serve(request));
        let folder = user_of(&hub).with_variable(variable, "theirs");
        let snapshot = format!("{cache}/models--tiny--llama/snapshots/0a1b");
        folder.write(&format!("{cache}/models--tiny--llama/refs/main"), "0a1b");
        write_model(&folder, &snapshot);
        assert_eq!(attempt(&folder, "--max-tokens 2")["raw"], "7 7");
        assert!(hub.requests().is_empty());
        assert_eq!(
            folder.path(&snapshot).read_dir().unwrap().count(),
            FILES.len()
        );

        std::fs::remove_file(folder.path(&snapshot).join("model.safetensors")).unwrap();
        assert_eq!(attempt(&folder, "--max-tokens 2")["raw"], "7 7");
        assert!(!hub.requests().is_empty());
    }
}

#[test]
fn a_full_context_a_loop_and_endless_blanks_are_each_named() {
    let folder = Folder::new();
    write_model(&folder, "tiny/llama");
    let resize = |context| {
        folder.write(
            "tiny/llama/config.json",
            edited("config.json", ":90", context),
        );
    };
    resize(":60");
    assert_eq!(attempt(&folder, "")["cut_by"], "context");

    resize(":9000");
    let looped = attempt(&folder, "--max-tokens 80");
    assert_eq!(looped["issues"][0]["kind"], "runaway");

    let blank_token = edited("tokenizer.json", r#""7""#, r#""\n\n""#);
    folder.write("tiny/llama/tokenizer.json", blank_token);
    let blank = attempt(&folder, "--max-tokens 8000");
    assert_eq!(blank["cut_by"], "runaway");
}
