// A large reply is millions of small allocations, which the system's allocator makes slowly.
// It is set here so that users of the library keep their own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    reask::cli_main()
}
