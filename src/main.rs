#[global_allocator]
static ALLOCATOR: worldwalk::files::memory::Allocator = worldwalk::files::memory::Allocator;

fn main() -> std::process::ExitCode {
    worldwalk::cli::run()
}
