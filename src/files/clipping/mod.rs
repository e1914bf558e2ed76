//! Images, manifests and clicks.
