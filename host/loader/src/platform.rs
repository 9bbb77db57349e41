//! What a library was built for.

use std::fmt;

use object::{Architecture, BinaryFormat, Object};

use crate::system;

const ARCHITECTURES: &[(Architecture, &str)] = &[
    (Architecture::X86_64, "x86_64"),
    (Architecture::I386, "x86"),
    (Architecture::Aarch64, "aarch64"),
    (Architecture::Arm, "arm"),
    (Architecture::Riscv64, "riscv64"),
    (Architecture::PowerPc64, "powerpc64"),
    (Architecture::LoongArch64, "loongarch64"),
    (Architecture::S390x, "s390x"),
];
const UNKNOWN: &str = "unknown";

/// A system and a processor, shown as `linux-x86_64`, `macos-aarch64` or `windows-x86_64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Platform {
    /// `linux`, `macos` or `windows`. The file format decides, so every ELF system counts as `linux`.
    pub os: &'static str,
    /// The processor, named as in [`std::env::consts::ARCH`], or `unknown`.
    pub arch: &'static str,
}

impl Platform {
    /// That of a sandboxed pack's module, shown as `wasm32`.
    pub const WASM: Self = Self { os: "", arch: "wasm32" };

    /// The platform of this process.
    pub fn host() -> Self {
        let arch = ARCHITECTURES.iter().find(|(_, name)| *name == std::env::consts::ARCH);
        Self::new(system::FORMAT, arch)
    }

    pub(crate) fn of(file: &object::File<'_>) -> Self {
        Self::new(file.format(), ARCHITECTURES.iter().find(|(arch, _)| *arch == file.architecture()))
    }

    fn new(format: BinaryFormat, arch: Option<&(Architecture, &'static str)>) -> Self {
        let os = match format {
            BinaryFormat::Elf => "linux",
            BinaryFormat::MachO => "macos",
            BinaryFormat::Pe => "windows",
            _ => UNKNOWN,
        };
        Self { os, arch: arch.map_or(UNKNOWN, |(_, name)| name) }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::WASM { f.write_str(self.arch) } else { write!(f, "{}-{}", self.os, self.arch) }
    }
}
