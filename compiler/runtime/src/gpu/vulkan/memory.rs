//! Buffers, each with its own memory.

use ash::vk;

use super::failed;
use crate::gpu::Result;

#[derive(Clone, Copy)]
pub(crate) struct Buffer {
    pub raw: vk::Buffer,
    memory: vk::DeviceMemory,
    pub bytes: u64,
}

impl Buffer {
    /// `needed` are the properties that its memory must have, and `wanted` further ones that it should.
    pub(crate) fn new(
        device: &ash::Device,
        kinds: &[vk::MemoryType],
        bytes: u64,
        [needed, wanted]: [vk::MemoryPropertyFlags; 2],
    ) -> Result<Buffer> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER
            | vk::BufferUsageFlags::TRANSFER_SRC
            | vk::BufferUsageFlags::TRANSFER_DST;
        // SAFETY: the size is not zero, the memory is of a kind and size that the buffer asks for, and what has been made
        // is destroyed if a later step fails.
        unsafe {
            let raw = device
                .create_buffer(&vk::BufferCreateInfo::default().size(bytes).usage(usage), None)
                .map_err(failed)?;
            let (mut buffer, requirements) =
                (Buffer { raw, memory: vk::DeviceMemory::null(), bytes }, device.get_buffer_memory_requirements(raw));
            let find = |flags| {
                let fits = |&at: &usize| {
                    requirements.memory_type_bits >> at & 1 == 1 && kinds[at].property_flags.contains(flags)
                };
                (0..kinds.len()).find(fits)
            };
            let kind = find(needed | wanted).or_else(|| find(needed)).ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
            let bound = kind.and_then(|kind| {
                let allocate =
                    vk::MemoryAllocateInfo::default().allocation_size(requirements.size).memory_type_index(kind as u32);
                buffer.memory = device.allocate_memory(&allocate, None)?;
                device.bind_buffer_memory(raw, buffer.memory, 0)
            });
            bound.inspect_err(|_| buffer.destroy(device)).map(|()| buffer).map_err(failed)
        }
    }

    /// # Safety
    /// The memory is visible to the host and coherent, and the device is not using it.
    pub(crate) unsafe fn with_bytes(&self, device: &ash::Device, access: impl FnOnce(&mut [u8])) -> Result {
        // SAFETY: the caller's promise; the mapping covers the buffer and lasts until `access` has returned.
        unsafe {
            let start = device.map_memory(self.memory, 0, self.bytes, vk::MemoryMapFlags::empty()).map_err(failed)?;
            access(std::slice::from_raw_parts_mut(start.cast(), self.bytes as usize));
            device.unmap_memory(self.memory);
        }
        Ok(())
    }

    /// # Safety
    /// No work that is recorded or running uses the buffer, and it is not used again.
    pub(crate) unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: the caller's promise.
        unsafe {
            device.destroy_buffer(self.raw, None);
            device.free_memory(self.memory, None);
        }
    }
}
