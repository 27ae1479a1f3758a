//! A kernel that the driver has compiled.

use std::ffi::CString;

use ash::vk;

use super::failed;
use crate::gpu::{Code, Result};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

#[derive(Clone, Copy, Default)]
pub(crate) struct Pipeline {
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub bindings: vk::DescriptorSetLayout,
    shader: vk::ShaderModule,
}

impl Pipeline {
    /// After a failure it holds what has been made, and must still be destroyed.
    pub(crate) fn create(&mut self, device: &ash::Device, code: &Code<'_>) -> Result {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(code.bytes)).map_err(|error| error.to_string())?;
        let name = CString::new(code.name).map_err(|error| error.to_string())?;
        let binding = |number| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(number).descriptor_count(1);
            binding.descriptor_type(vk::DescriptorType::STORAGE_BUFFER).stage_flags(COMPUTE)
        };
        let bindings: Vec<_> = (0..code.buffers).map(binding).collect();
        let ranges = [vk::PushConstantRange { stage_flags: COMPUTE, offset: 0, size: code.scalar_bytes }];
        // SAFETY: the code is valid SPIR-V with this entry point and interface, and each structure outlives its call.
        unsafe {
            self.shader = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)
                .map_err(failed)?;
            let create = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            self.bindings = device.create_descriptor_set_layout(&create, None).map_err(failed)?;
            let create = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(std::slice::from_ref(&self.bindings))
                .push_constant_ranges(&ranges[..usize::from(code.scalar_bytes > 0)]);
            self.layout = device.create_pipeline_layout(&create, None).map_err(failed)?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(self.shader).name(&name);
            let create = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[create], None);
            self.raw = made.map_err(|(_, error)| failed(error))?[0];
        }
        Ok(())
    }

    /// # Safety
    /// No work that is recorded or running uses it, and it is not used again.
    pub(crate) unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: the caller's promise. Null handles are ignored.
        unsafe {
            device.destroy_pipeline(self.raw, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.bindings, None);
            device.destroy_shader_module(self.shader, None);
        }
    }
}
