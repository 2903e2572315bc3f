//! Notices when a task's files change outside the workbench, at no cost while they do not.
//!
//! The files' stamps alone decide. A notice from the system, or a nudge, only says when to look.

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use tokio::sync::Notify;
use tokio::time::Instant;

/// A save takes several steps, and the file is empty or absent between them.
const SETTLE: Duration = Duration::from_millis(100);

type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
pub struct FileWatch {
    paths: Vec<PathBuf>,
    stamps: Vec<Stamp>,
    watcher: Option<RecommendedWatcher>,
    activity: Arc<Notify>,
    settles_at: Option<Instant>,
    is_nudged: bool,
}

impl FileWatch {
    pub fn follow(&mut self, paths: Vec<PathBuf>) {
        if paths == self.paths {
            return;
        }
        let activity = Arc::clone(&self.activity);
        let writes_only = Config::default().with_event_kinds(EventKindMask::CORE);
        self.watcher = RecommendedWatcher::new(move |_| activity.notify_one(), writes_only).ok();
        self.paths = paths;
        self.watch_folders();
        self.stamps = self.read_stamps();
    }

    /// Folders are watched, since editors replace a file when they save it. A link's file is in another folder.
    fn watch_folders(&mut self) {
        let Some(watcher) = &mut self.watcher else {
            return;
        };
        let names = self
            .paths
            .iter()
            .flat_map(|path| [std::path::absolute(path), path.canonicalize()])
            .flatten();
        let folders: HashSet<PathBuf> = names
            .filter_map(|name| {
                if name.is_dir() {
                    Some(name)
                } else {
                    name.parent().map(Path::to_owned)
                }
            })
            .collect();
        for folder in folders {
            // A folder that cannot be watched is still looked at after a nudge.
            let _ = watcher.watch(&folder, RecursiveMode::NonRecursive);
        }
    }

    /// Resolves once a file has changed. It may be cancelled and awaited again.
    pub async fn changed(&mut self) {
        loop {
            self.stirred().await;
            self.is_nudged = false;
            if self.has_changed() {
                return;
            }
        }
    }

    /// Has the files looked at. Network drives, and Windows drives under WSL, send no notice.
    pub fn nudge(&mut self) {
        self.is_nudged = true;
    }

    /// Resolves after a nudge, or a moment after something was written near the files.
    async fn stirred(&mut self) {
        if self.settles_at.is_none() {
            tokio::select! {
                biased;
                () = self.activity.notified() => {}
                () = std::future::ready(()), if self.is_nudged => return,
            }
        }
        let settles_at = *self.settles_at.get_or_insert(Instant::now() + SETTLE);
        tokio::time::sleep_until(settles_at).await;
        self.settles_at = None;
    }

    /// Whether any file differs from when this was last asked.
    fn has_changed(&mut self) -> bool {
        let stamps = self.read_stamps();
        if stamps == self.stamps {
            return false;
        }
        self.stamps = stamps;
        // A watch ends with its folder, which a checkout may have replaced.
        self.watch_folders();
        true
    }

    fn read_stamps(&self) -> Vec<Stamp> {
        self.paths.iter().map(|path| stamp(path)).collect()
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = std::fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn following(path: &Path) -> FileWatch {
        let mut watch = FileWatch::default();
        watch.follow(vec![path.to_owned()]);
        watch
    }

    async fn notices(watch: &mut FileWatch) {
        tokio::time::timeout(Duration::from_secs(20), watch.changed())
            .await
            .unwrap();
    }

    #[tokio::test]
    async fn a_file_is_followed_through_being_made_and_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("schema.json");
        let mut watch = following(&path);
        for text in ["1", "22", "333"] {
            crate::files::write_atomically(&path, text).unwrap();
            notices(&mut watch).await;
            assert!(!watch.has_changed());
        }
    }

    #[cfg(unix)]
    #[tokio::test]
    async fn a_link_is_followed_to_its_file() {
        let (here, there) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (link, file) = (here.path().join("link"), there.path().join("file"));
        std::fs::write(&file, "1").unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        let mut watch = following(&link);
        std::fs::write(&file, "22").unwrap();
        notices(&mut watch).await;
    }

    #[tokio::test]
    async fn a_nudge_stands_in_for_a_notice() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("not yet/schema.json");
        let mut watch = following(&path);
        crate::files::write_atomically(&path, "1").unwrap();
        watch.nudge();
        notices(&mut watch).await;
        assert!(!watch.has_changed());
    }

    #[test]
    fn a_change_is_found_where_nothing_can_be_watched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("not yet/schema.json");
        let mut watch = following(&path);
        assert!(!watch.has_changed());
        crate::files::write_atomically(&path, "1").unwrap();
        assert!(watch.has_changed());
    }
}
