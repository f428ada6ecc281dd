//! Gives every stop a name that a visitor can find on the plan.

use crate::building::raycaster::Raycaster;
use crate::tour::{Purpose, Stop, Tour};
use std::collections::BTreeMap;

pub struct Caption {
    pub name: String,
    /// The room that a named view is in, or else nothing.
    pub room: String,
    /// Whether it is in the list of rooms.
    pub is_listed: bool,
}

/// `storeys` has the name of each stop's storey. A stop in no room is outside, or is named after that.
pub fn of(tour: &Tour, storeys: &[Option<&str>]) -> Vec<Caption> {
    let (rays, mut uses) = (Raycaster::new(&tour.scene), BTreeMap::new());
    let caption = |(stop, storey): (&Stop, &Option<&str>)| {
        let is_outside =
            || rays.is_under_sky(stop.pose.eye) && rays.is_indoors(stop.pose.eye) != Some(true);
        let place = || storey.filter(|_| !is_outside()).unwrap_or("Outside").into();
        let name: String = stop.name.clone().or(stop.room.clone()).unwrap_or_else(place);
        let room = stop.room.clone().filter(|room| *room != name).unwrap_or_default();
        let is_listed =
            stop.purpose == Purpose::Sight || stop.purpose == Purpose::Gap && stop.room.is_none();
        let count: &mut u32 = uses.entry(name.clone()).or_default();
        *count += u32::from(is_listed);
        let name = if is_listed && *count > 1 { format!("{name} ({count})") } else { name };
        Caption { name, room, is_listed }
    };
    tour.stops.iter().zip(storeys).map(caption).collect()
}
