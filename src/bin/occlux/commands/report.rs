//! `occlux report`: one file that says how Occlux does on this machine, to attach to a bug report.

use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use occlux::headless::Gpu;
use occlux::import::escaped;
use serde_json::{Value, json};

use crate::cli::failure::{FOUND_FAULTS, Failure};
use crate::cli::names::unused_name;
use crate::cli::output;

#[derive(clap::Args)]
pub struct ReportArgs {
    /// The file to write [default: occlux-report.json, numbered if there is one]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// How many frames each of the two soaks compares
    #[arg(long, default_value = "500")]
    frames: u64,
    /// The built-in scenes to time
    #[arg(long, value_name = "SCENE,...", value_delimiter = ',', default_value = "offices,field",
          value_parser = clap::builder::PossibleValuesParser::new(occlux::scenes::NAMES))]
    scenes: Vec<String>,
    /// Their picture size [default: 1280x720, or 320x180 on a software adapter]
    #[arg(long, value_name = "WxH", value_parser = crate::cli::args::size)]
    size: Option<[u32; 2]>,
}

pub fn run(args: &ReportArgs) -> Result<ExitCode, Failure> {
    let path = args.out.clone().unwrap_or_else(|| unused_name("occlux-report", "json"));
    let mut report = json!({
        "occlux": env!("CARGO_PKG_VERSION"),
        "system": format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        "optimised": !cfg!(debug_assertions),
        "adapter": null,
        "runs": [],
    });
    // After each step, so that a driver that takes the machine down leaves what came before.
    let save = |report: &Value| output::write(&path, format!("{report:#}\n").as_bytes());
    save(&report)?;
    let gpu = Gpu::new();
    report["adapter"] = gpu.as_ref().map_or_else(|error| json!({ "error": error.to_string() }), describe);
    save(&report)?;

    let [width, height] = args.size.unwrap_or(if gpu?.is_software() { [320, 180] } else { [1280, 720] });
    let soaks = ["", " --baseline"].map(|device| format!("soak --frames {}{device}", args.frames));
    let time = |scene| {
        format!("compare {scene} --cull frustum,hybrid --passes --shading flat --size {width}x{height}")
    };
    // Each pass's time at two sizes parts what a second phase costs for each sample from what it costs whatever the size.
    let fit = |scene: &String| {
        let [width, height] = [width, height].map(|side| side.div_ceil(2));
        format!(
            "compare {scene} --cull hybrid --always-cull --no-check --passes --shading flat --size {width}x{height}"
        )
    };
    let mut runs = Vec::new();
    for command in soaks.into_iter().chain(args.scenes.iter().map(time)).chain(args.scenes.first().map(fit)) {
        output::note(format_args!("Running occlux {command}"));
        runs.push(outcome(&command)?);
        report["runs"] = json!(runs);
        save(&report)?;
    }
    let failed = runs.iter().filter(|run| run["passed"] != true).count();
    output::print(format_args!(
        "Wrote {}: {failed} of {} runs failed",
        escaped(&path.to_string_lossy()),
        runs.len()
    ))?;
    Ok(if failed > 0 { FOUND_FAULTS.into() } else { ExitCode::SUCCESS })
}

fn describe(Gpu { adapter, .. }: &Gpu) -> Value {
    let (info, limits) = (adapter.get_info(), format!("{:#?}", adapter.limits()));
    let limit = |line: &str| {
        let (name, value) = line.trim().trim_end_matches(',').split_once(": ")?;
        Some((name.to_owned(), json!(value.parse::<u64>().ok()?)))
    };
    json!({
        "name": info.name,
        "vendor": info.vendor,
        "device": info.device,
        "kind": format!("{:?}", info.device_type),
        "backend": format!("{:?}", info.backend),
        "driver": format!("{} {}", info.driver, info.driver_info).trim(),
        "features": adapter.features().iter_names().map(|(name, _)| name).collect::<Vec<_>>(),
        "limits": limits.lines().filter_map(limit).collect::<serde_json::Map<_, _>>(),
    })
}

/// Runs a command in a process of its own, so that a driver's crash is a result too.
fn outcome(command: &str) -> Result<Value, Failure> {
    let run =
        |program| Command::new(program).args(command.split(' ')).arg("--json").stdin(Stdio::null()).output();
    let ran =
        std::env::current_exe().and_then(run).map_err(|error| Failure::in_file("occlux itself", error))?;
    let messages = String::from_utf8_lossy(&ran.stderr);
    Ok(json!({
        "command": command,
        "passed": ran.status.success(),
        "status": ran.status.to_string(),
        "results": serde_json::from_slice::<Value>(&ran.stdout).ok(),
        "messages": messages.lines().filter(|line| !line.ends_with('%')).collect::<Vec<_>>(),
    }))
}
