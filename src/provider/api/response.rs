//! The reply in a response that is over, such as one from a log.

use super::{APIS, Api};
use crate::provider::complaint::{Complaint, error_of};
use crate::provider::reader::{Gathered, Gathering};
use crate::provider::stream::{BYTE_ORDER_MARK, Frame, Framer};
use crate::repair::{Finish, Reply};
use crate::text::clip;
use crate::wording::{Phrase, phrase};
use serde_json::Value;

/// Reads a body that came whole or as a stream. With no `tool_name`, any one tool is the right
/// one. A reply that broke off is `Unfinished`. The message of an error may quote a key.
pub fn reply_in_response(
    api: &dyn Api,
    tool_name: Option<&str>,
    bytes: &[u8],
) -> Result<Reply, Phrase> {
    let whole = gather(api, bytes)?;
    if let Some(error) = error_of(&whole) {
        if let Some(reply) = reply_in_any_error(error, tool_name) {
            return Ok(reply);
        }
        let words = Complaint::new(&whole.to_string(), "").words();
        return Err(clip(&words, 400).into_owned().into());
    }
    let mut reply = api.read(&whole, tool_name);
    // A key that is taken out of the text later would stay in its tokens.
    reply.logprobs.clear();
    let is_blank = reply.text.is_empty() && reply.reasoning.is_empty();
    if is_blank && reply.finish == Finish::Unfinished && reply.stop_reason.is_empty() {
        return Err(phrase!(
            "the response holds no finished reply in this API's form"
        ));
    }
    Ok(reply)
}

/// A gateway passes on the errors of the vendors behind it, so every API is asked.
pub fn reply_in_any_error(error: &Value, tool_name: Option<&str>) -> Option<Reply> {
    APIS.iter()
        .find_map(|api| api.reply_in_error(error, tool_name))
}

fn gather(api: &dyn Api, bytes: &[u8]) -> Result<Value, Phrase> {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let mut framer = Framer::default();
    let frames = match serde_json::from_slice(bytes) {
        Ok(whole @ Value::Object(_)) => return Ok(whole),
        Ok(events @ Value::Array(_)) => vec![Frame::Event(events)],
        _ => {
            let mut frames = framer.push(bytes);
            frames.extend(framer.finish());
            frames
        }
    };
    let mut gathered = Gathered::default();
    for frame in frames {
        match gathered.add(api, frame) {
            Gathering::GoesOn => {}
            Gathering::Whole(whole) => return Ok(whole),
            Gathering::Unreadable(data) => {
                let start = clip(data.trim(), 200);
                return Err(phrase!(
                    "the response is not this API's JSON (`{start}`)",
                    start
                ));
            }
        }
    }
    if framer.is_inside_character() {
        return Err(phrase!(
            "the stream held only half of a character (a lone UTF-16 surrogate)"
        ));
    }
    Ok(gathered.whole)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::provider::api::named;
    use serde_json::json;

    fn read(api: &str, tool_name: Option<&str>, body: impl ToString) -> Result<Reply, Phrase> {
        reply_in_response(named(api).unwrap(), tool_name, body.to_string().as_bytes())
    }

    #[test]
    fn events_lines_and_lists_read_alike() {
        let first = json!({"candidates": [{"content": {"parts": [{"text": "日"}]}}]});
        let last = json!({"candidates": [
            {"content": {"parts": [{"text": "本"}]}, "finishReason": "STOP"},
        ]});
        for body in [
            format!("data: {first}\r\n\r\ndata: {last}"),
            format!("{first}\n{last}\n"),
            format!("{:#}", json!([first, last])),
            format!("[{first}\n,\r\n{last}\n]"),
            format!("[{first},\n{last}\n]"),
        ] {
            let reply = read("gemini", None, &body).unwrap();
            assert_eq!((&*reply.text, reply.finish), ("日本", Finish::Complete));
        }
        let cut = read("gemini", None, format!("data: {first}\n\n")).unwrap();
        assert_eq!(cut.finish, Finish::Unfinished);
    }

    #[test]
    fn any_tool_is_the_right_one_unless_one_is_named() {
        let call = json!({"type": "tool_use", "id": "1", "name": "Row", "input": {}});
        let body = json!({"content": [call], "stop_reason": "tool_use"});
        let slip = |name| read("anthropic", name, &body).unwrap().slip;
        assert!(slip(None).is_none() && slip(Some("Row")).is_none());
        assert!(slip(Some("answer")).is_some());
    }

    #[test]
    fn an_error_gives_its_message() {
        let error = json!({"error": {"message": "slow down"}});
        for body in [error.to_string(), format!("data: {error}\n\n")] {
            assert_eq!(read("openai", None, body).unwrap_err(), "slow down");
        }
        let page = read("openai", None, "<h1>Bad Gateway</h1>").unwrap_err();
        assert!(page.contains("Bad Gateway"));
        assert!(read("openai", None, "").is_err());
    }
}
