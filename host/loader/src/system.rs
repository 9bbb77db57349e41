//! All that differs between Linux, macOS and Windows.
#![allow(unsafe_code)]

use object::BinaryFormat;

pub(crate) use os::{
    UNLINKS_MAPPED_FILES, create_copy, exit_at_once, fallback_folders, has_thread_keys, is_private,
    lasting_path, open, open_lock, private_folder,
};

pub(crate) const FORMAT: BinaryFormat = if cfg!(windows) {
    BinaryFormat::Pe
} else if cfg!(target_vendor = "apple") {
    BinaryFormat::MachO
} else {
    BinaryFormat::Elf
};

#[cfg(unix)]
mod os {
    use std::ffi::CString;
    use std::fs::{self, File, Metadata, Permissions};
    use std::os::fd::AsRawFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
    use std::path::{Path, PathBuf};
    use std::sync::Mutex;
    use std::{env, io};

    use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

    /// The mapping keeps the inode in use, so `dlopen` cannot mistake a later file for this one.
    pub const UNLINKS_MAPPED_FILES: bool = true;

    /// # Safety
    /// The library's constructors run.
    pub unsafe fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
        // SAFETY: the caller's duty.
        unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Into::into)
    }

    /// Ends the process without its exit handlers, which would wait for a library that is being opened.
    pub fn exit_at_once() -> ! {
        // SAFETY: it has no conditions.
        unsafe { libc::_exit(1) }
    }

    /// Whether this many keys for thread-local values are free. glibc has 1,024 and macOS 512, and a library
    /// that finds none ends the process. No call tells the number, so they are taken and given back.
    pub fn has_thread_keys(count: usize) -> bool {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        let take = |_| {
            let mut key = 0;
            // SAFETY: `key` outlives the call, and there is no destructor.
            (unsafe { libc::pthread_key_create(&raw mut key, None) } == 0).then_some(key)
        };
        let keys = Vec::from_iter((0..count).map_while(take));
        for &key in &keys {
            // SAFETY: it was made above, and nothing else knows it.
            unsafe { libc::pthread_key_delete(key) };
        }
        keys.len() == count
    }

    pub fn fallback_folders() -> Vec<PathBuf> {
        let cache = if cfg!(target_vendor = "apple") { "Library/Caches" } else { ".cache" };
        let named = ["XDG_RUNTIME_DIR", "XDG_CACHE_HOME"].into_iter().filter_map(env::var_os);
        named.map(PathBuf::from).chain(env::home_dir().map(|home| home.join(cache))).collect()
    }

    pub fn private_folder(parent: &Path, prefix: &str) -> io::Result<PathBuf> {
        let mode = Permissions::from_mode(0o700);
        Ok(tempfile::Builder::new().prefix(prefix).permissions(mode).tempdir_in(parent)?.keep())
    }

    pub fn open_lock(folder: &Path) -> io::Result<File> {
        File::open(folder)
    }

    /// A path to an open folder that no other user can make lead elsewhere. In a parent that all may write to and
    /// that is not sticky, as Kubernetes makes them, they could rename it, so there the path goes through the handle.
    pub fn lasting_path(folder: &Path, handle: &File) -> io::Result<PathBuf> {
        const STICKY_AND_WORLD_WRITABLE: u32 = 0o1002;
        if fs::metadata(folder.parent().unwrap_or(folder))?.mode() & STICKY_AND_WORLD_WRITABLE != 0o0002 {
            return Ok(folder.to_owned());
        }
        // The probe is another process, for which `self` would be itself.
        let path = fs::read_link("/proc/self")
            .map(|own| Path::new("/proc").join(own).join(format!("fd/{}", handle.as_raw_fd())));
        let is_held = |path: &PathBuf| fs::metadata(path).is_ok_and(|folder| is_private(&folder));
        path.ok().filter(is_held).ok_or_else(|| io::Error::other("other users can replace what is in it"))
    }

    pub fn is_private(folder: &Metadata) -> bool {
        // SAFETY: it has no conditions.
        let user = unsafe { libc::geteuid() };
        folder.is_dir() && folder.uid() == user && folder.mode() & 0o077 == 0
    }

    pub fn create_copy(path: &Path) -> io::Result<File> {
        let file = File::options().write(true).create_new(true).mode(0o500).open(path)?;
        let path = CString::new(path.as_os_str().as_bytes())?;
        // SAFETY: `path` is a C string that outlives the call.
        if unsafe { libc::access(path.as_ptr(), libc::X_OK) } != 0 {
            return Err(io::Error::other("code may not run from it (noexec)"));
        }
        Ok(file)
    }
}

#[cfg(windows)]
mod os {
    use std::fs::{File, Metadata};
    use std::path::{Path, PathBuf};
    use std::{env, io};

    pub const UNLINKS_MAPPED_FILES: bool = false;

    /// # Safety
    /// The library's constructors run.
    pub unsafe fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
        // SAFETY: the caller's duty.
        unsafe { libloading::Library::new(path) }
    }

    /// Even `_exit` tells each library first, and so waits for one that is being opened.
    pub fn exit_at_once() -> ! {
        std::process::abort()
    }

    /// On Windows a library's thread-local values take no key.
    pub fn has_thread_keys(_count: usize) -> bool {
        true
    }

    pub fn fallback_folders() -> Vec<PathBuf> {
        env::var_os("LOCALAPPDATA").map(PathBuf::from).into_iter().collect()
    }

    /// It inherits the rights of `parent`, which by default lies in the user's profile.
    pub fn private_folder(parent: &Path, prefix: &str) -> io::Result<PathBuf> {
        Ok(tempfile::Builder::new().prefix(prefix).tempdir_in(parent)?.keep())
    }

    /// A folder cannot be locked, so a file in it is. A process may have died before it made that.
    pub fn open_lock(folder: &Path) -> io::Result<File> {
        File::options().write(true).create(true).truncate(false).open(folder.join("lock"))
    }

    pub fn lasting_path(folder: &Path, _handle: &File) -> io::Result<PathBuf> {
        Ok(folder.to_owned())
    }

    pub fn is_private(folder: &Metadata) -> bool {
        folder.is_dir()
    }

    pub fn create_copy(path: &Path) -> io::Result<File> {
        File::create_new(path)
    }
}
