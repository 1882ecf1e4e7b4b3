//! An X server of the test's own, with the viewer on it.

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(120);
const POLL_EVERY: Duration = Duration::from_millis(60);
pub const SCREEN: [usize; 2] = [900, 600];

/// A process that does not outlive the test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Desktop {
    viewer: Option<Process>,
    _server: Process,
    display: String,
    window: String,
    folder: tempfile::TempDir,
    /// Variables for the viewer alone.
    pub environment: Vec<(&'static str, String)>,
}

impl Desktop {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let screen = format!("{}x{}x24", SCREEN[0], SCREEN[1]);
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-noreset",
            "-nocursor",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            &screen,
        ]);
        server.arg("-fbdir").arg(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut server, mut number) = (Process(server.spawn().expect("Xvfb is installed")), String::new());
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");
        let display = format!(":{}", number.trim());
        Self {
            viewer: None,
            _server: server,
            display,
            window: String::new(),
            folder,
            environment: Vec::new(),
        }
    }

    /// Where the viewer runs.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn launch(&mut self, arguments: &str) {
        let mut viewer = Command::new(env!("CARGO_BIN_EXE_occlux"));
        viewer.args(arguments.split(' ')).current_dir(self.folder()).env("DISPLAY", &self.display);
        viewer.env("WINIT_X11_SCALE_FACTOR", "1").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        // With no portal, dialogs come from `zenity`, and a test may put its own in the folder.
        let path = format!("{}:{}", self.folder().display(), std::env::var("PATH").unwrap());
        viewer.env("PATH", path).env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        viewer.envs(self.environment.iter().cloned());
        self.viewer = Some(Process(viewer.spawn().unwrap()));
    }

    /// Launches the viewer, and gives it the keyboard once it has drawn a frame.
    pub fn open(&mut self, arguments: &str) {
        self.launch(arguments);
        self.focus("drawn.*Occlux");
    }

    /// Waits for a window whose title matches, and gives it the keyboard.
    pub fn focus(&mut self, title: &str) {
        self.wait_for("a window", |desktop| {
            desktop.window = desktop.xdotool(&format!("search --onlyvisible --name {title}"));
            !desktop.window.is_empty()
        });
        self.xdotool("windowfocus --sync WINDOW");
    }

    /// Runs xdotool, with the viewer's window for the word `WINDOW`, and returns what it prints.
    pub fn xdotool(&self, arguments: &str) -> String {
        let mut xdotool = Command::new("xdotool");
        xdotool.args(arguments.replace("WINDOW", &self.window).split(' ')).env("DISPLAY", &self.display);
        String::from_utf8_lossy(&xdotool.output().expect("xdotool is installed").stdout).trim().to_owned()
    }

    pub fn wait_for(&mut self, what: &str, mut is_met: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_met(self) {
            assert!(self.viewer.is_some() && self.status().is_none(), "the viewer ended before {what}");
            assert!(start.elapsed() < PATIENCE, "gave up on {what}; the title is {:?}", self.title());
            std::thread::sleep(POLL_EVERY);
        }
    }

    pub fn wait_for_title(&mut self, title: &str) {
        self.wait_for(title, |desktop| desktop.title() == format!("{title} - Occlux"));
    }

    /// Presses a key, and waits for the title that should follow.
    pub fn press(&mut self, key: &str, title: &str) {
        self.xdotool(&format!("key {key}"));
        self.wait_for_title(title);
    }

    pub fn wait_for_exit(&mut self) -> Option<i32> {
        let start = Instant::now();
        while self.status().is_none() {
            assert!(start.elapsed() < PATIENCE, "the viewer is still running");
            std::thread::sleep(POLL_EVERY);
        }
        self.status()?.code()
    }

    /// How many pixels of the screen, in these columns, have a colour.
    pub fn count(&self, columns: Range<usize>, color: [u8; 3]) -> usize {
        // Xvfb keeps its screen as an XWD file: a header of big-endian words, a palette, then BGRX rows.
        let file = std::fs::read(self.folder().join("Xvfb_screen0")).unwrap();
        let word = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]) as usize;
        let rows = file[word(0) + word(19) * 12..].chunks_exact(word(12));
        let is_close =
            |&&[b, g, r, _]: &&[u8; 4]| [r, g, b].iter().zip(color).all(|(a, b)| a.abs_diff(b) <= 2);
        rows.map(|row| row.as_chunks().0[columns.clone()].iter().filter(is_close).count()).sum()
    }

    pub fn title(&self) -> String {
        self.xdotool("getwindowname WINDOW")
    }

    fn status(&mut self) -> Option<std::process::ExitStatus> {
        self.viewer.as_mut()?.0.try_wait().unwrap()
    }
}
