//! attachments_sent
