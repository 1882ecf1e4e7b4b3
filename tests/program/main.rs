//! The `occlux` command, as scripts see it.

mod answer;
mod commands;
mod exact;
mod exporters;
mod files;
mod memory;
mod motion;
mod real_scenes;
mod report;
mod stage;
mod stale_bakes;
mod twins;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Outcome {
    #[track_caller]
    fn json(&self, status: i32) -> Value {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn assert_ok(&self) {
        assert_eq!(self.status, 0, "{}", self.stderr);
    }

    #[track_caller]
    fn assert_refused(&self, words: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        assert!(words.iter().all(|word| self.stderr.contains(word)), "{}", self.stderr);
    }
}

/// The program in a folder, with no display.
fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_occlux"));
    command
        .current_dir(folder)
        .args(arguments.split(' '))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY");
    // With backtraces on, wgpu's debug builds take one at every lock.
    command.env("RUST_LIB_BACKTRACE", "0");
    command
}

fn finish(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code().unwrap(), stdout, stderr }
}

fn occlux(folder: &Path, arguments: &str) -> Outcome {
    finish(&mut command(folder, arguments))
}
