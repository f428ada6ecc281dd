//! The sizes past which input is refused. `docs/commands.md` lists them for users.

/// Triangles, lines and points together. A placed copy stores none.
pub const PRIMITIVES: u64 = 50_000_000;
pub const PLACEMENTS: u64 = 1_000_000;
pub const NESTING: u32 = 32;
pub const LIGHTS: u64 = 1024;
pub const STAIR_STEPS: u32 = 1000;
/// The budget of statements that `REPEAT` and objects with parameters may run.
pub const STATEMENTS: u64 = 10_000_000;
/// Zones and views together.
pub const MARKS: u64 = 100_000;
/// The `ROOM`s of one file, and its `DOOR`s and `WINDOW`s together.
pub const ROOMS: u64 = 2000;
pub const ROOM_OPENINGS: u64 = 8000;
pub const TERRAIN_SIDE: u32 = 4097;
pub const CUTS_IN_A_SHAPE: usize = 2000;
/// The most triangles in one shape and its cuts, unless all are boxes.
pub const CUT_TRIANGLES: u64 = 2_500_000;
/// Rectangles in the surface of one box after its cuts.
pub const BOX_FACES: u64 = 100_000;
/// In the shape of one `DEMOLISH`.
pub const DEMOLISHING_TRIANGLES: u64 = 5000;
pub const POLYGON_CORNERS: usize = 20_000;
pub const COORDINATE: f64 = 1e9;
pub const EYE_HEIGHTS: std::ops::RangeInclusive<f64> = 0.001..=100_000.0;

pub const TEXT_LINE_BYTES: usize = 64 << 10;
pub const MODEL_LINE_BYTES: usize = 1 << 20;
pub const FILE_BYTES: u64 = 4 << 30;
pub const IMAGE_FILE_BYTES: u64 = 2 << 30;
pub const IFC_BYTES: u64 = 1 << 30;
/// For a BCF file, and also for the XML in it once that is unpacked.
pub const NOTES_BYTES: u64 = 512 << 20;
pub const SETTINGS_BYTES: u64 = 1 << 20;

pub const IMAGE_SIDE: u32 = 16_384;
pub const TEXTURE_BYTES: u64 = 4 << 30;

pub const SCRIPT_SECONDS: f64 = 86_400.0;
pub const DAYLIGHT_POINTS: u64 = 250_000;
/// With every copy counted, since each has light of its own.
pub const BAKED_TRIANGLES: u64 = 2_000_000;
pub const STOPS: i64 = 200;
pub const FPS: f64 = 1000.0;
pub const FRAMES_WRITTEN: u64 = 100_000;

pub const ERRORS_REPORTED: usize = 20;
pub const WARNINGS_OF_A_KIND: usize = 20;
/// In metres.
pub const BODY_WIDTHS: std::ops::RangeInclusive<f64> = 0.1..=3.0;
pub const TURNING_CIRCLES: std::ops::RangeInclusive<f64> = 0.0..=100.0;

/// In one `TEXT`.
pub const LETTERS: u64 = 1000;
