//! Holds what changes as a walk goes on: the time, what is hidden, how far doors are open, and where lifts are.

use crate::world::{Light, PartKind};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// All of the node's mesh.
    Whole,
    /// A typed polygon, by its line and its part. The part tells the passes of a `REPEAT` apart.
    Polygon(u32, u32),
    /// All the typed polygons of the node's mesh.
    Written,
    /// A closed shape, with the faces that cuts have left on it.
    Shape(u32),
    /// The faces that a cut made, on every shape that it reached.
    Cut(u32),
    Group(u32),
    /// Everything that is joined, in a model that has no groups.
    Piece(u32),
}

impl Scope {
    /// The group that a part belongs to, or else its whole mesh.
    pub fn of_group(kind: PartKind) -> Self {
        if let PartKind::Group(group) = kind { Self::Group(group) } else { Self::Whole }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Selection {
    pub node: u32,
    pub scope: Scope,
}

pub type Selections = BTreeSet<Selection>;

impl Selection {
    pub fn whole(node: u32) -> Self {
        Self { node, scope: Scope::Whole }
    }

    /// Whether the set has this, alone or with the rest of its node.
    pub fn is_in(self, set: &Selections) -> bool {
        set.contains(&Self::whole(self.node)) || set.contains(&self)
    }
}

/// Whether the set has any part of this node.
#[inline]
pub fn has_node(set: &Selections, node: u32) -> bool {
    !set.is_empty() && set.range(Selection::whole(node)..).next().is_some_and(|it| it.node == node)
}

/// What one key press, click or pattern hid.
#[derive(Clone, Debug, PartialEq)]
pub struct Hiding {
    pub(super) selections: Vec<Selection>,
    pub by_hand: bool,
}

/// The state of a door that is not shut.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ajar {
    /// `open` and `goal` are 1 for a door that is open, and -1 for one that has swung the other way.
    pub open: f64,
    pub goal: f64,
}

/// The state of a lift. Heights are rises from where it rests.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ride {
    pub rise: f64,
    pub goal: f64,
    pub goes_down: bool,
    /// How long someone has stood still in it, in seconds.
    pub waited: f64,
    /// Whether it has set off with whoever is in it.
    pub has_carried: bool,
}

/// All that changes as a walk goes on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub seconds: f64,
    /// The selections of all the `hidings` together.
    pub hidden: Selections,
    pub hidings: Vec<Hiding>,
    /// Counts the changes to `hidden`, so that what was worked out from it can tell that it is stale.
    pub hidden_version: u64,
    pub passes_doors: bool,
    /// Whether the frame and the open leaf of a door are in the body's way.
    pub counts_frames: bool,
    /// The doors that are not shut, by the node of their leaf.
    pub ajar: BTreeMap<u32, Ajar>,
    /// The lifts that have been used, by their nodes.
    pub rides: BTreeMap<u32, Ride>,
    /// Lamps that stand in the world besides its own.
    pub lamps: Arc<[Light]>,
}

impl State {
    /// Puts all that moves where it is at time 0.
    pub fn rewind(&mut self) {
        (self.seconds, self.ajar, self.rides) = Default::default();
    }
}
