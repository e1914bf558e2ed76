//! `crowdveil detect`.
