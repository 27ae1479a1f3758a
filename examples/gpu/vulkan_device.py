"""The first Vulkan device, with buffers that the host can map. It waits for each dispatch, to stay short."""

import ctypes
import struct
from ctypes import addressof, byref, c_float, c_uint32, c_uint64, c_void_p, create_string_buffer
from typing import Any

COMPUTE_QUEUE, COMPUTE_STAGE, COMPUTE_BIND_POINT, STORAGE_USAGE, STORAGE_DESCRIPTOR = 2, 0x20, 1, 0x20, 7
VISIBLE_AND_COHERENT, WHOLE_SIZE = 6, 2**64 - 1
SHADER_STAGE, HOST_STAGE, SHADER_WRITE, SHADER_AND_HOST_ACCESS = 0x800, 0x4000, 0x40, 0x6060
# Positions in VkPhysicalDeviceFeatures.
FEATURE_COUNT, FEATURES = 55, {"Float64": 39, "Int64": 40}

Buffer = tuple[c_uint64, c_uint64, int]  # With its memory, and its address.
Pipeline = tuple[c_uint64, c_uint64, c_uint64]  # With its layout, and that of its descriptor set.


def record(*fields: Any) -> ctypes.Structure:
    """A C struct. A Python integer is a uint32_t, None is a null pointer, and bytes or an array are pointed to."""
    kept = [create_string_buffer(field) if isinstance(field, bytes) else field for field in fields]
    values = [c_uint32(field) if isinstance(field, int) else c_void_p() if field is None
              else c_void_p(addressof(field)) if isinstance(field, ctypes.Array) else field for field in kept]

    class Record(ctypes.Structure):
        _fields_ = [(f"field{position}", type(value)) for position, value in enumerate(values)]

    made = Record(*values)
    made.kept = kept
    return made


def info(structure_type: int, *fields: Any) -> ctypes.Structure:
    return record(structure_type, None, *fields)


def array(*items: Any) -> Any:
    """A C array of records or ctypes values that have one layout."""
    made: Any = create_string_buffer(b"".join(map(bytes, items)))
    made.kept = items
    return made


