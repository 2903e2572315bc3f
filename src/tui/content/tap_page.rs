//! How to reach the tap, and what has gone wrong in it.

use crate::text::width;
use crate::tui::parts::Feed;
use crate::wording::tr;

pub fn describe(feed: &Feed, columns: u16) -> String {
    let mut text = tr!("── Set these where your app runs, and start it\n\n");
    for line in feed.exports().lines() {
        if width(line) < usize::from(columns) {
            text += line;
        } else {
            // The address stays in one piece, and a shell still takes the two rows as one.
            text += &line.replacen('=', "=\\\n", 1);
        }
        text.push('\n');
    }
    text += &tr!(
        "\nIts calls pass through unchanged, and show here as it makes them.\n\
             y copies these lines. V brings this page back.\n"
    );
    if feed.warning_count() > 0 {
        text += &tr!("\n── The latest warnings\n");
    }
    for warning in feed.warnings() {
        text += &format!("⚠ {warning}\n");
    }
    text
}
