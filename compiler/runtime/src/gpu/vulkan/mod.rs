//! A Vulkan device. Work is recorded into one command buffer, which runs when the host needs a result or it is full.

mod instance;
mod memory;
mod pipeline;

use std::time::Duration;

use ash::vk;

use self::instance::{Instance, Physical};
use self::memory::Buffer;
use self::pipeline::Pipeline;
use super::{Argument, Code, Gpu, Handle, Info, Result, choose};

/// What one command buffer may hold.
const MOST_LAUNCHES: u32 = 256;
const MOST_DESCRIPTORS: u32 = 4096;
/// Freed buffers are kept for reuse, and staging buffers until their copies have run, up to so many and so large.
const MOST_IDLE: (usize, u64) = (512, 1 << 30);

type Flags = vk::MemoryPropertyFlags;

fn failed(error: vk::Result) -> String {
    match error {
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => "the Vulkan device is out of memory".to_owned(),
        _ => format!("Vulkan failed with {error:?}"),
    }
}

pub(crate) fn devices() -> Result<Vec<Info>> {
    Ok(Instance::get()?.devices.iter().map(|device| device.info.clone()).collect())
}

pub(crate) struct Vulkan {
    physical: &'static Physical,
    device: ash::Device,
    queue: vk::Queue,
    memory_kinds: Vec<vk::MemoryType>,
    command_pool: vk::CommandPool,
    descriptor_pool: vk::DescriptorPool,
    timestamps: vk::QueryPool,
    commands: vk::CommandBuffer,
    is_recording: bool,
    /// What has been recorded.
    launches: u32,
    descriptors: u32,
    /// In ticks, once timing has started.
    kernel_time: Option<u64>,
    buffers: Vec<Option<Buffer>>,
    spare: Vec<Buffer>,
    staging: Vec<Buffer>,
    pipelines: Vec<Pipeline>,
}

impl Vulkan {
    pub(crate) fn open(wanted: Option<&str>) -> Result<Vulkan> {
        let instance = Instance::get()?;
        let physical = &instance.devices[choose(&devices()?, wanted)?];
        let device = physical.connect(instance)?;
        // SAFETY: the device was made with this queue.
        let (queue, memory) = unsafe {
            (
                device.get_device_queue(physical.queue_family, 0),
                instance.raw.get_physical_device_memory_properties(physical.raw),
            )
        };
        let (command_pool, descriptor_pool, timestamps, commands, buffers, spare, staging, pipelines) =
            Default::default();
        let mut vulkan = Vulkan {
            physical,
            device,
            queue,
            memory_kinds: memory.memory_types_as_slice().to_vec(),
            command_pool,
            descriptor_pool,
            timestamps,
            commands,
            is_recording: false,
            launches: 0,
            descriptors: 0,
            kernel_time: None,
            buffers,
            spare,
            staging,
            pipelines,
        };
        vulkan.create_pools().map_err(failed)?;
        Ok(vulkan)
    }

