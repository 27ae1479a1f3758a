//! Loading objects into this process, through LLVM's C interface, which inkwell does not cover.

use std::ffi::{CStr, CString, c_void};
use std::ptr::null_mut;

use inkwell::llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::*;

/// Names that no object defines and that were not given are looked up in the process's own libraries.
pub(crate) struct Loader(LLVMOrcLLJITRef);

impl Loader {
    pub(crate) fn new(objects: &[Vec<u8>], symbols: &[(&CStr, *const c_void)]) -> Result<Loader, String> {
        let mut jit = null_mut();
        // SAFETY: every handle comes from the call before it, and LLVM takes over the names, the unit and the buffers.
        unsafe {
            checked(LLVMOrcCreateLLJIT(&mut jit, null_mut()))?;
            let (loader, library) = (Loader(jit), LLVMOrcLLJITGetMainJITDylib(jit));
            let pair = |&(name, address): &(&CStr, *const c_void)| LLVMOrcCSymbolMapPair {
                Name: LLVMOrcLLJITMangleAndIntern(jit, name.as_ptr()),
                Sym: LLVMJITEvaluatedSymbol {
                    Address: address as u64,
                    Flags: LLVMJITSymbolFlags { GenericFlags: 0, TargetFlags: 0 },
                },
            };
            let mut pairs: Vec<_> = symbols.iter().map(pair).collect();
            checked(LLVMOrcJITDylibDefine(library, LLVMOrcAbsoluteSymbols(pairs.as_mut_ptr(), pairs.len())))?;
            for object in objects {
                let buffer =
                    LLVMCreateMemoryBufferWithMemoryRangeCopy(object.as_ptr().cast(), object.len(), c"unit".as_ptr());
                checked(LLVMOrcLLJITAddObjectFile(jit, library, buffer))?;
            }
            Ok(loader)
        }
    }

    pub(crate) fn address(&self, name: &str) -> Result<usize, String> {
        let (name, mut address) = (CString::new(name).map_err(|error| error.to_string())?, 0);
        // SAFETY: the JIT is alive, and the name is a C string.
        unsafe { checked(LLVMOrcLLJITLookup(self.0, &mut address, name.as_ptr()))? };
        Ok(address as usize)
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        // SAFETY: nothing uses the JIT or its code after this.
        _ = unsafe { checked(LLVMOrcDisposeLLJIT(self.0)) };
    }
}

/// # Safety
/// The error is null, or one that nobody else consumes.
unsafe fn checked(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: taking the message consumes the error, and the message is a C string that is ours to free.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}
