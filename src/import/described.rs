//! What a building model's file says about its elements.

use crate::world::Properties;
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Described {
    /// By id. A faulty file gives one id to several elements, which are then in the file's order.
    pub elements: FxHashMap<String, Vec<Arc<Properties>>>,
    /// The ids of the elements that could have a shape, unlike openings and storeys.
    pub physical: Vec<String>,
    /// How many of the records that were needed are missing or damaged.
    pub losses: u64,
}
