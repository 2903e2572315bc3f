//! The wire formats read the other way: what a request that an app sent asks for.

use super::Api;
use crate::repair::Message;
use crate::task::AppRequest;
use crate::task::settings::Settings;
use serde_json::Value;

/// A request that an app sent, in the same form for every provider.
#[derive(Clone)]
pub struct LoggedRequest {
    pub api: &'static dyn Api,
    /// As logged.
    pub body: Value,
    /// The system text first. A tool's result is a user's turn, after one with a `tool_turn`.
    pub messages: Vec<Message>,
    /// That of the response format, or of the forced or only tool.
    pub schema: Option<Value>,
    /// The name of that format or tool.
    pub schema_name: Option<String>,
    /// The model as `PROVIDER:NAME`, the mode, `stream`, and whatever else a setting can hold.
    pub settings: Settings,
}

/// Makes a body that reask built for `api` into the one that the app sends.
pub fn reshape(_api: &dyn Api, _app: &AppRequest, _body: &mut Value) -> Result<(), String> {
    Ok(())
}
