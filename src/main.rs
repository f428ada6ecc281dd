fn main() -> std::process::ExitCode {
    worldwalk::cli::run()
}
