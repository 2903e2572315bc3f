//! The turns of a body's conversation, with the places of their texts and files.

use super::dialect::Dialect;
use super::spot::Spot;
use crate::files::attachment;
use crate::provider::api::{decode_inline, reading::written};
use crate::repair::{Message, Role, ToolTurn};
use crate::task::Attachment;
use std::ops::Range;

/// What stands between the parts of a text.
const BETWEEN_PARTS: &str = "\n\n";

/// One turn, which may take several items of the conversation.
pub struct WireTurn<'v> {
    pub role: Role,
    pub purpose: TurnPurpose,
    /// Strings, or a tool's arguments or result as JSON.
    pub texts: Vec<Spot<'v>>,
    pub files: Vec<InlineFile<'v>>,
    pub call_ids: Vec<Option<String>>,
    /// Empty for a system text that stands apart.
    pub items: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TurnPurpose {
    Talk,
    ToolCall,
    ToolResult,
}

pub struct InlineFile<'v> {
    pub part: Spot<'v>,
    /// Base64, bare or in a `data:` URL.
    pub data: Spot<'v>,
    pub media_type: Option<Spot<'v>>,
    pub name: Option<Spot<'v>>,
}

impl<'v> WireTurn<'v> {
    pub fn new(role: &str) -> Self {
        let (role, purpose) = match role {
            "system" | "developer" => (Role::System, TurnPurpose::Talk),
            "assistant" | "model" => (Role::Assistant, TurnPurpose::Talk),
            "tool" | "function" => (Role::User, TurnPurpose::ToolResult),
            _ => (Role::User, TurnPurpose::Talk),
        };
        Self {
            role,
            purpose,
            texts: Vec::new(),
            files: Vec::new(),
            call_ids: Vec::new(),
            items: 0..0,
        }
    }

    /// Takes the text of a part, or a part that is a bare string.
    pub fn add_text(&mut self, part: &Spot<'v>) {
        if self.purpose == TurnPurpose::ToolCall {
            return;
        }
        let texts = [part.clone(), part.at("text")].into_iter();
        self.texts
            .extend(texts.filter(|text| text.value.is_string()));
    }

    /// As in a reply, the text of a turn that calls a tool is its arguments alone.
    pub fn add_call(&mut self, id: &Spot<'v>, arguments: Spot<'v>) {
        if self.purpose != TurnPurpose::ToolCall {
            self.texts.clear();
        }
        self.purpose = TurnPurpose::ToolCall;
        self.call_ids.push(id.value.as_str().map(String::from));
        self.texts.extend(arguments.given());
    }

    /// Takes a file that is given as a URL, if that holds the bytes.
    pub fn add_url(&mut self, part: &Spot<'v>, url: Spot<'v>) {
        if url.text().starts_with("data:") {
            self.add_file(part, url, None, None);
        }
    }

    pub fn add_file(
        &mut self,
        part: &Spot<'v>,
        data: Spot<'v>,
        media_type: Option<Spot<'v>>,
        name: Option<Spot<'v>>,
    ) {
        if data.value.is_string() {
            self.files.push(InlineFile {
                part: part.clone(),
                data,
                media_type,
                name,
            });
        }
    }

    pub fn text(&self) -> String {
        let texts: Vec<_> = self.texts.iter().map(|text| written(text.value)).collect();
        texts.join(BETWEEN_PARTS)
    }

    fn goes_on_in(&self, next: &Self) -> bool {
        let is_alike = self.role == next.role && self.purpose == next.purpose;
        let is_spread = self.role == Role::System || self.purpose != TurnPurpose::Talk;
        is_alike && is_spread && !self.items.is_empty()
    }
}

impl InlineFile<'_> {
    /// What comes before the base64 in a `data:` URL, and the base64.
    pub fn split(&self) -> (&str, &str) {
        let data = self.data.text();
        data.split_at(data.find(',').map_or(0, |comma| comma + 1))
    }

    /// Nothing, unless it is an image or a PDF. `number` names one that has no name.
    pub fn attachment(&self, number: usize) -> Option<Attachment> {
        let bytes = decode_inline(self.data.text())?;
        let mut file = attachment::of_bytes("", bytes).ok()?;
        if !file.is_pdf() && !file.media_type.starts_with("image/") {
            return None;
        }
        let extension = file.media_type.rsplit('/').next().unwrap_or_default();
        file.name = match self.name.as_ref().map(Spot::text) {
            Some(name) if is_file_name(name) => name.into(),
            _ => format!("attachment-{number}.{extension}"),
        };
        Some(file)
    }
}

/// A logged name may become that of a file, so it must not lead to another folder.
fn is_file_name(name: &str) -> bool {
    let is_odd = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    (1..=200).contains(&name.len()) && !name.starts_with('.') && !name.contains(is_odd)
}

/// The system text first, wherever the body keeps it.
pub fn turns_of<'v>(dialect: &dyn Dialect, body: &Spot<'v>) -> Vec<WireTurn<'v>> {
    let places = dialect.places();
    let mut turns = Vec::new();
    if let Some(system) = places.system.and_then(|place| body.at(place).given()) {
        turns.push(system_apart(system));
    }
    for (index, item) in body.at(places.conversation).items().iter().enumerate() {
        let Some(mut turn) = dialect.turn(item) else {
            continue;
        };
        turn.items = index..index + 1;
        match turns.last_mut() {
            Some(last) if last.goes_on_in(&turn) => {
                last.texts.extend(turn.texts);
                last.files.extend(turn.files);
                last.call_ids.extend(turn.call_ids);
                last.items.end = turn.items.end;
            }
            _ => turns.push(turn),
        }
    }
    turns
}

/// That of the user's last turn.
pub fn prompt_position(turns: &[WireTurn<'_>]) -> Option<usize> {
    turns.iter().rposition(|turn| turn.role == Role::User)
}

fn system_apart(system: Spot<'_>) -> WireTurn<'_> {
    let mut turn = WireTurn::new("system");
    for part in system.at("parts").given().unwrap_or(system).items() {
        turn.add_text(&part);
    }
    turn
}

pub fn messages_of(dialect: &dyn Dialect, body: &Spot<'_>) -> Vec<Message> {
    let items = body.at(dialect.places().conversation).items();
    let mut messages = Vec::new();
    for turn in turns_of(dialect, body) {
        let mut message = Message::new(turn.role, turn.text());
        for (file, number) in turn.files.iter().zip(1..) {
            message.attachments.extend(file.attachment(number));
        }
        if turn.purpose == TurnPurpose::ToolCall {
            message.tool_turn = Some(ToolTurn {
                turn: dialect.tool_turn(items.get(turn.items).unwrap_or_default()),
                call_ids: turn.call_ids,
            });
        }
        messages.push(message);
    }
    messages
}
