//! The files that go with the input on screen.

use super::{Foresight, Workspace};
use crate::task::Attachment;

impl Workspace {
    pub fn attachments(&self) -> &[Attachment] {
        &self.attachments
    }

    /// The same file takes its own place, which gives a stored run's attachment its bytes back.
    pub fn attach(&mut self, new: Attachment) {
        self.foresight = Foresight::default();
        let same = self
            .attachments
            .iter_mut()
            .find(|old| old.sha256 == new.sha256);
        match same {
            Some(old) => *old = new,
            None => self.attachments.push(new),
        }
    }

    pub fn detach(&mut self, attachment: &Attachment) {
        if let Some(index) = self.attachments.iter().position(|one| one == attachment) {
            self.attachments.remove(index);
        }
    }

    pub fn revert_attachments(&mut self) {
        self.attachments = self.case.attachments.clone();
    }

    pub fn has_attachments(&self, others: &[Attachment]) -> bool {
        let own = self.attachments.iter().map(|one| &one.sha256);
        own.eq(others.iter().map(|one| &one.sha256))
    }

    pub(super) fn are_attachments_edited(&self) -> bool {
        !self.has_attachments(&self.case.attachments)
    }
}
