//! Options with a few named values.

/// An option that is typed by name, and that a key steps through.
pub trait Named: Copy + PartialEq + 'static {
    const NAMES: &'static [(Self, &'static str)];

    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(value, _)| *value == self).map_or("", |(_, name)| name)
    }

    fn named(name: &str) -> Option<Self> {
        let found = Self::NAMES.iter().find(|(_, known)| known.eq_ignore_ascii_case(name));
        found.map(|&(value, _)| value)
    }

    fn next(self) -> Self {
        let values = Self::NAMES.iter().map(|&(value, _)| value);
        values.skip_while(|&value| value != self).nth(1).unwrap_or(Self::NAMES[0].0)
    }
}
