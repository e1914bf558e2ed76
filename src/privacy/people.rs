//! The positions to be hidden, and whose they are.

use crate::geo::{Point, Projection, Rect, Units};
use crate::limits::Limit;

pub(crate) const POINTS: Limit = Limit { things: "points", most: 5_000_000 };

/// Positions in their own units. A person may have several, and k counts people.
#[derive(Debug)]
pub(crate) struct People<'a> {
    pub(super) units: Units,
    pub(super) points: &'a [Point],
    pub(super) projection: Projection,
    /// Row numbers, person by person, and where each person's begin.
    rows: Vec<u32>,
    starts: Vec<u32>,
}

impl<'a> People<'a> {
    /// `person_of` numbers each row's person from 0, with no gaps. Without it, a row is a person.
    pub fn new(units: Units, points: &'a [Point], person_of: Option<&[u32]>) -> Self {
        let count = points.len() as u32;
        let mut rows: Vec<_> = (0..count).collect();
        let mut starts: Vec<_> = (0..=count).collect();
        if let Some(person_of) = person_of {
            rows.sort_by_key(|&row| person_of[row as usize]);
            let person = |place: u32| rows.get(place as usize).map(|&row| person_of[row as usize]);
            starts.retain(|&place| place == 0 || person(place) != person(place - 1));
        }
        Self { units, points, projection: Projection::fit(units, points), rows, starts }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn rows_of(&self, person: u32) -> &[u32] {
        let person = person as usize;
        &self.rows[self.starts[person] as usize..self.starts[person + 1] as usize]
    }

    pub(super) fn points_of(&self, person: u32) -> impl Iterator<Item = Point> {
        self.rows_of(person).iter().map(|&row| self.points[row as usize])
    }

    pub(super) fn first_point(&self, person: u32) -> Point {
        self.points[self.rows_of(person)[0] as usize]
    }

    /// The middle of a person's positions, on the plane.
    pub(super) fn centre(&self, person: u32) -> Point {
        let projected = self.points_of(person).map(|point| self.projection.project(point));
        Rect::around(projected).unwrap_or_default().centre()
    }

    /// `bounds`, grown to hold every position of `person`.
    pub(super) fn include(&self, bounds: Rect, person: u32) -> Rect {
        self.points_of(person).fold(bounds, |bounds, point| self.projection.include(bounds, point))
    }

    /// The tight box of a group that is not empty.
    pub(super) fn enclose(&self, members: &[u32]) -> Rect {
        let first = Rect::at(self.first_point(members[0]));
        members.iter().fold(first, |bounds, &person| self.include(bounds, person))
    }
}
