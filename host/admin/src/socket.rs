//! A local socket that only its owner can use. All that differs between systems is here.

pub(crate) use system::{Listener, Stream, connect};

#[cfg(unix)]
mod system {
    use std::fs::{self, Permissions};
    use std::io::{self, ErrorKind};
    use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
    use std::os::unix::net::UnixListener;
    pub use std::os::unix::net::UnixStream as Stream;
    use std::path::{Path, PathBuf};

    pub struct Listener {
        listener: UnixListener,
        path: PathBuf,
        owner: u32,
        inode: u64,
    }

    pub fn connect(path: &Path) -> io::Result<Stream> {
        Stream::connect(path)
    }

    impl Listener {
        /// Takes the place of a socket that a dead server has left, and of nothing else.
        pub fn bind(path: &Path) -> io::Result<Self> {
            if let Ok(found) = fs::symlink_metadata(path) {
                if !found.file_type().is_socket() {
                    return Err(io::Error::other("something that is no socket has that name"));
                }
                match Stream::connect(path) {
                    Err(error) if error.kind() == ErrorKind::ConnectionRefused => fs::remove_file(path)?,
                    Err(error) => return Err(error),
                    Ok(_) => return Err(io::Error::other("another server listens there")),
                }
            }
            let listener = UnixListener::bind(path)?;
            fs::set_permissions(path, Permissions::from_mode(0o600))?;
            // The file's owner may have been changed already, but not that of a socket with no name.
            let (owner, inode) = (user_of(&Stream::pair()?.0)?, fs::symlink_metadata(path)?.ino());
            Ok(Self { listener, path: std::path::absolute(path)?, owner, inode })
        }

        /// Also says whether it is the owner who calls. The file's mode does not keep out root, nor whoever came
        /// before it was set.
        pub fn accept(&self) -> io::Result<(Stream, bool)> {
            let (stream, _) = self.listener.accept()?;
            let is_owner = user_of(&stream).is_ok_and(|user| user == self.owner);
            Ok((stream, is_owner))
        }

        /// Wakes whoever waits in `accept`, and removes the file unless it is another's by now.
        pub fn close(&self) {
            if fs::symlink_metadata(&self.path).is_ok_and(|found| found.ino() == self.inode) {
                _ = Stream::connect(&self.path);
                _ = fs::remove_file(&self.path);
            }
        }
    }

    #[cfg(any(target_os = "linux", target_os = "android"))]
    fn user_of(stream: &Stream) -> io::Result<u32> {
        Ok(nix::sys::socket::getsockopt(stream, nix::sys::socket::sockopt::PeerCredentials)?.uid())
    }

    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    fn user_of(stream: &Stream) -> io::Result<u32> {
        Ok(nix::unistd::getpeereid(stream)?.0.as_raw())
    }
}

#[cfg(not(unix))]
mod system {
    use std::io;
    pub use std::net::TcpStream as Stream;
    use std::path::Path;

    pub enum Listener {}

    fn unsupported() -> io::Error {
        io::Error::new(io::ErrorKind::Unsupported, "only Unix systems have an admin socket")
    }

    pub fn connect(_path: &Path) -> io::Result<Stream> {
        Err(unsupported())
    }

    impl Listener {
        pub fn bind(_path: &Path) -> io::Result<Self> {
            Err(unsupported())
        }

        pub fn accept(&self) -> io::Result<(Stream, bool)> {
            match *self {}
        }

        pub fn close(&self) {}
    }
}
