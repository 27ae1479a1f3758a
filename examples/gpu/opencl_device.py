"""The first OpenCL device, which must take SPIR-V. $OPENCL_LIBRARY names another loader than the system's."""

import ctypes
import os
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

ALL_DEVICES, READ_WRITE = c_uint64(0xFFFFFFFF), c_uint64(1)


class OpenClDevice:
    def __init__(self, code: bytes, _requirements: object) -> None:
        self.library = ctypes.CDLL(os.environ.get("OPENCL_LIBRARY", "libOpenCL.so.1"))
        platform, device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, ALL_DEVICES, 1, byref(device), None)
        self.context = self.create("clCreateContext", None, 1, byref(device), None, None)
        self.queue = self.create("clCreateCommandQueueWithProperties", self.context, device, None)
        self.program = self.create("clCreateProgramWithIL", self.context, code, c_size_t(len(code)))
        self.call("clBuildProgram", self.program, 1, byref(device), b"", None, None)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise RuntimeError(f"{name} failed with {status}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        function, status = getattr(self.library, name), c_int()
        function.restype = c_void_p
        made = c_void_p(function(*arguments, byref(status)))
        if status:
            raise RuntimeError(f"{name} failed with {status.value}")
        return made

    def allocate(self, size: int) -> c_void_p:
        return self.create("clCreateBuffer", self.context, READ_WRITE, c_size_t(size), None)

    def free(self, buffer: c_void_p) -> None:
        self.call("clReleaseMemObject", buffer)

    def write(self, buffer: c_void_p, start: int, data: bytes) -> None:
        self.call("clEnqueueWriteBuffer", self.queue, buffer, 1, c_size_t(start), c_size_t(len(data)), data, 0, None, None)

    def read(self, buffer: c_void_p, start: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        if size:
            self.call("clEnqueueReadBuffer", self.queue, buffer, 1, c_size_t(start), c_size_t(size), data, 0, None, None)
        return data.raw

    def dispatch(self, entry: dict[str, Any], workgroups: list[int], buffers: list[c_void_p], constants: list[bytes]) -> None:
        kernel = self.create("clCreateKernel", self.program, entry["name"].encode())
        for parameter, value in zip(entry["bindings"] + entry["push_constants"], [*map(bytes, buffers), *constants]):
            self.call("clSetKernelArg", kernel, parameter["argument"], c_size_t(len(value)), value)
        local = (c_size_t * 3)(*entry["workgroup_size"])
        whole = (c_size_t * 3)(*(count * size for count, size in zip(workgroups, local)))
        self.call("clEnqueueNDRangeKernel", self.queue, kernel, 3, None, whole, local, 0, None, None)
        self.call("clReleaseKernel", kernel)
