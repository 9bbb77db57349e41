//! Whether a file is a whole dynamic library. The system's loader maps one unchecked, and dies of a short one.

use object::pe::ImageSectionHeader;
use object::read::elf::{ElfFile, FileHeader, ProgramHeader, SectionHeader};
use object::{
    File, FileKind, LittleEndian, Object, ObjectKind, ObjectSection, ObjectSegment, SectionKind, elf,
};

use crate::LoadError;
use crate::error::REPLACE;

/// The unit in which file systems lose data.
const BLOCK: usize = 4096;

pub(crate) fn parse(bytes: &[u8]) -> Result<File<'_>, LoadError> {
    const CDYLIB: &str = "use the file that cargo builds for `crate-type = [\"cdylib\"]`";
    match FileKind::parse(bytes) {
        _ if bytes.is_empty() => return Err(LoadError::new("is empty", REPLACE)),
        Ok(FileKind::Elf32 | FileKind::Elf64 | FileKind::MachO32 | FileKind::MachO64) => {}
        Ok(FileKind::Pe32 | FileKind::Pe64) => {}
        Ok(FileKind::MachOFat32 | FileKind::MachOFat64) => {
            return Err(LoadError::new("is a universal binary", "ship one library for each processor"));
        }
        _ => return Err(LoadError::new("is not a dynamic library", REPLACE)),
    }
    let file = File::parse(bytes).map_err(unreadable)?;
    if file.kind() != ObjectKind::Dynamic {
        return Err(LoadError::new("is a program or an object file, not a dynamic library", CDYLIB));
    }
    let inside = |(start, length): (u64, u64)| {
        length == 0 || start.checked_add(length).is_some_and(|end| end <= bytes.len() as u64)
    };
    let segments = file.segments().map(|segment| segment.file_range());
    if !segments.chain(file.sections().filter_map(|section| section.file_range())).all(inside) {
        return Err(cut_short());
    }
    for code in file.sections().filter(|section| section.kind() == SectionKind::Text) {
        code.file_range().map_or(Ok(()), |range| no_hole(bytes, range))?;
    }
    match &file {
        File::Elf32(elf) => check_elf(elf, bytes)?,
        File::Elf64(elf) => check_elf(elf, bytes)?,
        // `object` leaves out the padding of a PE section, which Windows reads.
        File::Pe32(pe) if !pe.section_table().iter().map(padded_range).all(inside) => return Err(cut_short()),
        File::Pe64(pe) if !pe.section_table().iter().map(padded_range).all(inside) => return Err(cut_short()),
        _ => {}
    }
    Ok(file)
}

fn padded_range(section: &ImageSectionHeader) -> (u64, u64) {
    (section.pointer_to_raw_data.get(LittleEndian).into(), section.size_of_raw_data.get(LittleEndian).into())
}

fn check_elf<H: FileHeader>(file: &ElfFile<'_, H>, bytes: &[u8]) -> Result<(), LoadError> {
    let endian = file.endian();
    // Linkers write the section table last, so a zeroed tail shows there. Only its first row is blank.
    for section in file.elf_section_table().iter().skip(1) {
        match section.sh_type(endian) {
            elf::SHT_NULL => return Err(LoadError::damaged("its end is filled with zeros")),
            elf::SHT_RELA | elf::SHT_REL | elf::SHT_DYNSYM => {
                section.file_range(endian).map_or(Ok(()), |range| no_hole(bytes, range))?;
            }
            _ => {}
        }
    }
    let mut linked = false;
    for segment in file.elf_program_headers() {
        let data = segment.data(endian, bytes).map_err(|()| cut_short())?;
        if segment.p_type(endian) == elf::PT_DYNAMIC {
            linked = data.iter().take(8).any(|&byte| byte != 0);
        }
    }
    if linked { Ok(()) } else { Err(LoadError::damaged("its dynamic table is missing")) }
}

/// For parts of a library that never hold a whole block of zeros.
fn no_hole(bytes: &[u8], (start, length): (u64, u64)) -> Result<(), LoadError> {
    let first = start.checked_next_multiple_of(BLOCK as u64).unwrap_or(u64::MAX);
    let part = bytes.get(first as usize..start.saturating_add(length) as usize).unwrap_or_default();
    match part.as_chunks::<BLOCK>().0.iter().position(|block| *block == [0; BLOCK]) {
        Some(index) => {
            Err(LoadError::damaged(format_args!("it has a hole at byte {}", first as usize + index * BLOCK)))
        }
        None => Ok(()),
    }
}

fn cut_short() -> LoadError {
    LoadError::damaged("a part of it lies past the end of the file")
}

pub(crate) fn unreadable(error: object::Error) -> LoadError {
    LoadError::damaged(format_args!("its tables cannot be read ({error})"))
}
