//! Storeys and rooms that are found from the triangles.

use crate::start::boxes;
use crate::support::*;
use serde_json::json;

/// Walls of 0.2 and a roof around a floor of this size, whose corner is at the origin.
fn shell([wide, high, deep]: [f64; 3]) -> Vec<[f64; 6]> {
    vec![
        [-0.2, -0.2, -0.2, wide + 0.2, 0.0, deep + 0.2],
        [-0.2, high, -0.2, wide + 0.2, high + 0.2, deep + 0.2],
        [-0.2, 0.0, -0.2, 0.0, high, deep + 0.2],
        [wide, 0.0, -0.2, wide + 0.2, high, deep + 0.2],
        [0.0, 0.0, -0.2, wide, high, 0.0],
        [0.0, 0.0, deep, wide, high, deep + 0.2],
    ]
}

#[test]
fn a_split_level_is_a_storey_but_rows_of_shelves_are_not() {
    let storeys = |more: &[[f64; 6]]| {
        let folder = Folder::with("m.obj", boxes(&[&shell([12.0, 4.0, 8.0]), more].concat()));
        let report = folder.check("m.obj --units m --up y");
        (report["storeys"].clone(), report["storey_names"].clone())
    };
    let half = [6.0, 1.1, 0.0, 12.0, 1.3, 8.0];
    assert_eq!(storeys(&[half]), (json!([0.0, 1.3]), json!([null, null])));
    let shelves = [1.0, 2.6, 4.2, 5.8, 7.4, 9.0, 10.6].map(|x| [x, 0.0, 0.5, x + 0.7, 1.3, 7.5]);
    assert_eq!(storeys(&shelves).0, json!([0.0]));
}
