//! The `occlux` program: the viewer and the commands.

mod args;
mod commands;
mod failure;
mod output;
mod setup;
mod source;
#[cfg(feature = "viewer")]
mod viewer;

use std::process::ExitCode;

use clap::Parser;

use args::{Args, Command};
use failure::Failure;

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("occlux=warn")).init();
    let args = Args::parse();
    output::exit_cleanly_on_interrupt();
    let outcome = match args.command {
        None => commands::view::run(&args.view),
        Some(Command::Info(args)) => commands::info::run(&args),
        Some(Command::Render(args)) => commands::render::run(&args),
        Some(Command::Compare(args)) => commands::compare::run(&args),
        Some(Command::Check(args)) => commands::check::run(&args),
        Some(Command::Bake(args)) => commands::bake::run(&args),
        Some(Command::Soak(args)) => commands::soak::run(&args),
    };
    outcome.unwrap_or_else(|failure| Failure::report(&failure).into())
}
