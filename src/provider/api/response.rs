//! The reply in a response that is over, such as one from a log.

use super::{APIS, Api};
use crate::provider::complaint::{Complaint, error_of};
use crate::provider::reader::{Gathered, Gathering};
use crate::provider::stream::{BYTE_ORDER_MARK, Framer};
use crate::repair::{Finish, Reply};
use crate::text::clip;
use serde_json::Value;

/// Reads a body that came whole or as a stream. With no `tool_name`, any one tool is the right
/// one. A reply that broke off is `Unfinished`. The message of an error may quote a key.
pub fn reply_in_response(
    api: &dyn Api,
    tool_name: Option<&str>,
    bytes: &[u8],
) -> Result<Reply, String> {
    let whole = gather(api, bytes)?;
    if let Some(error) = error_of(&whole) {
        if let Some(reply) = reply_in_any_error(error, tool_name) {
            return Ok(reply);
        }
        let words = Complaint::new(&whole.to_string(), "").words();
        return Err(clip(&words, 400).into());
    }
    let reply = api.read(&whole, tool_name);
    let is_blank = reply.text.is_empty() && reply.reasoning.is_empty();
    if is_blank && reply.finish == Finish::Unfinished && reply.stop_reason.is_empty() {
        return Err("the response holds no finished reply in this API's form".into());
    }
    Ok(reply)
}

/// A gateway passes on the errors of the vendors behind it, so every API is asked.
pub fn reply_in_any_error(error: &Value, tool_name: Option<&str>) -> Option<Reply> {
    APIS.iter()
        .find_map(|api| api.reply_in_error(error, tool_name))
}

fn gather(api: &dyn Api, bytes: &[u8]) -> Result<Value, String> {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    if let Ok(whole @ Value::Object(_)) = serde_json::from_slice(bytes) {
        return Ok(whole);
    }
    let mut framer = Framer::default();
    let mut frames = framer.push(bytes);
    frames.extend(framer.finish());
    let mut gathered = Gathered::default();
    for frame in frames {
        match gathered.add(api, frame) {
            Gathering::GoesOn => {}
            Gathering::Whole(whole) => return Ok(whole),
            Gathering::Unreadable(data) => {
                let start = clip(data.trim(), 200);
                return Err(format!("the response is not this API's JSON (`{start}`)"));
            }
        }
    }
    if framer.is_inside_character() {
        return Err("the stream held only half of a character (a lone UTF-16 surrogate)".into());
    }
    Ok(gathered.whole)
}
