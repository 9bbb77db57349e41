//! A pack's WebAssembly build, as far as it can be read without a runtime.

use playset_abi::Stamp;

use crate::LoadError;

pub(crate) const MAGIC: &[u8] = b"\0asm";
const CUSTOM_SECTION: u8 = 0;

/// The stamps of a module whose sections are all there.
pub(crate) fn stamps(bytes: &[u8]) -> Result<Vec<Stamp>, LoadError> {
    let cut_short = || LoadError::damaged("it ends inside a section");
    let (mut rest, mut stamps) = (bytes.get(8..).ok_or_else(cut_short)?, Vec::new());
    while let Some(&kind) = rest.split_off_first() {
        let mut section = counted(&mut rest).ok_or_else(cut_short)?;
        if kind == CUSTOM_SECTION && counted(&mut section) == Some(Stamp::SECTION.as_bytes()) {
            for stamp in section.chunks(Stamp::SIZE) {
                let unreadable = || LoadError::damaged("its name and version cannot be read");
                stamps.push(Stamp::read(stamp).ok_or_else(unreadable)?);
            }
        }
    }
    Ok(stamps)
}

/// Takes a length in LEB128, and that many bytes.
fn counted<'b>(rest: &mut &'b [u8]) -> Option<&'b [u8]> {
    let digits = rest.split_off(..=rest.iter().take(5).position(|&byte| byte < 0x80)?)?;
    let length = digits.iter().rfold(0, |length, &byte| length << 7 | u64::from(byte & 0x7f));
    rest.split_off(..usize::try_from(length).ok()?)
}
