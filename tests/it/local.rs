//! The built-in model's download and cache, with a tiny Llama on a hub of our own.

use crate::Folder;
use crate::server::{Response, Server};
use serde_json::{Map, json};

/// Its layers are all zero, and its head always picks the token `7`.
fn weights() -> Vec<u8> {
    let layer = [
        "self_attn.q_proj",
        "self_attn.k_proj",
        "self_attn.v_proj",
        "self_attn.o_proj",
        "mlp.gate_proj",
        "mlp.up_proj",
        "mlp.down_proj",
    ]
    .map(|name| (format!("model.layers.0.{name}"), vec![32, 32]));
    let norms = [
        "model.layers.0.input_layernorm",
        "model.layers.0.post_attention_layernorm",
        "model.norm",
    ]
    .map(|name| (name.to_owned(), vec![32]));
    let (mut header, mut data) = (Map::new(), Vec::new());
    for (name, shape) in layer
        .into_iter()
        .chain(norms)
        .chain(["model.embed_tokens", "lm_head"].map(|name| (name.to_owned(), vec![4, 32])))
    {
        let (start, is_one) = (data.len(), |index: usize| {
            if name == "lm_head" {
                index / 32 == 2
            } else {
                !name.contains("proj")
            }
        });
        data.extend(
            (0..shape.iter().product()).flat_map(|index| f32::from(is_one(index)).to_le_bytes()),
        );
        header.insert(
            format!("{name}.weight"),
            json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]}),
        );
    }
    let header = json!(header).to_string();
    [
        &(header.len() as u64).to_le_bytes(),
        header.as_bytes(),
        &data,
    ]
    .concat()
}

fn file(name: &str) -> Option<Vec<u8>> {
    let json = match name {
        "config.json" => {
            json!({
                "model_type": "llama",
                "hidden_size": 32,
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
                "model": {"type": "WordLevel", "vocab": {"?": 0, "end": 1, "7": 2, "x": 3}, "unk_token": "?"},
            })
        }
        "tokenizer_config.json" => {
            json!({
                "chat_template": "{% for message in messages %}<{{ message.role }}>{{ message.content }}{% endfor %}",
            })
        }
        _ => return (name == "model.safetensors").then(weights),
    };
    Some(json.to_string().into())
}

#[test]
fn it_asks_first_resumes_a_broken_download_and_then_needs_no_hub() {
    let hub = Server::new(|request, _| {
        let name = request
            .head
            .split(' ')
            .nth(1)
            .unwrap()
            .rsplit('/')
            .next()
            .unwrap();
        let Some(body) = file(name) else {
            return Response::new(404, "");
        };
        match request.header("range") {
            Some("bytes=100-") => Response {
                body: body[100..].into(),
                ..Response::new(206, "")
            },
            _ if name == "model.safetensors" && request.head.starts_with("get") => Response {
                body: body[..100].into(),
                ..Response::new(200, "")
            },
            _ => Response {
                body,
                ..Response::new(200, "")
            },
        }
    });
    let (folder, run) = (
        Folder::new().with_variable("HF_ENDPOINT", &hub.url),
        "run task --input x --model local:tiny/llama --max-tokens 3 --max-attempts 1 --json",
    );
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