    fn create_pools(&mut self) -> ash::prelude::VkResult<()> {
        let sizes =
            [vk::DescriptorPoolSize { ty: vk::DescriptorType::STORAGE_BUFFER, descriptor_count: MOST_DESCRIPTORS }];
        let descriptors = vk::DescriptorPoolCreateInfo::default().max_sets(MOST_LAUNCHES).pool_sizes(&sizes);
        let commands = vk::CommandPoolCreateInfo::default().queue_family_index(self.physical.queue_family);
        let queries =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2 * MOST_LAUNCHES);
        // SAFETY: the device is live, and each structure outlives its call.
        unsafe {
            self.descriptor_pool = self.device.create_descriptor_pool(&descriptors, None)?;
            self.timestamps = self.device.create_query_pool(&queries, None)?;
            self.command_pool = self.device.create_command_pool(&commands, None)?;
            let allocate =
                vk::CommandBufferAllocateInfo::default().command_pool(self.command_pool).command_buffer_count(1);
            self.commands = self.device.allocate_command_buffers(&allocate)?[0];
        }
        Ok(())
    }

    /// Readies the command buffer for a command that sees all that came before it.
    fn record(&mut self, stage: vk::PipelineStageFlags, access: vk::AccessFlags) -> Result {
        let writes = vk::AccessFlags::SHADER_WRITE | vk::AccessFlags::TRANSFER_WRITE;
        let earlier = vk::PipelineStageFlags::COMPUTE_SHADER | vk::PipelineStageFlags::TRANSFER;
        let barrier = vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(access);
        // SAFETY: the command buffer is recording, or else has been reset.
        unsafe {
            if !self.is_recording {
                let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
                self.device.begin_command_buffer(self.commands, &begin).map_err(failed)?;
                self.device.cmd_reset_query_pool(self.commands, self.timestamps, 0, 2 * MOST_LAUNCHES);
                self.is_recording = true;
            }
            self.device.cmd_pipeline_barrier(
                self.commands,
                earlier,
                stage,
                vk::DependencyFlags::empty(),
                &[barrier],
                &[],
                &[],
            );
        }
        Ok(())
    }

    /// Runs what has been recorded, and waits for it.
    fn flush(&mut self) -> Result {
        if !self.is_recording {
            return Ok(());
        }
        self.record(vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ)?;
        self.is_recording = false;
        let mut ticks = vec![0_u64; if self.kernel_time.is_some() { 2 * self.launches as usize } else { 0 }];
        (self.launches, self.descriptors) = (0, 0);
        let submit = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&self.commands));
        // SAFETY: all that the commands use is live, and nothing is reset or destroyed until the queue is idle.
        unsafe {
            self.device.end_command_buffer(self.commands).map_err(failed)?;
            self.device.queue_submit(self.queue, &[submit], vk::Fence::null()).map_err(failed)?;
            self.device.queue_wait_idle(self.queue).map_err(failed)?;
            if !ticks.is_empty() {
                let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
                self.device.get_query_pool_results(self.timestamps, 0, &mut ticks, flags).map_err(failed)?;
            }
            self.device.reset_command_pool(self.command_pool, vk::CommandPoolResetFlags::empty()).map_err(failed)?;
            self.device
                .reset_descriptor_pool(self.descriptor_pool, vk::DescriptorPoolResetFlags::empty())
                .map_err(failed)?;
            self.staging.drain(..).for_each(|buffer| buffer.destroy(&self.device));
        }
        let valid = u64::MAX.unbounded_shr(64 - self.physical.clock.1);
        let spent: u64 = ticks.chunks(2).map(|pair| pair[1].wrapping_sub(pair[0]) & valid).sum();
        self.kernel_time = self.kernel_time.map(|total| total + spent);
        Ok(())
    }

    /// Destroys the buffers that the program is done with.
    fn trim(&mut self) -> Result {
        self.flush()?;
        // SAFETY: no work is recorded or running.
        self.spare.drain(..).for_each(|buffer| unsafe { buffer.destroy(&self.device) });
        Ok(())
    }

    fn new_buffer(&mut self, bytes: u64, flags: [Flags; 2]) -> Result<Buffer> {
        let idle = self.spare.iter().chain(&self.staging).map(|buffer| buffer.bytes);
        if idle.clone().count() > MOST_IDLE.0 || idle.sum::<u64>() > MOST_IDLE.1 {
            self.trim()?;
        }
        Buffer::new(&self.device, &self.memory_kinds, bytes, flags).or_else(|_| {
            self.trim()?;
            Buffer::new(&self.device, &self.memory_kinds, bytes, flags)
        })
    }

    fn buffer(&self, handle: Handle) -> Buffer {
        self.buffers[handle].expect("the buffer is live")
    }

    fn copy(&mut self, from: Buffer, to: Buffer) -> Result {
        self.record(
            vk::PipelineStageFlags::TRANSFER,
            vk::AccessFlags::TRANSFER_READ | vk::AccessFlags::TRANSFER_WRITE,
        )?;
        let region = vk::BufferCopy::default().size(from.bytes.min(to.bytes));
        // SAFETY: the command buffer is recording, and both buffers hold the region.
        unsafe { self.device.cmd_copy_buffer(self.commands, from.raw, to.raw, &[region]) };
        Ok(())
    }

    fn bind(&mut self, pipeline: Pipeline, buffers: &[vk::DescriptorBufferInfo]) -> Result {
        let layouts = [pipeline.bindings];
        let allocate =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.descriptor_pool).set_layouts(&layouts);
        // SAFETY: the command buffer is recording, the pool has room, and there is a live buffer for each binding.
        unsafe {
            let sets = self.device.allocate_descriptor_sets(&allocate).map_err(failed)?;
            let write = |(binding, buffer)| {
                let write = vk::WriteDescriptorSet::default().dst_set(sets[0]).dst_binding(binding);
                write.descriptor_type(vk::DescriptorType::STORAGE_BUFFER).buffer_info(buffer)
            };
            self.device.update_descriptor_sets(&(0..).zip(buffers.chunks(1)).map(write).collect::<Vec<_>>(), &[]);
            self.device.cmd_bind_pipeline(self.commands, vk::PipelineBindPoint::COMPUTE, pipeline.raw);
            self.device.cmd_bind_descriptor_sets(
                self.commands,
                vk::PipelineBindPoint::COMPUTE,
                pipeline.layout,
                0,
                &sets,
                &[],
            );
        }
        Ok(())
    }

    /// Writes the time at which all earlier commands are done.
    fn stamp(&self, query: u32) {
        if self.kernel_time.is_some() {
            // SAFETY: the command buffer is recording, and has reset this query.
            unsafe {
                self.device.cmd_write_timestamp(
                    self.commands,
                    vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                    self.timestamps,
                    query,
                )
            };
        }
    }
}