class VulkanDevice:
    def __init__(self, code: bytes, requirements: dict[str, list[str]]) -> None:
        self.library, self.device = ctypes.CDLL("libvulkan.so.1"), c_uint64()
        self.pipelines: dict[str, Pipeline] = {}
        instance = self.create("Instance", info(1, 0, array(info(0, b"host", 0, None, 0, 1 << 22 | 1 << 12)), 0, None, 0, None))
        physical, count = c_uint64(), c_uint32(1)
        self.library.vkEnumeratePhysicalDevices(instance, byref(count), byref(physical))
        families, count, memory = (c_uint32 * 6 * 16)(), c_uint32(16), (c_uint32 * 130)()
        self.library.vkGetPhysicalDeviceQueueFamilyProperties(physical, byref(count), families)
        self.library.vkGetPhysicalDeviceMemoryProperties(physical, memory)
        self.memory_flags = memory[1:1 + 2 * memory[0]:2]
        family = next(position for position in range(count.value) if families[position][0] & COMPUTE_QUEUE)
        features = (c_uint32 * FEATURE_COUNT)()
        for capability in FEATURES.keys() & requirements["capabilities"]:
            features[FEATURES[capability]] = 1
        names = [record(name.replace("SPV_KHR_", "VK_KHR_shader_").encode()) for name in requirements["extensions"]]
        queues = array(info(2, 0, family, 1, array(c_float(1))))
        self.device = self.create("Device", info(3, 0, 1, queues, 0, None, len(names), array(*names), features), physical)
        self.queue, self.commands = c_uint64(), c_uint64()
        self.library.vkGetDeviceQueue(self.device, family, 0, byref(self.queue))
        self.shader = self.create("ShaderModule", info(16, 0, c_uint64(len(code)), code))
        self.command_pool = self.create("CommandPool", info(39, 0, family))
        self.call("AllocateCommandBuffers", self.device, byref(info(40, self.command_pool, 0, 1)), byref(self.commands))
        self.descriptor_pool = self.create("DescriptorPool", info(33, 0, 1, 1, array(record(STORAGE_DESCRIPTOR, 1024))))

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, "vk" + name)(*arguments):
            raise RuntimeError(f"vk{name} failed with {status}")

    def create(self, kind: str, description: ctypes.Structure, owner: c_uint64 | None = None) -> c_uint64:
        made, owner = c_uint64(), owner or self.device
        self.call("Create" + kind, *([owner] if owner else []), byref(description), None, byref(made))
        return made

    def allocate(self, size: int) -> Buffer:
        buffer = self.create("Buffer", info(12, 0, c_uint64(size), STORAGE_USAGE, 0, 0, None))
        needs, memory, address = create_string_buffer(24), c_uint64(), c_void_p()
        self.library.vkGetBufferMemoryRequirements(self.device, buffer, needs)
        needed, _, allowed = struct.unpack_from("QQI", needs)
        kind = next(position for position, flags in enumerate(self.memory_flags)
                    if allowed >> position & 1 and flags & VISIBLE_AND_COHERENT == VISIBLE_AND_COHERENT)
        self.call("AllocateMemory", self.device, byref(info(5, c_uint64(needed), kind)), None, byref(memory))
        self.call("BindBufferMemory", self.device, buffer, memory, c_uint64(0))
        self.call("MapMemory", self.device, memory, c_uint64(0), c_uint64(WHOLE_SIZE), 0, byref(address))
        return buffer, memory, address.value or 0

    def free(self, buffer: Buffer) -> None:
        self.library.vkDestroyBuffer(self.device, buffer[0], None)
        self.library.vkFreeMemory(self.device, buffer[1], None)

    def write(self, buffer: Buffer, start: int, data: bytes) -> None:
        ctypes.memmove(buffer[2] + start, data, len(data))

    def read(self, buffer: Buffer, start: int, size: int) -> bytes:
        return ctypes.string_at(buffer[2] + start, size)

    def compile(self, entry: dict[str, Any], constant_bytes: int) -> Pipeline:
        bindings = [record(each["binding"], STORAGE_DESCRIPTOR, 1, COMPUTE_STAGE, None) for each in entry["bindings"]]
        set_layout = self.create("DescriptorSetLayout", info(32, 0, len(bindings), array(*bindings)))
        ranges = array(record(COMPUTE_STAGE, 0, constant_bytes))
        layout = self.create("PipelineLayout", info(30, 0, 1, array(set_layout), int(constant_bytes > 0), ranges))
        stage, pipeline = info(18, 0, COMPUTE_STAGE, self.shader, entry["name"].encode(), None), c_uint64()
        description = info(29, 0, stage, layout, c_uint64(), 0)
        self.call("CreateComputePipelines", self.device, c_uint64(), 1, byref(description), None, byref(pipeline))
        return pipeline, layout, set_layout

    def dispatch(self, entry: dict[str, Any], workgroups: list[int], buffers: list[Buffer], constants: list[bytes]) -> None:
        pushed, vk, commands, bound = b"".join(constants), self.library, self.commands, c_uint64()
        if entry["name"] not in self.pipelines:
            self.pipelines[entry["name"]] = self.compile(entry, len(pushed))
        pipeline, layout, set_layout = self.pipelines[entry["name"]]
        wanted = info(34, self.descriptor_pool, 1, array(set_layout))
        self.call("AllocateDescriptorSets", self.device, byref(wanted), byref(bound))
        for each, (buffer, _, _) in zip(entry["bindings"], buffers):
            whole = array(record(buffer, c_uint64(0), c_uint64(WHOLE_SIZE)))
            write = info(35, bound, each["binding"], 0, 1, STORAGE_DESCRIPTOR, None, whole, None)
            vk.vkUpdateDescriptorSets(self.device, 1, byref(write), 0, None)
        self.call("BeginCommandBuffer", commands, byref(info(42, 0, None)))
        vk.vkCmdBindPipeline(commands, COMPUTE_BIND_POINT, pipeline)
        vk.vkCmdBindDescriptorSets(commands, COMPUTE_BIND_POINT, layout, 0, 1, byref(bound), 0, None)
        if pushed:
            vk.vkCmdPushConstants(commands, layout, COMPUTE_STAGE, 0, len(pushed), pushed)
        vk.vkCmdDispatch(commands, *workgroups)
        barrier = info(46, SHADER_WRITE, SHADER_AND_HOST_ACCESS)
        vk.vkCmdPipelineBarrier(commands, SHADER_STAGE, SHADER_STAGE | HOST_STAGE, 0, 1, byref(barrier), 0, None, 0, None)
        self.call("EndCommandBuffer", commands)
        self.call("QueueSubmit", self.queue, 1, byref(info(4, 0, None, None, 1, array(commands), 0, None)), c_uint64())
        self.call("QueueWaitIdle", self.queue)
        self.call("ResetCommandPool", self.device, self.command_pool, 0)
        self.call("ResetDescriptorPool", self.device, self.descriptor_pool, 0)
