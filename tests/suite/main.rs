//! One test binary, since linking several would take longer than running them.

mod body;
mod commands;
mod convert;
mod culling;
mod docs;
mod gltf;
mod language;
mod lints;
mod models;
mod motion;
mod outputs;
mod pictures;
mod random_walks;
mod reading;
mod spellings;
mod start;
mod support;
#[cfg(target_os = "linux")]
mod window;
