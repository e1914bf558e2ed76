//! The `crowdveil` program.

fn main() -> std::process::ExitCode {
    crowdveil::cli::main()
}
