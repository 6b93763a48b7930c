//! Gives a new file the owner, the group and the readers of the one that it replaces.

use std::fs::{File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

/// `new` starts open to its owner alone. It stays so where it could otherwise gain a reader, and on
/// a file system that has no modes.
pub(super) fn copy(old: &File, new: &File) {
    let Ok(metadata) = old.metadata() else { return };
    // Any member may give a file to a group, but only root may give it to another user.
    let has_group = fchown(new, None, Some(metadata.gid())).is_ok();
    if has_group && copy_acl(old, new) {
        let _ = new.set_permissions(Permissions::from_mode(metadata.mode()));
    }
    let _ = fchown(new, Some(metadata.uid()), None);
}

/// Replaces the access control list that `new` has from its folder, and says whether it could.
#[cfg(target_os = "linux")]
fn copy_acl(old: &File, new: &File) -> bool {
    use rustix::fs::{XattrFlags, fgetxattr, fremovexattr, fsetxattr};
    use rustix::io::Errno;

    const ATTRIBUTE: &str = "system.posix_acl_access";
    const LARGEST_ATTRIBUTE: usize = 1 << 16;

    let mut list = vec![0; LARGEST_ATTRIBUTE];
    let copied = match fgetxattr(old, ATTRIBUTE, &mut list[..]) {
        Ok(length) => fsetxattr(new, ATTRIBUTE, &list[..length], XattrFlags::empty()),
        Err(Errno::NODATA) => fremovexattr(new, ATTRIBUTE),
        Err(error) => Err(error),
    };
    // Neither file has a list, or the file system has none at all.
    matches!(copied, Ok(()) | Err(Errno::NODATA | Errno::NOTSUP))
}

#[cfg(target_os = "macos")]
fn copy_acl(old: &File, new: &File) -> bool {
    use std::os::fd::AsRawFd;

    let no_state = std::ptr::null_mut();
    // SAFETY: both descriptors are open, and the call allows a null state.
    unsafe {
        libc::fcopyfile(
            old.as_raw_fd(),
            new.as_raw_fd(),
            no_state,
            libc::COPYFILE_ACL,
        ) == 0
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn copy_acl(_: &File, _: &File) -> bool {
    true
}
