//! Runs the scripts in `tests/browser`, which visit a page and report on it.

use crate::support::*;
use serde_json::Value;
use std::process::Command;

/// A name that breaks a page if it is taken for HTML.
pub const AWKWARD: &str = "<b>R&D</script><script>alert(1)</script><!--";

/// Visits `tour.html`, which must ask for nothing and raise no error.
#[track_caller]
pub fn visit(folder: &Folder, script: &str, device: &str, steps: &[&str]) -> Value {
    let mut command = Command::new(if script == "firefox" { "xvfb-run" } else { "node" });
    if script == "firefox" {
        command.args(["--auto-servernum", "node"]);
    }
    command
        .arg(project(&format!("tests/browser/{script}.js")))
        .arg(folder.path("tour.html"))
        .arg(device)
        .args(steps);
    let output = command.current_dir(folder.path("")).output().expect("Node.js is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&seen["requests"], &seen["errors"]], [&Value::Array(vec![]); 2], "on {device}");
    seen
}