impl Gpu for Vulkan {
    fn info(&self) -> &Info {
        &self.physical.info
    }

    /// Kernels read whole words.
    fn allocate(&mut self, bytes: usize) -> Result<Handle> {
        let bytes = bytes.max(1).next_multiple_of(4) as u64;
        let buffer = match self.spare.iter().rposition(|buffer| buffer.bytes == bytes) {
            Some(position) => self.spare.swap_remove(position),
            None => self.new_buffer(bytes, [Flags::empty(), Flags::DEVICE_LOCAL])?,
        };
        let handle = self.buffers.iter().position(Option::is_none).unwrap_or(self.buffers.len());
        self.buffers.resize(self.buffers.len().max(handle + 1), None);
        self.buffers[handle] = Some(buffer);
        Ok(handle)
    }

    fn free(&mut self, buffer: Handle) {
        self.spare.extend(self.buffers[buffer].take());
    }

    fn upload(&mut self, buffer: Handle, bytes: &[u8]) -> Result {
        let staging =
            self.new_buffer(self.buffer(buffer).bytes, [Flags::HOST_VISIBLE | Flags::HOST_COHERENT, Flags::empty()])?;
        self.staging.push(staging);
        // SAFETY: the buffer is new, and its memory is of that kind.
        unsafe { staging.with_bytes(&self.device, |mapped| mapped[..bytes.len()].copy_from_slice(bytes)) }?;
        self.copy(staging, self.buffer(buffer))
    }

    fn download(&mut self, buffer: Handle, bytes: &mut [u8]) -> Result {
        let staging = self
            .new_buffer(self.buffer(buffer).bytes, [Flags::HOST_VISIBLE | Flags::HOST_COHERENT, Flags::HOST_CACHED])?;
        let copied = self.copy(self.buffer(buffer), staging).and_then(|()| self.flush());
        self.staging.push(staging);
        // SAFETY: the copy is done, and the memory is of that kind.
        copied.and_then(|()| unsafe {
            staging.with_bytes(&self.device, |mapped| bytes.copy_from_slice(&mapped[..bytes.len()]))
        })
    }

    fn load(&mut self, code: &Code<'_>) -> Result<Handle> {
        let mut pipeline = Pipeline::default();
        let created = pipeline.create(&self.device, code);
        self.pipelines.push(pipeline);
        created.map(|()| self.pipelines.len() - 1)
    }

    fn launch(&mut self, kernel: Handle, [x, y, z]: [u32; 3], arguments: &[Argument]) -> Result {
        let (pipeline, mut buffers, mut scalars) = (self.pipelines[kernel], Vec::new(), Vec::new());
        for &argument in arguments {
            match argument {
                Argument::Buffer(handle) => {
                    buffers.push(
                        vk::DescriptorBufferInfo::default().buffer(self.buffer(handle).raw).range(vk::WHOLE_SIZE),
                    );
                }
                Argument::Scalar { bits, bytes } => scalars.extend(&bits.to_le_bytes()[..bytes as usize]),
            }
        }
        if self.launches == MOST_LAUNCHES || self.descriptors + buffers.len() as u32 > MOST_DESCRIPTORS {
            self.flush()?;
        }
        self.record(
            vk::PipelineStageFlags::COMPUTE_SHADER,
            vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE,
        )?;
        self.bind(pipeline, &buffers)?;
        self.stamp(2 * self.launches);
        // SAFETY: the pipeline and its buffers are bound, and its layout has room for the scalars.
        unsafe {
            if !scalars.is_empty() {
                self.device.cmd_push_constants(
                    self.commands,
                    pipeline.layout,
                    vk::ShaderStageFlags::COMPUTE,
                    0,
                    &scalars,
                );
            }
            self.device.cmd_dispatch(self.commands, x, y, z);
        }
        self.stamp(2 * self.launches + 1);
        self.launches += 1;
        self.descriptors += buffers.len() as u32;
        Ok(())
    }

    fn take_kernel_time(&mut self) -> Result<Duration> {
        if self.physical.clock.1 == 0 {
            return Err(format!("{} has no timestamps", self.physical.info.name));
        }
        self.flush()?;
        let ticks = self.kernel_time.replace(0).unwrap_or(0);
        Ok(Duration::from_nanos((ticks as f64 * self.physical.clock.0) as u64))
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        let buffers = self.buffers.iter().flatten().chain(&self.spare).chain(&self.staging);
        // SAFETY: every submission was waited for, what is only recorded goes first, and nothing is used again.
        unsafe {
            self.device.destroy_command_pool(self.command_pool, None);
            self.device.destroy_descriptor_pool(self.descriptor_pool, None);
            self.device.destroy_query_pool(self.timestamps, None);
            buffers.for_each(|buffer| buffer.destroy(&self.device));
            self.pipelines.iter().for_each(|pipeline| pipeline.destroy(&self.device));
            self.device.destroy_device(None);
        }
    }
}
