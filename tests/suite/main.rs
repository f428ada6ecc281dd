//! One test binary, since linking several would take longer than running them.

mod access;
mod baking;
mod body;
mod browser;
mod buildings;
mod circles;
mod clouds;
mod commands;
mod convert;
mod copies;
mod culling;
mod cuts;
mod daylight;
mod detail;
mod docs;
mod editors;
mod elements;
mod exposure;
#[cfg(feature = "fbx")]
mod fbx;
mod films;
mod fit;
mod gltf;
mod hiding;
mod homes;
#[cfg(feature = "ifc")]
mod ifc;
mod lamps;
mod language;
#[cfg(feature = "las")]
mod las;
mod light;
mod lints;
mod measurements;
mod models;
mod motion;
mod outputs;
mod pictures;
mod places;
mod plans;
mod precision;
mod quirks;
mod random_walks;
mod reach;
mod reading;
mod rooms;
mod saved;
mod scans;
mod sections;
mod shapes;
mod sheets;
mod signs;
mod spellings;
mod start;
mod sun;
mod support;
mod tables;
mod tours;
mod traced;
mod transport;
mod values;
mod views;
mod web_walks;
mod white;
#[cfg(target_os = "linux")]
mod window;
