fn main() -> std::process::ExitCode {
    scribe::cli::main()
}
