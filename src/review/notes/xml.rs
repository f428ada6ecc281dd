//! The little that notes need of XML, beside the parser.

use crate::base::diagnostic::escaped;
use roxmltree::Node;

pub const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

pub fn children<'a, 'b>(
    node: Node<'a, 'b>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

pub fn child<'a, 'b>(node: Node<'a, 'b>, name: &'static str) -> Option<Node<'a, 'b>> {
    children(node, name).next()
}

/// It is empty if there is no such child.
pub fn text_of(node: Node, name: &'static str) -> String {
    let pieces = child(node, name).into_iter().flat_map(|it| it.children()).filter(Node::is_text);
    pieces.filter_map(|it| it.text()).collect::<String>().trim().into()
}

/// An element that holds text, which may have several lines.
pub fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", text.lines().map(escaped).collect::<Vec<_>>().join("\n"))
}

pub fn new_guid() -> String {
    uuid::Uuid::new_v4().to_string()
}
