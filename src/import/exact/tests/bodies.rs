//! Random requests in the forms that apps give them, for each API.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use fastrand::Rng;
use serde_json::{Value, json};

pub const PNG: &[u8] =
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\xff\xfe\xfb";
const PDF: &[u8] = b"%PDF-1.4\n\xff\xfe\xfb\xff\n%%EOF\n";
const PIECES: &str = "Extract.|佐藤|\n|\n\n|\r\n| |{{ input }}|{% raw %}|{#|{|}|<prompt>|<schema>|\
    '''|\"\"\"|\\|\u{1b}|{\"a\": 1}";

/// A path and a body.
pub fn request(seed: u64) -> (&'static str, Value) {
    let mut dice = Dice(Rng::with_seed(seed));
    match seed % 5 {
        0 => ("/v1/chat/completions", dice.chat()),
        1 => ("/v1/responses", dice.responses()),
        2 => ("/v1/messages", dice.anthropic()),
        3 => ("/v1beta/models/m:generateContent", dice.gemini()),
        _ => ("/api/chat", dice.ollama()),
    }
}

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {"n": {"type": "integer", "default": null}, "password": {"type": "string"}},
        "examples": [{"password": "x"}],
    })
}

fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", STANDARD.encode(bytes))
}

fn merge(body: &mut Value, more: Value) {
    for (key, value) in more.as_object().unwrap() {
        if value.is_object() && body[key].is_object() {
            merge(&mut body[key], value.clone());
        } else {
            body[key] = value.clone();
        }
    }
}

