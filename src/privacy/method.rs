//! The cloaking methods by name.

/// A way to hide positions.
///
/// A method is *reciprocal* when everyone in a box is given that same box. Only then does "one of
/// k" hold against an attacker who knows the method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum CloakMethod {
    /// Searches for the groups with the smallest, squarest boxes. Reciprocal.
    #[default]
    Compact,
    /// Cuts the longer side near the median, again and again. Reciprocal.
    Kd,
    /// Groups the outermost point with its nearest, again and again. Reciprocal.
    Mdav,
    /// Cuts a Hilbert curve every k points. Reciprocal.
    Hilbert,
    /// The smallest quadtree cell with k people. Not reciprocal.
    Interval,
    /// As `Interval`, but it may join two sibling cells. Not reciprocal.
    Casper,
    /// The k nearest of a random neighbour. Not reciprocal.
    Nearest,
    /// Planar Laplace noise, which gives geo-indistinguishability rather than k-anonymity.
    Laplace,
}

impl CloakMethod {
    pub(crate) const ALL: [Self; 8] = [
        Self::Compact,
        Self::Kd,
        Self::Mdav,
        Self::Hilbert,
        Self::Interval,
        Self::Casper,
        Self::Nearest,
        Self::Laplace,
    ];

    /// Its name on the command line and in scenarios.
    pub fn name(self) -> &'static str {
        match self {
            Self::Compact => "compact",
            Self::Kd => "kd",
            Self::Mdav => "mdav",
            Self::Hilbert => "hilbert",
            Self::Interval => "interval",
            Self::Casper => "casper",
            Self::Nearest => "nearest",
            Self::Laplace => "laplace",
        }
    }

    /// Whether everyone in a box is given that same box.
    pub fn is_reciprocal(self) -> bool {
        matches!(self, Self::Compact | Self::Kd | Self::Mdav | Self::Hilbert)
    }
}
