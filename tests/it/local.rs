//! The built-in model's download and cache, with a tiny Llama on a hub of our own.

use crate::Folder;
use crate::server::{Request, Response, Server};
use serde_json::{Map, Value, json};

const WIDTH: usize = 32;
const VOCABULARY_SIZE: usize = 4;
/// The id of the token `7`.
const SEVEN: usize = 2;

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

/// The weights break off after 100 bytes, unless the rest is asked for.
fn respond(request: &Request) -> Response {
    let path = request.head.split(' ').nth(1).unwrap();
    let name = path.rsplit('/').next().unwrap();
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
