//! The `crowdveil` program.

#[global_allocator]
static ALLOCATOR: crowdveil::cli::Allocator = crowdveil::cli::Allocator;

fn main() -> std::process::ExitCode {
    crowdveil::cli::main()
}
