//! The SPIR-V back end. [`generate`] translates the kernels and scalar functions of a mapped module, for Vulkan or for
//! OpenCL, and [`serialize`] writes out a `spirv.module`.

mod assembly;
mod generate;
mod serialize;

use rspirv::binary::{Assemble, Disassemble};
use rspirv::dr;

pub use generate::{Api, Contents, generate, has_instruction};
pub use serialize::serialize;

/// A finished module.
pub struct Binary {
    module: dr::Module,
}

impl Binary {
    fn words(&self) -> Vec<u32> {
        self.module.assemble()
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.words().into_iter().flat_map(u32::to_le_bytes).collect()
    }

    pub fn text(&self) -> String {
        self.module.disassemble() + "\n"
    }

    /// Such as `1.3`.
    pub fn version(&self) -> String {
        let (major, minor) = self.module.header.as_ref().map_or((1, 0), dr::ModuleHeader::version);
        format!("{major}.{minor}")
    }

    pub fn capabilities(&self) -> Vec<String> {
        self.module.capabilities.iter().map(|it| format!("{:?}", it.operands[0].unwrap_capability())).collect()
    }

    pub fn extensions(&self) -> Vec<&str> {
        self.module.extensions.iter().map(|it| it.operands[0].unwrap_literal_string()).collect()
    }
}
