//! The `occlux` program: the viewer and the commands.

// A page runs only the viewer and the soak.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

#[cfg(target_family = "wasm")]
mod browser;
mod cli;
mod commands;
#[cfg(feature = "viewer")]
mod viewer;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use cli::args::ViewArgs;
use cli::failure::Failure;
use cli::output;
use commands::{bake, check, compare, info, preview, render, report, soak, tour};

/// GPU occlusion culling for wgpu. With no command, opens the viewer: Space toggles occlusion, Esc quits.
#[derive(Parser)]
#[command(name = "occlux", version, args_conflicts_with_subcommands = true)]
struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: ViewArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Say what a scene holds. Needs no GPU
    Info(info::InfoArgs),
    /// Render each pose of a path without a window
    Render(render::RenderArgs),
    /// Say what culling saves on a scene: time each mode along a tour, and check its picture
    Compare(compare::CompareArgs),
    /// Save the tour that compare takes through a scene as a camera path. Needs no GPU
    Tour(tour::TourArgs),
    /// Find wrong occluders, rooms and portals. Needs no GPU
    Check(check::CheckArgs),
    /// Bake what each cell of a grid can see. Needs no GPU
    Bake(bake::BakeArgs),
    /// Check every exact mode against off, on random scenes, cameras, sizes and edits
    Soak(soak::SoakArgs),
    /// Run a short soak and benchmark, and write one file to attach to a bug report
    Report(report::ReportArgs),
}

#[cfg(target_family = "wasm")]
fn main() {
    browser::report_panics();
}

#[cfg(not(target_family = "wasm"))]
fn main() -> ExitCode {
    // rfd tells only its log that the system has no dialogs.
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("occlux=warn,rfd=error"))
        .init();
    let args = Args::parse();
    cli::interrupt::exit_cleanly();
    let outcome = match args.command {
        None => view(&args.view),
        Some(Command::Info(args)) => info::run(&args),
        Some(Command::Render(args)) => render::run(&args),
        Some(Command::Compare(args)) => compare::run(args),
        Some(Command::Tour(args)) => tour::run(&args),
        Some(Command::Check(args)) => check::run(&args),
        Some(Command::Bake(args)) => bake::run(&args),
        Some(Command::Soak(args)) => pollster::block_on(soak::run(&args)),
        Some(Command::Report(args)) => report::run(&args),
    };
    outcome.unwrap_or_else(|failure| output::report(&failure).into())
}

#[cfg(all(feature = "viewer", not(target_family = "wasm")))]
fn view(args: &ViewArgs) -> Result<ExitCode, Failure> {
    match winit::event_loop::EventLoop::new() {
        Ok(events) => viewer::desktop::run(events, args).map(|()| ExitCode::SUCCESS),
        // winit starts its message with a location in its own source.
        Err(error) => preview::run(args, error.to_string().rsplit(": ").next().unwrap_or_default()),
    }
}

#[cfg(not(feature = "viewer"))]
fn view(args: &ViewArgs) -> Result<ExitCode, Failure> {
    preview::run(args, "this build has no viewer")
}
