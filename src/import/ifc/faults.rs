//! Why a shape or a placement cannot be built, found by a depth-first search of its references.

use super::lower;
use super::records::Records;
use ifc_lite_core::IfcType;
use rustc_hash::FxHashMap;
use std::fmt;

/// Shapes of the schema that are not drawn. They describe crane rails, roads and railways.
const UNDRAWN: [IfcType; 5] = [
    IfcType::IfcCraneRailAShapeProfileDef,
    IfcType::IfcCraneRailFShapeProfileDef,
    IfcType::IfcOffsetCurve3D,
    IfcType::IfcOpenCrossProfileDef,
    IfcType::IfcSectionedSurface,
];

/// Each number in a fault is that of a record.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Missing(u32),
    Unreadable(u32),
    SpareValues(u32),
    Ambiguous(u32),
    Loop(u32),
    Undrawn(IfcType),
    Empty(u32),
    NoSurface,
    Incomplete,
    RoughCut,
    CutsNothing,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Missing(id) => write!(out, "it needs #{id}, which the file lacks"),
            Self::Unreadable(id) => write!(out, "the record #{id} cannot be read"),
            Self::SpareValues(id) => {
                write!(out, "#{id} has too many values, perhaps from a decimal comma")
            }
            Self::Ambiguous(id) => write!(out, "it needs #{id}, and two records have that number"),
            Self::Loop(id) => write!(out, "it needs #{id}, which refers back to itself"),
            Self::Undrawn(class) => write!(out, "worldwalk cannot draw an {}", class.name()),
            Self::Empty(id) => write!(out, "its shape #{id} gives no faces"),
            Self::NoSurface => write!(out, "its body has no solid or surface"),
            Self::Incomplete => write!(out, "a part of its shape has values that make no solid"),
            Self::RoughCut => write!(out, "a cut in it could not be made exactly"),
            Self::CutsNothing => write!(out, "the file does not say what it is cut from"),
        }
    }
}

pub struct Search<'a> {
    records: &'a Records,
    /// A record that is still being searched counts as a loop, since meeting it again proves one.
    known: FxHashMap<u32, Option<Fault>>,
    /// The records that were met on the way and need lowering.
    pub to_lower: Vec<u32>,
}

impl<'a> Search<'a> {
    pub fn new(records: &'a Records) -> Self {
        Self { records, known: FxHashMap::default(), to_lower: Vec::new() }
    }

    /// The first fault in a record or in anything that it refers to.
    pub fn fault_under(&mut self, root: u32) -> Option<Fault> {
        // The stack is explicit, because a chain of references may be as long as the file.
        let (mut stack, mut next) = (Vec::<(u32, _, bool)>::new(), Some(root));
        let fault = loop {
            if let Some(id) = next {
                let class = match self.known.get(&id) {
                    Some(None) => None,
                    Some(fault) => break fault.clone(),
                    None => match self.drawable_class(id) {
                        Ok(class) => Some(class),
                        Err(fault) => break Some(fault),
                    },
                };
                if let Some(class) = class {
                    // ifc-lite has its own ways with the curves and surfaces of a face.
                    let is_in_face = stack.last().is_some_and(|&(.., is_in_face)| is_in_face);
                    let has_rule = lower::has_rule(&class, stack.is_empty());
                    self.to_lower.extend((has_rule && !is_in_face).then_some(id));
                    self.known.insert(id, Some(Fault::Loop(id)));
                    let is_in_face = is_in_face || class.is_subtype_of(IfcType::IfcFace);
                    stack.push((id, self.records.references(id), is_in_face));
                }
            }
            let Some((id, references, _)) = stack.last_mut() else { break None };
            next = references.next();
            if next.is_none() {
                self.known.insert(*id, None);
                stack.pop();
            }
        };
        self.known.extend(stack.into_iter().map(|(id, ..)| (id, fault.clone())));
        fault
    }

    /// An exporter that writes `2,5` for 2.5 gives the commonest records more values than they have.
    fn has_decimal_commas(&self, id: u32, class: &IfcType) -> bool {
        let most = match class {
            IfcType::IfcCartesianPoint | IfcType::IfcDirection => 3,
            IfcType::IfcExtrudedAreaSolid | IfcType::IfcRevolvedAreaSolid => 4,
            IfcType::IfcCircleProfileDef => 4,
            IfcType::IfcRectangleProfileDef => 5,
            _ => return false,
        };
        let text = self.records.text(id).unwrap_or_default();
        let outside_names = text.split(|&byte| byte == b'\'').step_by(2).flatten();
        outside_names.filter(|&&byte| byte == b',').count() >= most && !text.contains(&b'*')
    }

    fn drawable_class(&self, id: u32) -> Result<IfcType, Fault> {
        match self.records.class(id) {
            None => Err(Fault::Missing(id)),
            Some(_) if self.records.ambiguous.contains(&id) => Err(Fault::Ambiguous(id)),
            Some(class) if matches!(class, IfcType::Unknown(_)) || UNDRAWN.contains(&class) => {
                Err(Fault::Undrawn(class))
            }
            Some(class) if self.has_decimal_commas(id, &class) => Err(Fault::SpareValues(id)),
            Some(class) => Ok(class),
        }
    }
}
