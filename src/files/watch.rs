//! Notices when a task's files change outside the workbench, at no cost while they do not.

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
            // A folder that cannot be watched is still looked at with each key.
            let _ = watcher.watch(&folder, RecursiveMode::NonRecursive);
        }
    }

    /// Resolves a moment after something was written near the files. It may be cancelled and awaited again.
    pub async fn stirred(&mut self) {
        if self.settles_at.is_none() {
            self.activity.notified().await;
        }
        tokio::time::sleep_until(
            *self
                .settles_at
                .get_or_insert_with(|| Instant::now() + SETTLE),
        )
        .await;
        self.settles_at = None;
    }

    /// Whether any file differs from when this was last asked. A save under way does not count yet.
    pub fn has_changed(&mut self) -> bool {
        if self.settles_at.is_some() {
            return false;
        }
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
    std::fs::metadata(path)
        .and_then(|metadata| Ok((metadata.modified()?, metadata.len())))
        .ok()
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
        let wait = async {
            watch.stirred().await;
            while !watch.has_changed() {
                watch.stirred().await;
            }
        };
        tokio::time::timeout(Duration::from_secs(20), wait)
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
