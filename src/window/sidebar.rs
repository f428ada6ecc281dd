//! The state of the sidebar, which outlasts a world.

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Elements,
    Notes,
    Changes,
}

#[derive(Default)]
pub struct Sidebar {
    pub is_open: bool,
    pub tab: Tab,
    pub query: String,
    /// The headings of the properties that are folded, whatever is selected.
    pub folded: std::collections::BTreeSet<String>,
    /// Whether the tab's field of text should take the keyboard.
    pub wants_focus: bool,
}

impl Sidebar {
    /// Opens a tab, ready to be typed in.
    pub fn focus(&mut self, tab: Tab) {
        (self.is_open, self.tab, self.wants_focus) = (true, tab, true);
    }
}
