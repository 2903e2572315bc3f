fn main() -> std::process::ExitCode {
    reask::cli_main()
}
