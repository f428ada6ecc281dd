//! The text of a topic. An edit is spliced into the XML, so all else stays as another tool wrote it.

use super::viewpoint::Viewpoint;
use super::xml::{DECLARATION, child, children, element, new_guid, text_of};
use roxmltree::{Document, Node};

pub const MARKUP: &str = "markup.bcf";
pub const VIEWPOINT: &str = "viewpoint.bcfv";
pub const SNAPSHOT: &str = "snapshot.png";

#[derive(Clone, Debug)]
pub struct Remark {
    pub text: String,
    pub author: String,
    /// As in `2027-01-31T12:00:00Z`.
    pub date: String,
}

#[derive(Clone, Debug)]
pub struct Note {
    /// The name of its markup in the archive.
    pub entry: String,
    pub title: String,
    pub status: String,
    /// The description comes first, and then the comments.
    pub remarks: Vec<Remark>,
    pub(super) viewpoint: Option<Viewpoint>,
}

impl Remark {
    /// By whoever is logged in, at this moment.
    pub fn now(text: &str) -> Self {
        let author = ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        let date = format!("{:.3}", jiff::Timestamp::now());
        Self {
            text: text.trim().into(),
            author: author.unwrap_or_else(|| "worldwalk".into()),
            date,
        }
    }
}

impl Note {
    /// Also returns the name of its first viewpoint's file.
    pub(super) fn read(entry: &str, root: Node) -> Option<(Self, String)> {
        let topic = child(root, "Topic")?;
        let remark = |node, [text, author, date]: [&'static str; 3]| Remark {
            text: text_of(node, text),
            author: text_of(node, author),
            date: text_of(node, date),
        };
        // Version 3.0 has its comments and viewpoints inside the topic.
        let inner =
            |list, item| child(topic, list).into_iter().flat_map(move |it| children(it, item));
        let comments = children(root, "Comment").chain(inner("Comments", "Comment"));
        let mut remarks = vec![remark(topic, ["Description", "CreationAuthor", "CreationDate"])];
        remarks.extend(
            comments
                .map(|it| remark(it, ["Comment", "Author", "Date"]))
                .filter(|it| !it.text.is_empty()),
        );
        let mut files = children(root, "Viewpoints")
            .chain(inner("Viewpoints", "ViewPoint"))
            .map(|it| text_of(it, "Viewpoint"));
        let (title, status) =
            (text_of(topic, "Title"), topic.attribute("TopicStatus").unwrap_or_default().into());
        let file = files.find(|name| !name.is_empty()).unwrap_or_else(|| VIEWPOINT.into());
        Some((Self { entry: entry.into(), title, status, remarks, viewpoint: None }, file))
    }

    pub fn is_closed(&self) -> bool {
        ["closed", "resolved", "done"].iter().any(|word| self.status.eq_ignore_ascii_case(word))
    }
}

/// The first line of the text is the title.
pub fn new(remark: &Remark, [topic, viewpoint]: [&str; 2], model: &str) -> String {
    let (title, rest) = remark.text.split_once('\n').unwrap_or((&remark.text, ""));
    let description =
        Some(rest.trim()).filter(|it| !it.is_empty()).map(|it| element("Description", it));
    let lines = [
        format!(
            "{DECLARATION}\n<Markup>\n<Header><File>{}</File></Header>",
            element("Filename", model)
        ),
        format!(r#"<Topic Guid="{topic}" TopicType="Issue" TopicStatus="Open">"#),
        element("Title", title.trim()),
        element("CreationDate", &remark.date),
        element("CreationAuthor", &remark.author),
        description.unwrap_or_default() + "</Topic>",
        format!(r#"<Viewpoints Guid="{viewpoint}">"#),
        element("Viewpoint", VIEWPOINT),
        element("Snapshot", SNAPSHOT),
        "</Viewpoints>\n</Markup>\n".into(),
    ];
    lines.join("\n")
}

pub fn with_comment(markup: &Document, remark: &Remark) -> Option<String> {
    let root = markup.root_element();
    let end = children(root, "Comment").last().or(child(root, "Topic"))?.range().end;
    let fields = [("Date", &remark.date), ("Author", &remark.author), ("Comment", &remark.text)];
    let fields = fields.map(|(name, text)| element(name, text)).concat();
    Some(spliced(
        markup,
        end..end,
        &format!("\n<Comment Guid=\"{}\">{fields}</Comment>", new_guid()),
    ))
}

pub fn with_status(markup: &Document, status: &str) -> Option<String> {
    let topic = child(markup.root_element(), "Topic")?;
    let start = topic.attributes().next()?.range().start;
    Some(match topic.attribute_node("TopicStatus") {
        Some(old) => spliced(markup, old.range(), &format!(r#"TopicStatus="{status}""#)),
        None => spliced(markup, start..start, &format!(r#"TopicStatus="{status}" "#)),
    })
}

/// The result is UTF-8, whatever the old declaration said.
fn spliced(markup: &Document, range: std::ops::Range<usize>, new: &str) -> String {
    let (before, after) = (&markup.input_text()[..range.start], &markup.input_text()[range.end..]);
    let declared = before.strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>"));
    format!("{DECLARATION}{}{new}{after}", declared.map_or(before, |it| it.1))
}
