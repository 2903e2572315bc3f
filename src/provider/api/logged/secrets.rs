//! Keys, headers and addresses that some servers take inside a body. A task never holds them.

use crate::json::Path;
use reqwest::Url;
use serde_json::Value;

/// How their names end, in lower case and with letters alone.
const SECRET_NAMES: [&str; 18] = [
    "apikey",
    "accesskey",
    "accesskeyid",
    "privatekey",
    "secretkey",
    "secret",
    "password",
    "credentials",
    "connectionstring",
    "authentication",
    "authorization",
    "authorizationtoken",
    "authtoken",
    "accesstoken",
    "apitoken",
    "bearertoken",
    "refreshtoken",
    "sessiontoken",
];
const ROUTING_NAMES: [&str; 3] = ["headers", "apibase", "baseurl"];
const KEY_OPENINGS: [&str; 3] = ["sk-", "AIza", "Bearer "];
const SHORTEST_KEY: usize = 20;

/// Removes them from all but the `spared` places, and says where they were.
pub fn remove(body: &mut Value, spared: &[String]) -> Vec<String> {
    let mut removed = Vec::new();
    remove_below(body, &Path::default(), spared, &mut removed);
    removed
}

fn remove_below(value: &mut Value, path: &Path, spared: &[String], removed: &mut Vec<String>) {
    if spared.contains(&path.pointer()) {
        return;
    }
    if let Value::Array(items) = value {
        for (index, item) in items.iter_mut().enumerate() {
            remove_below(item, &path.index(index), spared, removed);
        }
    }
    let Value::Object(members) = value else {
        return;
    };
    members.retain(|key, member| {
        let path = path.key(key);
        if is_secret(key, member) && !spared.contains(&path.pointer()) {
            removed.push(path.pointer());
            return false;
        }
        // A schema may well describe a password.
        if key != "properties" {
            remove_below(member, &path, spared, removed);
        }
        true
    });
}

fn is_secret(key: &str, value: &Value) -> bool {
    match value {
        Value::String(text) => !text.is_empty() && (has_secret_name(key) || looks_like_key(text)),
        Value::Object(members) => !members.is_empty() && has_secret_name(key),
        _ => false,
    }
}

fn has_secret_name(key: &str) -> bool {
    let name = key.to_lowercase().replace(['_', '-'], "");
    let mut endings = SECRET_NAMES.iter().chain(&ROUTING_NAMES);
    name == "token" || endings.any(|ending| name.ends_with(ending))
}

fn looks_like_key(text: &str) -> bool {
    if text.len() >= SHORTEST_KEY && KEY_OPENINGS.iter().any(|start| text.starts_with(start)) {
        return true;
    }
    let Ok(url) = Url::parse(text) else {
        return false;
    };
    let mut names = url.query_pairs().map(|(name, _)| name);
    url.password().is_some() || names.any(|name| name == "key" || has_secret_name(&name))
}
