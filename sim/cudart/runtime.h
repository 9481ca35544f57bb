#pragma once

#include <array>
#include <memory>
#include <utility>

#include "sim/cudart/handles.h"
#include "sim/cudart/patience.h"
#include "sim/cudart/registry.h"
#include "sim/cudart/streams.h"
#include "sim/exec/session.h"

namespace warpline::cudart {

/// Which runtime this library stands in for: 12 or 13.
extern const int cuda_major;

enum class Event : std::uintptr_t {};
enum class MemoryPool : std::uintptr_t {};
enum class GraphHandle : std::uintptr_t {};

/// cudaLimit.
enum Limit : unsigned { StackBytes, PrintfBytes, HeapBytes, SyncDepth, PendingLaunches, L2Fetch, PersistingL2, limits };

/// The GPU, and all that cudaDeviceReset takes away with it.
struct Context {
  struct EventState {
    unsigned flags = 0;
    std::optional<Streams::Point> point;
  };
  /// Memory that the program has asked for, and so may give back.
  struct Allocation {
    enum class Owner { Device, Host, Registered };
    Owner owner;
    unsigned flags = 0;
  };
  /// By cudaMemPoolAttr.
  using PoolAttributes = std::array<std::uint64_t, 5>;

  explicit Context(const exec::Setup& setup);

  std::unique_ptr<Device> device;
  Streams streams;
  bool unsaved_launches = false;
  Handles<Event, EventState> events;
  Handles<MemoryPool, PoolAttributes> pools;
  Handles<GraphHandle, Graph> graphs;  ///< an executable graph is a copy of its original
  std::optional<MemoryPool> default_pool, current_pool;
  std::map<DeviceAddress, Allocation> allocations;
  std::vector<DeviceAddress> freed_in_stream;  ///< released when the device is next idle
  std::array<size_t, limits> limit_values = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
  unsigned flags = 0;
  int cache_preference = 0;
};

/// The state of the process. It is used only inside an Entry, and builds its GPU on first use.
class Runtime {
 public:
  static Runtime& instance();

  Registry registry;
  Patience patience;

  const DeviceProperties& properties();
  /// Throws the sticky error after a fault.
  Context& context();

  /// Gives up the work that is queued after a fault, and fails every later use of the context.
  void abandon_work(Error sticky);
  /// Finishes any queued work.
  void drain();
  /// Also hands `exec` the rest of the results. Launches it gets whenever the GPU is idle, in case this never comes.
  void finish();
  void reset();
  /// Queued work runs only when something waits for it, but a program that shares memory with the GPU may poll that
  /// instead. From now on, work is finished once the program has left the GPU alone for a second or two.
  void expect_polling();
  /// Lets other threads use the runtime for a moment. Throws if they meet a fault or reset the GPU.
  void step_aside();

 private:
  bool usable() const;

  std::optional<DeviceProperties> properties_;
  std::unique_ptr<Context> context_;
  Error sticky_ = Error::Success;
  bool used_lately_ = false, expects_polling_ = false;
  int resets_ = 0;
  pid_t owner_ = 0;  ///< a forked child must leave its parent's work alone
};

inline Context& context() { return Runtime::instance().context(); }
inline const DeviceProperties& properties() { return Runtime::instance().properties(); }

/// There is one GPU.
inline void check_device(int ordinal) { require(ordinal == 0, Error::InvalidDevice); }

inline DeviceAddress address_of(const void* pointer) { return reinterpret_cast<DeviceAddress>(pointer); }

/// Writes a line to standard error, after all that the program has printed. A message is given only once.
void warn(const std::string& message);
/// The same, and sets the exit status of `exec`.
void give_verdict(exec::Verdict verdict, const std::string& reason);
/// Fails a call that needs something that is not simulated, such as `cudaMallocArray`.
[[noreturn]] void unsupported(const std::string& feature);

}  // namespace warpline::cudart
