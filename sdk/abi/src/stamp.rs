//! What a library says about itself without being run.

/// Exported as `playset_stamp_<suffix>`, beside the [`Entry`](crate::Entry) `playset_pack_<suffix>`.
///
/// It is plain bytes with no pointer in it, so it reads the same from the file as from memory.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Stamp([u8; Self::SIZE]);

const MAGIC: &[u8; 8] = b"PLAYSET\0";
const TEXT: usize = 13;
const SDK_MINOR: usize = Stamp::SIZE - 2;

impl Stamp {
    /// Its length: the magic, the major and minor version that it needs (little-endian), the panic flag, then
    /// name and version, each ended by a zero. The last two bytes are the minor version of its SDK.
    pub const SIZE: usize = 512;
    /// How the name of every stamp symbol begins.
    pub const SYMBOL_PREFIX: &str = "playset_stamp_";
    /// How the name of every entry symbol begins. The rest is that of the stamp's symbol.
    pub const ENTRY_PREFIX: &str = "playset_pack_";
    /// The custom section of a module that has its stamps, one after the other.
    pub const SECTION: &str = "playset_stamp";

    /// The stamp of a pack that is being compiled against this ABI.
    pub const fn new(name: &str, version: &str, unwinds: bool) -> Self {
        const fn put(bytes: &mut [u8], at: usize, part: &[u8]) {
            bytes.split_at_mut(at).1.split_at_mut(part.len()).0.copy_from_slice(part);
        }
        assert!(
            TEXT + name.len() + version.len() + 2 <= SDK_MINOR,
            "the pack's name and version are too long"
        );
        let mut bytes = [0; Self::SIZE];
        put(&mut bytes, 0, MAGIC);
        put(&mut bytes, 8, &crate::MAJOR.to_le_bytes());
        put(&mut bytes, 10, &crate::NEEDED_MINOR.to_le_bytes());
        put(&mut bytes, SDK_MINOR, &crate::MINOR.to_le_bytes());
        bytes[12] = unwinds as u8;
        put(&mut bytes, TEXT, name.as_bytes());
        put(&mut bytes, TEXT + name.len() + 1, version.as_bytes());
        Self(bytes)
    }

    /// Reads a stamp from the start of these bytes, if one is there.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        bytes.first_chunk().filter(|bytes| bytes.starts_with(MAGIC)).map(|bytes| Self(*bytes))
    }

    /// The major and minor version of the ABI that the pack needs.
    pub fn abi(&self) -> (u16, u16) {
        (u16::from_le_bytes([self.0[8], self.0[9]]), u16::from_le_bytes([self.0[10], self.0[11]]))
    }

    /// The minor version of the ABI that the pack was built against.
    pub fn sdk_minor(&self) -> u16 {
        u16::from_le_bytes([self.0[SDK_MINOR], self.0[SDK_MINOR + 1]])
    }

    /// False for a `panic = "abort"` build, whose panics nobody could contain.
    pub fn unwinds(&self) -> bool {
        self.0[12] == 1
    }

    /// The pack's name.
    pub fn name(&self) -> &str {
        self.text(0)
    }

    /// The pack's version.
    pub fn version(&self) -> &str {
        self.text(1)
    }

    fn text(&self, index: usize) -> &str {
        self.0[TEXT..]
            .split(|&byte| byte == 0)
            .nth(index)
            .and_then(|text| str::from_utf8(text).ok())
            .unwrap_or("")
    }
}