fn in_snake_case(body: &Value) -> Value {
    let key = regex::Regex::new(r#""[a-z]+([A-Z][a-z]+)+":"#).unwrap();
    let capital = regex::Regex::new("[A-Z]").unwrap();
    let snake = |key: &regex::Captures<'_>| capital.replace_all(&key[0], "_$0").to_lowercase();
    key.replace_all(&body.to_string(), snake).parse().unwrap()
}

struct Dice(Rng);

impl Dice {
    fn text(&mut self) -> String {
        let pieces: Vec<&str> = PIECES.split('|').collect();
        let count = self.0.usize(1..6);
        (0..count)
            .map(|_| *self.0.choice(&pieces).unwrap())
            .collect()
    }

    fn one(&mut self, options: Value) -> Value {
        self.0.choice(options.as_array().unwrap()).unwrap().clone()
    }

    /// Gives each field one of its values, or leaves it out.
    fn some(&mut self, fields: Value) -> Value {
        let mut chosen = json!({});
        for (key, options) in fields.as_object().unwrap() {
            if self.0.u8(..3) == 0 {
                chosen[key] = self.one(options.clone());
            }
        }
        chosen
    }

    /// One to three texts as parts like `model`, among any of `others`.
    fn parts(&mut self, model: Value, others: &[Value]) -> Value {
        let mut parts = Vec::new();
        for _ in 0..self.0.usize(1..4) {
            let mut part = model.clone();
            part["text"] = self.text().into();
            parts.push(part);
        }
        for _ in 0..self.0.usize(..4) {
            parts.extend(self.0.choice(others).cloned());
        }
        self.0.shuffle(&mut parts);
        parts.into()
    }

    fn content(&mut self, kind: &str, others: &[Value]) -> Value {
        let options = json!([self.text(), self.parts(json!({"type": kind}), others)]);
        self.one(options)
    }

    /// Up to two examples, each of which may be a tool's call with its result.
    fn examples(&mut self, mut example: impl FnMut(&mut Self) -> Value) -> Vec<Value> {
        let mut items = Vec::new();
        for _ in 0..self.0.usize(..3) {
            let options = example(self);
            items.extend(self.one(options).as_array().unwrap().clone());
        }
        items
    }

    fn chat(&mut self) -> Value {
        let mut messages = Vec::new();
        for _ in 0..self.0.usize(..3) {
            let role = self.one(json!(["system", "developer"]));
            messages.push(json!({"role": role, "content": self.content("text", &[])}));
        }
        messages.extend(self.examples(|dice| {
            let user = json!({"role": "user", "name": "ann", "content": dice.content("text", &[])});
            let function = json!({"name": "P", "arguments": "{\"n\":  1}"});
            let call = |id| json!({"id": id, "type": "function", "function": function});
            let result = |id| json!({"role": "tool", "tool_call_id": id, "content": "ok\n"});
            let calls = json!({"role": "assistant", "content": null, "tool_calls": [call("a"), call("b")]});
            json!([
                [user, {"role": "assistant", "content": dice.text()}],
                [user, {"role": "assistant", "content": ""}, {"role": "system", "content": dice.text()}],
                [user, calls, result("a"), result("b")],
                [user, {"role": "assistant", "function_call": function}, {"role": "function", "name": "P", "content": "1"}],
            ])
        }));
        let files = [
            json!({"type": "image_url", "image_url": {"url": data_url("image/png", PNG), "detail": "low"}}),
            json!({"type": "image_url", "image_url": {"url": data_url("image/jpeg", PNG)}}),
            json!({"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}),
            json!({"type": "file", "file": {"filename": "../請求書.pdf", "file_data": data_url("application/pdf", PDF)}}),
        ];
        messages.push(json!({"role": "user", "content": self.content("text", &files)}));
        if self.0.u8(..8) == 0 {
            messages.push(json!({"role": "assistant", "content": "{"}));
        }
        let mut body = self.some(json!({
            "max_tokens": [50, null], "max_completion_tokens": [50, 70], "temperature": [0, 1.0, 0.7, 3, null],
            "top_p": [1, 0.25], "seed": [-1, u64::MAX], "stop": ["END", ["a", "b"], [], null], "n": [2],
            "reasoning_effort": ["low", "xhigh", "LOW"], "stream": [true, false], "user": ["u/1~"],
            "metadata": [{"a/b": null}], "logit_bias": [{"50256": -100}],
        }));
        let function = json!({"name": "P", "description": self.text(), "parameters": schema()});
        let tool = json!({"type": "function", "function": function});
        let other = json!({"type": "function", "function": {"name": "other", "parameters": {}}});
        let asking = self.one(json!([
            {},
            {"response_format": {"type": "json_object"}},
            {"response_format": {"type": "json_object", "schema": schema()}},
            {"response_format": {"type": "json_schema", "json_schema": {"name": "P", "schema": schema()}}},
            {"tools": [tool], "parallel_tool_calls": false},
            {"tools": [other, tool], "tool_choice": {"type": "function", "function": {"name": "P"}}},
            {"tools": [other, tool], "tool_choice": "auto"},
            {"functions": [function], "function_call": {"name": "P"}},
        ]));
        merge(&mut body, asking);
        merge(&mut body, json!({"model": "org/m:1", "messages": messages}));
        body
    }

    fn responses(&mut self) -> Value {
        let mut input = Vec::new();
        if self.0.bool() {
            input.push(json!({"role": "developer", "content": self.content("input_text", &[])}));
        }
        input.extend(self.examples(|dice| {
            let user = json!({"type": "message", "role": "user", "content": dice.text()});
            json!([
                [user, {"role": "assistant", "content": dice.content("output_text", &[])}],
                [
                    user,
                    {"type": "reasoning", "id": "r", "summary": []},
                    {"type": "function_call", "call_id": "c", "name": "P", "arguments": "{}"},
                    {"type": "function_call_output", "call_id": "c", "output": dice.text()},
                ],
            ])
        }));
        let files = [
            json!({"type": "input_image", "image_url": data_url("image/png", PNG)}),
            json!({"type": "input_file", "filename": "a.pdf", "file_data": STANDARD.encode(PDF)}),
            json!({"type": "input_file", "file_id": "f"}),
        ];
        input.push(json!({"role": "user", "content": self.content("input_text", &files)}));
        let fields = json!({
            "instructions": [self.text(), "", null], "max_output_tokens": [50], "temperature": [0.2],
            "reasoning": [{"effort": "none"}, {"effort": "high", "summary": "auto"}, {"effort": "max"}],
            "store": [true, false], "text": [{"verbosity": "low"}], "previous_response_id": ["r"],
        });
        let mut body = self.some(fields);
        let tool = json!({"type": "function", "name": "P", "strict": true, "parameters": schema()});
        let asking = self.one(json!([
            {},
            {"text": {"format": {"type": "json_object"}}},
            {"text": {"format": {"type": "json_schema", "name": "P", "schema": schema()}}},
            {"tools": [{"type": "web_search"}, tool], "tool_choice": "required"},
            {"tools": [tool], "tool_choice": {"type": "function", "name": "P"}},
        ]));
        merge(&mut body, asking);
        let inputs = json!([input, input, self.text()]);
        merge(&mut body, json!({"model": "m", "input": self.one(inputs)}));
        body
    }

    fn anthropic(&mut self) -> Value {
        let mut messages = self.examples(|dice| {
            let user = json!({"role": "user", "content": dice.content("text", &[])});
            let call = json!({"type": "tool_use", "id": "c", "name": "P", "input": {"n": 1.50}});
            let result = json!({"type": "tool_result", "tool_use_id": "c", "content": dice.content("text", &[])});
            json!([
                [user, {"role": "assistant", "content": dice.text()}],
                [user, {"role": "assistant", "content": [{"type": "text", "text": "So."}, call]}, {"role": "user", "content": [result]}],
            ])
        });
        let source = |kind, bytes| json!({"type": "base64", "media_type": kind, "data": STANDARD.encode(bytes)});
        let files = [
            json!({"type": "image", "source": source("image/png", PNG)}),
            json!({"type": "document", "source": source("application/pdf", PDF), "cache_control": {"type": "ephemeral"}}),
            json!({"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "A\nB"}}),
        ];
        if messages.len() != 3 {
            messages.push(json!({"role": "user", "content": self.content("text", &files)}));
        }
        let cached = json!({"type": "text", "cache_control": {"type": "ephemeral"}});
        let fields = json!({
            "system": [self.text(), self.parts(cached, &[])], "temperature": [0], "top_k": [5],
            "stop_sequences": [["END"]], "output_config": [{"effort": "low"}, {"effort": "max"}],
            "thinking": [{"type": "disabled"}, {"type": "adaptive"}, {"type": "enabled", "budget_tokens": 1024}],
        });
        let mut body = self.some(fields);
        let format = json!({"type": "json_schema", "schema": schema()});
        let tools = json!([{"name": "P", "input_schema": schema()}]);
        let asking = self.one(json!([
            {},
            {"output_config": {"format": format}},
            {"output_format": format},
            {"tools": tools, "tool_choice": {"type": "any"}},
            {"tools": tools, "tool_choice": {"type": "tool", "name": "P"}},
        ]));
        merge(&mut body, asking);
        merge(
            &mut body,
            json!({"model": "claude-x", "max_tokens": 2000, "messages": messages}),
        );
        body
    }

    fn gemini(&mut self) -> Value {
        let mut contents = self.examples(|dice| {
            let user = json!({"role": "user", "parts": dice.parts(json!({}), &[])});
            let response = dice.one(json!([{"error": "no"}, {"a": [1]}]));
            json!([
                [user, {"role": "model", "parts": [{"text": dice.text()}]}],
                [
                    user,
                    {"role": "model", "parts": [{"functionCall": {"name": "P", "args": {"n": 1}}, "thoughtSignature": "s"}]},
                    {"role": "user", "parts": [{"functionResponse": {"name": "P", "response": response}}]},
                ],
            ])
        });
        let files = [
            json!({"inlineData": {"mimeType": "image/png", "data": STANDARD.encode(PNG)}}),
            json!({"inlineData": {"mimeType": "application/pdf", "data": URL_SAFE.encode(PDF)}}),
            json!({"fileData": {"fileUri": "files/1"}}),
        ];
        contents.push(json!({"parts": self.parts(json!({}), &files)}));
        let config = self.some(json!({
            "maxOutputTokens": [50], "temperature": [0.0], "topP": [0.5], "seed": [3], "stopSequences": [["x"]],
            "thinkingConfig": [{"thinkingBudget": 0}, {"thinkingBudget": -1}, {"thinkingLevel": "LOW"}, {"thinkingLevel": "low"}],
        }));
        let fields = json!({
            "generationConfig": [config],
            "systemInstruction": [{"parts": self.parts(json!({}), &[])}, {"parts": {"text": self.text()}}],
            "safetySettings": [[{"category": "HARM_CATEGORY_HARASSMENT", "threshold": "OFF"}]],
        });
        let mut body = self.some(fields);
        let open_api = json!({"type": "OBJECT", "properties": {"n": {"type": "ARRAY", "nullable": true, "minItems": "1"}}});
        let asking = self.one(json!([
            {},
            {"generationConfig": {"responseMimeType": "application/json"}},
            {"generationConfig": {"responseMimeType": "application/json", "responseSchema": open_api}},
            {"generationConfig": {"responseMimeType": "application/json", "responseJsonSchema": schema()}},
            {"tools": [{"functionDeclarations": [{"name": "P", "parameters": open_api}]}]},
            {
                "tools": [{"functionDeclarations": [{"name": "P", "parametersJsonSchema": schema()}]}],
                "toolConfig": {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["P"]}},
            },
        ]));
        merge(&mut body, asking);
        let forms = json!([contents, contents, {"parts": {"text": self.text()}}]);
        body["contents"] = self.one(forms);
        if self.0.bool() {
            in_snake_case(&body)
        } else {
            body
        }
    }

    fn ollama(&mut self) -> Value {
        let mut messages = Vec::new();
        if self.0.bool() {
            messages.push(json!({"role": "system", "content": self.text()}));
        }
        messages.extend(self.examples(|dice| {
            let user = json!({"role": "user", "content": dice.text()});
            let calls = json!([{"function": {"name": "P", "arguments": {"n": 1}}}]);
            json!([
                [user, {"role": "assistant", "content": dice.text()}],
                [user, {"role": "assistant", "tool_calls": calls}, {"role": "tool", "content": "ok"}],
            ])
        }));
        let image = STANDARD.encode(PNG);
        let mut last = self.some(json!({"images": [[], [image], [image, image], null]}));
        merge(&mut last, json!({"role": "user", "content": self.text()}));
        messages.push(last);
        let options = self.some(json!({
            "num_predict": [-1, 50], "temperature": [0], "seed": [1], "stop": [["x"]], "num_ctx": [8192],
        }));
        let mut body = self.some(json!({
            "options": [options], "think": [true, false, "low", "minimal"], "stream": [false],
            "format": ["json", "", schema()], "keep_alive": ["5m"],
            "tools": [[], [{"type": "function", "function": {"name": "P", "parameters": schema()}}]],
        }));
        merge(
            &mut body,
            json!({"model": "qwen3:8b", "messages": messages}),
        );
        body
    }
}
