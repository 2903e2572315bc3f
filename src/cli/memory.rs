//! All tuning of the allocator that `main.rs` installs. Each piece serves a target in
//! `docs/performance.md`, and no command depends on it.

/// The allocator asks for huge pages, which speed up one large reply. Over many small replies they
/// only add memory.
pub fn expect_many_small_replies() {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}

/// For when the process is about to end: freeing a large value takes as long as reading it did.
pub fn leave_to_exit<T>(value: T) {
    std::mem::forget(value);
}
