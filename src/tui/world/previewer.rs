//! Makes the previews of images in the background.

use super::{Courier, picture};
use crate::task::Attachment;
use crate::tui::message::AppMessage;
use crate::tui::parts::{ImagePreview, MOST_PREVIEWS};
use crate::wording::tr;
use std::collections::VecDeque;
use std::sync::Arc;
use tokio::sync::Mutex;
use tokio::task::{JoinHandle, spawn_blocking};

pub struct Previewer {
    courier: Courier,
    has_colour: bool,
    /// One image is decoded at a time, since each may be large.
    turn: Arc<Mutex<()>>,
    /// Oldest first.
    latest: VecDeque<JoinHandle<()>>,
}

impl Previewer {
    pub(super) fn new(courier: Courier, has_colour: bool) -> Self {
        Self {
            courier,
            has_colour,
            turn: Arc::default(),
            latest: VecDeque::new(),
        }
    }

    pub fn start(&mut self, image: Attachment) {
        let courier = self.courier.clone();
        let hash = image.sha256.clone();
        if !self.has_colour {
            let missing = ImagePreview::Missing(tr!("NO_COLOR is set"));
            return courier.send(AppMessage::PreviewMade(hash, missing));
        }
        let turn = Arc::clone(&self.turn);
        self.latest.push_back(tokio::spawn(async move {
            let turn = turn.lock_owned().await;
            let decode = move || {
                courier.send(AppMessage::PreviewMade(hash, picture::preview(&image)));
                drop(turn);
            };
            spawn_blocking(decode);
        }));
        // An app may send images faster than they can be decoded.
        if self.latest.len() > MOST_PREVIEWS
            && let Some(outdated) = self.latest.pop_front()
        {
            outdated.abort();
        }
    }
}
