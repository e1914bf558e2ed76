//! `crowdveil cloak`.
