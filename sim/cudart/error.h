#pragma once

namespace warpline::cudart {

/// The errors that this runtime gives: name after `cudaError`, NVIDIA's code, and text.
#define WARPLINE_CUDA_ERRORS(X)                                                         \
  X(InvalidValue, 1, "invalid argument")                                                \
  X(MemoryAllocation, 2, "out of memory")                                               \
  X(InitializationError, 3, "initialization error")                                     \
  X(CudartUnloading, 4, "driver shutting down")                                         \
  X(InvalidConfiguration, 9, "invalid configuration argument")                          \
  X(InvalidPitchValue, 12, "invalid pitch argument")                                    \
  X(InvalidSymbol, 13, "invalid device symbol")                                         \
  X(InvalidDevicePointer, 17, "invalid device pointer")                                 \
  X(InvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                    \
  X(InsufficientDriver, 35, "driver too old for this runtime")                          \
  X(DevicesUnavailable, 46, "device busy or unavailable")                               \
  X(MissingConfiguration, 52, "launch without a configuration")                         \
  X(InvalidDeviceFunction, 98, "invalid device function")                               \
  X(NoDevice, 100, "no CUDA-capable device")                                            \
  X(InvalidDevice, 101, "invalid device ordinal")                                       \
  X(NoKernelImageForDevice, 209, "no kernel image for this device")                     \
  X(UnsupportedLimit, 215, "unsupported limit")                                         \
  X(PeerAccessUnsupported, 217, "unsupported peer access")                              \
  X(InvalidResourceHandle, 400, "invalid resource handle")                              \
  X(IllegalState, 401, "operation not possible in this state")                          \
  X(SymbolNotFound, 500, "named symbol not found")                                      \
  X(NotReady, 600, "device not ready")                                                  \
  X(IllegalAddress, 700, "illegal memory access")                                       \
  X(LaunchOutOfResources, 701, "too many resources requested for launch")               \
  X(LaunchTimeout, 702, "launch timed out")                                             \
  X(PeerAccessAlreadyEnabled, 704, "peer access already enabled")                       \
  X(PeerAccessNotEnabled, 705, "peer access not enabled")                               \
  X(Assert, 710, "device-side assert triggered")                                        \
  X(HostMemoryAlreadyRegistered, 712, "host memory already registered")                 \
  X(HostMemoryNotRegistered, 713, "host memory not registered")                         \
  X(HardwareStackError, 714, "hardware stack error")                                    \
  X(IllegalInstruction, 715, "illegal instruction")                                     \
  X(MisalignedAddress, 716, "misaligned address")                                       \
  X(InvalidAddressSpace, 717, "operation not supported on global/shared address space") \
  X(InvalidPc, 718, "invalid program counter")                                          \
  X(LaunchFailure, 719, "unspecified launch failure")                                   \
  X(CooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")            \
  X(NotPermitted, 800, "operation not permitted")                                       \
  X(NotSupported, 801, "operation not supported")                                       \
  X(StreamCaptureUnsupported, 900, "operation not permitted during stream capture")     \
  X(GraphExecUpdateFailure, 910, "graph update not possible")                           \
  X(Unknown, 999, "unknown error")

/// cudaError_t. The runtime's functions throw one, and their exported forms return it.
enum class Error : int {
  Success = 0,
#define WARPLINE_ENUMERATOR(name, code, text) name = (code),
  WARPLINE_CUDA_ERRORS(WARPLINE_ENUMERATOR)
#undef WARPLINE_ENUMERATOR
};

inline void require(bool holds, Error error = Error::InvalidValue) {
  if (!holds) throw error;
}

/// What a caller's pointer points to.
template <class T>
T& at(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// What cudaGetLastError gives next on this thread.
Error& last_error();

}  // namespace warpline::cudart
