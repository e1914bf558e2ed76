//! Keeping two processes from doing the same work. The locks end with the process, however it ends.
//!
//! Only regular files are locked. NFS sends such a lock to the server, so that it holds on every
//! node, whereas it keeps the lock of a folder on the node that took it.

use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::path::Path;

use crate::error::{Error, Result};

/// It stays empty. Removing it would let two processes lock two different files of this name.
pub(super) const FILE: &str = ".sweep.lock";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Alone,
    /// Beside other shards.
    Shared,
}

/// Locks `dir` until the file is closed. The inner error is why no lock can be had there at all.
pub(super) fn lock_folder(dir: &Path, access: Access) -> Result<io::Result<File>> {
    // Under NFS a shared lock needs the file open for reading, and an exclusive one for writing.
    match OpenOptions::new().read(true).append(true).create(true).open(dir.join(FILE)) {
        Ok(file) => Ok(lock(&file, access, dir)?.map(|()| file)),
        Err(error) => Ok(Err(error)),
    }
}

/// Refuses `path` if another process holds `file`. The inner error is any other failure.
pub(super) fn lock(file: &File, access: Access, path: &Path) -> Result<io::Result<()>> {
    match if access == Access::Alone { file.try_lock() } else { file.try_lock_shared() } {
        Ok(()) => Ok(Ok(())),
        Err(TryLockError::Error(error)) => Ok(Err(error)),
        Err(TryLockError::WouldBlock) => Err(Error::new("another sweep is writing here")
            .with_remedy("wait for it to end, or choose another folder")
            .in_file(path)),
    }
}
