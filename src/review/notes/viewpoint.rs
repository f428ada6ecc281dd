//! A viewpoint as BCF has it: in metres, in the coordinates of the IFC file, with Z up.

use super::xml::{DECLARATION, child, children, element, text_of};
use crate::base::camera::ClipPlane;
use crate::base::diagnostic::escaped;
use crate::base::geometry::{Vec3, unit};
use crate::base::number::position;
use roxmltree::Node;

/// In degrees. The schema of version 2.1 allows no other field of view.
const FIELDS_OF_VIEW: [f64; 2] = [45.0, 60.0];
const IFC_GUID_LETTERS: usize = 22;

#[derive(Clone, Copy, Debug)]
pub enum Lens {
    /// The vertical field of view, in degrees.
    Perspective(f64),
    /// The height of the view, in metres.
    Orthogonal(f64),
}

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: Vec3,
    pub direction: Vec3,
    pub up: Vec3,
    pub lens: Lens,
}

/// An element is known by its IFC GlobalId, or else by any text that its tool chose.
#[derive(Clone, Debug)]
pub struct Viewpoint {
    pub camera: Option<Camera>,
    pub selected: Vec<String>,
    /// Whether all but the exceptions are shown, or only those.
    pub shows_all: bool,
    pub exceptions: Vec<String>,
    pub planes: Vec<ClipPlane>,
    pub lines: Vec<[Vec3; 2]>,
}

fn vector(node: Node, name: &'static str) -> Option<Vec3> {
    let [x, y, z] =
        ["X", "Y", "Z"].map(|axis| text_of(child(node, name)?, axis).parse::<f64>().ok());
    position([x?, y?, z?]).ok()
}

fn is_true(node: Node, attribute: &str) -> Option<bool> {
    node.attribute(attribute).map(|text| matches!(text.trim(), "true" | "1"))
}

fn key(component: Node) -> String {
    component
        .attribute("IfcGuid")
        .map_or_else(|| text_of(component, "AuthoringToolId"), String::from)
}

impl Camera {
    fn read(root: Node) -> Option<Self> {
        let number =
            |node, name| text_of(node, name).parse().ok().filter(|it: &f64| it.is_normal());
        let (node, lens) = match child(root, "PerspectiveCamera") {
            Some(node) => {
                (node, Lens::Perspective(number(node, "FieldOfView").unwrap_or(FIELDS_OF_VIEW[1])))
            }
            None => {
                let node = child(root, "OrthogonalCamera")?;
                (node, Lens::Orthogonal(number(node, "ViewToWorldScale")?))
            }
        };
        let (eye, direction) =
            (vector(node, "CameraViewPoint")?, unit(vector(node, "CameraDirection")?)?);
        Some(Self {
            eye,
            direction,
            up: vector(node, "CameraUpVector").unwrap_or(Vec3::unit_z()),
            lens,
        })
    }
}

impl Viewpoint {
    pub fn read(root: Node) -> Self {
        let components = child(root, "Components");
        let listed = |list: Option<Node>| -> Vec<String> {
            list.into_iter().flat_map(|it| children(it, "Component")).map(key).collect()
        };
        // Version 2.0 has one list, with flags.
        let flagged = |flag, value| {
            let all = components.into_iter().flat_map(|it| children(it, "Component"));
            all.filter(move |&it| is_true(it, flag) == Some(value)).map(key)
        };
        let visibility = components.and_then(|it| child(it, "Visibility"));
        let mut selected = listed(components.and_then(|it| child(it, "Selection")));
        let mut exceptions = listed(visibility.and_then(|it| child(it, "Exceptions")));
        // With no default and no exceptions, a tool cannot have meant to show nothing.
        let shows_all = visibility
            .and_then(|it| is_true(it, "DefaultVisibility"))
            .unwrap_or(exceptions.is_empty());
        selected.extend(flagged("Selected", true));
        exceptions.extend(flagged("Visible", false));
        // BCF's direction points to what is cut away.
        let plane = |node| {
            Some(ClipPlane {
                point: vector(node, "Location")?,
                normal: -unit(vector(node, "Direction")?)?,
            })
        };
        let line = |node| Some([vector(node, "StartPoint")?, vector(node, "EndPoint")?]);
        let lines = child(root, "Lines").into_iter().flat_map(|it| children(it, "Line"));
        let planes =
            child(root, "ClippingPlanes").into_iter().flat_map(|it| children(it, "ClippingPlane"));
        Self {
            camera: Camera::read(root),
            selected,
            shows_all,
            exceptions,
            planes: planes.filter_map(plane).collect(),
            lines: lines.filter_map(line).collect(),
        }
    }

    pub fn xml(&self, guid: &str) -> String {
        let vector = |name, at: Vec3| {
            let [x, y, z] = [at.x, at.y, at.z].map(|it| it + 0.0);
            format!("<{name}><X>{x}</X><Y>{y}</Y><Z>{z}</Z></{name}>")
        };
        let list = |name: &str, items: String| {
            if items.is_empty() { items } else { format!("<{name}>\n{items}</{name}>\n") }
        };
        let components = |name, keys: &[String]| {
            list(name, keys.iter().map(|key| component(key) + "\n").collect())
        };
        let camera = self.camera.map(|Camera { eye, direction, up, lens }| {
            let (name, extent) = match lens {
                Lens::Perspective(degrees) => {
                    let degrees = degrees.clamp(FIELDS_OF_VIEW[0], FIELDS_OF_VIEW[1]);
                    ("PerspectiveCamera", element("FieldOfView", &degrees.to_string()))
                }
                Lens::Orthogonal(height) => {
                    ("OrthogonalCamera", element("ViewToWorldScale", &height.to_string()))
                }
            };
            let vectors =
                [("CameraViewPoint", eye), ("CameraDirection", direction), ("CameraUpVector", up)];
            list(name, vectors.map(|(name, at)| vector(name, at) + "\n").concat() + &extent + "\n")
        });
        let plane = |it: &ClipPlane| {
            list("ClippingPlane", vector("Location", it.point) + &vector("Direction", -it.normal))
        };
        let line = |&[start, end]: &[Vec3; 2]| {
            list("Line", vector("StartPoint", start) + &vector("EndPoint", end))
        };
        format!(
            "{DECLARATION}\n<VisualizationInfo Guid=\"{guid}\">\n<Components>\n{}<Visibility DefaultVisibility=\"{}\">{}</Visibility>\n</Components>\n{}{}{}</VisualizationInfo>\n",
            components("Selection", &self.selected),
            self.shows_all,
            components("Exceptions", &self.exceptions),
            camera.unwrap_or_default(),
            list("Lines", self.lines.iter().map(line).collect()),
            list("ClippingPlanes", self.planes.iter().map(plane).collect()),
        )
    }
}

fn component(key: &str) -> String {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || "_$".contains(letter);
    match key.len() == IFC_GUID_LETTERS && key.chars().all(is_letter) {
        true => format!(r#"<Component IfcGuid="{}"/>"#, escaped(key)),
        false => format!(
            "<Component>{}{}</Component>",
            element("OriginatingSystem", "worldwalk"),
            element("AuthoringToolId", key)
        ),
    }
}
