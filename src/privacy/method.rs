//! The cloaking methods by name.

/// A way to hide positions.
///
/// A method is *reciprocal* when everyone in a box is given that same box. Only then does "one of
/// k" hold against an attacker who knows the method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, strum::VariantArray)]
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

/// How a method works, which settles what it promises.
#[derive(Clone, Copy)]
pub(super) enum Family {
    Reciprocal(Partition),
    Classic(Classic),
    Noise,
}

/// A way to split people into groups of at least k.
#[derive(Clone, Copy)]
pub(super) enum Partition {
    Compact,
    Kd,
    Mdav,
    Hilbert,
}

/// A way to find one person's box.
#[derive(Clone, Copy)]
pub(super) enum Classic {
    Quadtree { joins_siblings: bool },
    Nearest,
}

impl CloakMethod {
    pub(crate) const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    const fn facts(self) -> (&'static str, Family) {
        match self {
            Self::Compact => ("compact", Family::Reciprocal(Partition::Compact)),
            Self::Kd => ("kd", Family::Reciprocal(Partition::Kd)),
            Self::Mdav => ("mdav", Family::Reciprocal(Partition::Mdav)),
            Self::Hilbert => ("hilbert", Family::Reciprocal(Partition::Hilbert)),
            Self::Interval => {
                ("interval", Family::Classic(Classic::Quadtree { joins_siblings: false }))
            }
            Self::Casper => ("casper", Family::Classic(Classic::Quadtree { joins_siblings: true })),
            Self::Nearest => ("nearest", Family::Classic(Classic::Nearest)),
            Self::Laplace => ("laplace", Family::Noise),
        }
    }

    /// Its name on the command line and in scenarios.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    pub(super) fn family(self) -> Family {
        self.facts().1
    }

    /// Whether everyone in a box is given that same box.
    pub fn is_reciprocal(self) -> bool {
        matches!(self.family(), Family::Reciprocal(_))
    }

    /// Whether it moves points rather than boxing them, and so takes ε rather than k.
    pub(crate) fn is_noise(self) -> bool {
        matches!(self.family(), Family::Noise)
    }

    /// Whether it can make boxes that k different people have visited.
    pub(crate) fn counts_visitors(self) -> bool {
        matches!(self, Self::Compact | Self::Kd)
    }
}
