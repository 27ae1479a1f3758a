//! The Vulkan loader, and the devices that it finds.

use std::sync::OnceLock;

use ash::vk;

use super::failed;
use crate::gpu::{Class, Info, Result};

/// Kernels index buffers with 32 bits.
const LARGEST_BUFFER: u64 = 1 << 31;
/// Mesa's LLVM code for CPUs guards against endless loops with one counter of this size.
const LAVAPIPE_LOOP_LIMIT: i64 = 65535;

/// It lasts as long as the process, since drivers take badly to being unloaded while other threads load them.
pub(crate) struct Instance {
    _entry: ash::Entry,
    pub raw: ash::Instance,
    pub devices: Vec<Physical>,
}

pub(crate) struct Physical {
    pub raw: vk::PhysicalDevice,
    pub info: Info,
    pub queue_family: u32,
    /// The nanoseconds of a tick and the valid bits of a timestamp, which are 0 if the device has no clock.
    pub clock: (f64, u32),
}

impl Instance {
    pub(crate) fn get() -> Result<&'static Instance> {
        static INSTANCE: OnceLock<Result<Instance>> = OnceLock::new();
        INSTANCE.get_or_init(Instance::create).as_ref().map_err(String::clone)
    }

    fn create() -> Result<Instance> {
        let advice = "install your GPU's driver, or mesa-vulkan-drivers to run on the CPU";
        let missing = |why: &str| format!("no Vulkan driver was found ({why}); {advice}");
        // SAFETY: this loads the system's Vulkan loader, which is kept for as long as its functions can be called.
        let entry = unsafe { ash::Entry::load() }.map_err(|_| missing("libvulkan cannot be loaded"))?;
        let application = vk::ApplicationInfo::default().application_name(c"rilm").api_version(vk::API_VERSION_1_1);
        let create = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: `create` and what it points to outlive the call.
        let raw = unsafe { entry.create_instance(&create, None) }.map_err(|error| match error {
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => missing("the loader knows of none"),
            _ => failed(error),
        })?;
        // SAFETY: the instance is live.
        let found = unsafe { raw.enumerate_physical_devices() }.unwrap_or_default();
        let devices: Vec<_> = found.into_iter().filter_map(|device| Physical::of(&raw, device)).collect();
        if devices.is_empty() {
            return Err(missing("no device has Vulkan 1.1 and a compute queue"));
        }
        Ok(Instance { _entry: entry, raw, devices })
    }
}

impl Physical {
    fn of(instance: &ash::Instance, raw: vk::PhysicalDevice) -> Option<Physical> {
        // SAFETY: the device is one of this instance's.
        let (properties, features, families, extensions) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_features(raw),
                instance.get_physical_device_queue_family_properties(raw),
                instance.enumerate_device_extension_properties(raw).ok()?,
            )
        };
        let computes = |family: &vk::QueueFamilyProperties| family.queue_flags.contains(vk::QueueFlags::COMPUTE);
        let family = families.iter().position(computes).filter(|_| properties.api_version >= vk::API_VERSION_1_1)?;
        let (mut subgroups, mut floats) = Default::default();
        let mut more = vk::PhysicalDeviceProperties2::default()
            .push_next::<vk::PhysicalDeviceSubgroupProperties<'_>>(&mut subgroups);
        if extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(ash::khr::shader_float_controls::NAME)) {
            more = more.push_next::<vk::PhysicalDeviceFloatControlsProperties<'_>>(&mut floats);
        }
        // SAFETY: the device has Vulkan 1.1, and the extension of each structure in the chain.
        unsafe { instance.get_physical_device_properties2(raw, &mut more) };
        let exact = [
            (32, floats.shader_signed_zero_inf_nan_preserve_float32),
            (64, floats.shader_signed_zero_inf_nan_preserve_float64),
        ];
        let (name, limits) =
            (properties.device_name_as_c_str().ok()?.to_string_lossy().into_owned(), properties.limits);
        let info = Info {
            class: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => Class::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => Class::Integrated,
                vk::PhysicalDeviceType::VIRTUAL_GPU => Class::Virtual,
                _ => Class::Software,
            },
            most_threads: limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]),
            workgroup_bytes: limits.max_compute_shared_memory_size,
            largest_buffer: LARGEST_BUFFER.min(limits.max_storage_buffer_range.into()),
            most_buffers: limits
                .max_per_stage_descriptor_storage_buffers
                .min(limits.max_descriptor_set_storage_buffers),
            most_scalar_bytes: limits.max_push_constants_size,
            has_subgroups: subgroups.supported_stages.contains(vk::ShaderStageFlags::COMPUTE)
                && subgroups.supported_operations.contains(vk::SubgroupFeatureFlags::ARITHMETIC),
            has_f64: features.shader_float64 != 0,
            has_i64: features.shader_int64 != 0,
            exact_floats: exact.iter().filter(|(_, is_kept)| *is_kept != 0).map(|(width, _)| *width).collect(),
            loop_limit: name.starts_with("llvmpipe").then_some(LAVAPIPE_LOOP_LIMIT),
            name,
        };
        let clock = (limits.timestamp_period.into(), families[family].timestamp_valid_bits);
        Some(Physical { raw, info, queue_family: family as u32, clock })
    }

    /// Out-of-bounds accesses are made harmless, which every device can do.
    pub(crate) fn connect(&self, instance: &Instance) -> Result<ash::Device> {
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(self.queue_family).queue_priorities(&[1.0])];
        let features = vk::PhysicalDeviceFeatures::default()
            .robust_buffer_access(true)
            .shader_float64(self.info.has_f64)
            .shader_int64(self.info.has_i64);
        let extensions = [ash::khr::shader_float_controls::NAME.as_ptr()];
        let create = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&features)
            .enabled_extension_names(&extensions[..self.info.exact_floats.len().min(1)]);
        // SAFETY: the device has the queue, the features and the extension that are asked for.
        unsafe { instance.raw.create_device(self.raw, &create, None) }.map_err(failed)
    }
}
