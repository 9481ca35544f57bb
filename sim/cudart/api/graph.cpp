// Graphs of kernels, copies, memsets and host callbacks, captured from streams or built node by node.

#include <algorithm>

#include "sim/cudart/api/copy.h"
#include "sim/cudart/api/launch.h"
#include "sim/cudart/entry.h"
#include "sim/cudart/runtime.h"

namespace warpline::cudart {

/// cudaKernelNodeParams, cudaMemsetParams, cudaHostNodeParams and cudaGraphExecUpdateResultInfo.
struct KernelNode {
  const void* stub;
  isa::Dim3 grid, block;
  unsigned shared_bytes;
  void** arguments;
};
struct MemsetNode {
  void* to;
  size_t pitch;
  unsigned value, element_bytes;
  size_t width, height;
};
struct HostNode {
  void (*callback)(void*);
  void* data;
};
struct UpdateResult {
  enum { Done = 0, TopologyChanged = 2 } result;
  GraphNode culprit, culprit_source;
};

namespace {

Work node_work(const KernelNode& node) {
  return launch_work(node.stub, node.grid, node.block, node.arguments, node.shared_bytes);
}

Work node_work(const BoxCopy& node) { return copy_work(node); }

Work node_work(const HostNode& node) {
  return host_work([node] { node.callback(node.data); });
}

/// Elements wider than a byte are filled a column of bytes at a time, unless all their bytes are alike.
Work node_work(const MemsetNode& node) {
  require(node.element_bytes == 1 || node.element_bytes == 2 || node.element_bytes == 4);
  const size_t row_bytes = node.width * node.element_bytes;
  std::vector<Work> steps = {fill_work({node.to, node.pitch}, static_cast<int>(node.value), {row_bytes, node.height})};
  for (unsigned i = 1; i < node.element_bytes; ++i) {
    const std::uint8_t byte = node.value >> 8 * i;
    for (size_t row = 0; row < node.height && byte != static_cast<std::uint8_t>(node.value); ++row) {
      steps.push_back(
          fill_work({static_cast<char*>(node.to) + row * node.pitch + i, node.element_bytes}, byte, {1, node.width}));
    }
  }
  return [steps](Device& device, StreamId stream) {
    for (const Work& step : steps) step(device, stream);
  };
}

void add_work(GraphNode* node, GraphHandle graph, const GraphNode* after, size_t count, Work work) {
  at(node) = context().graphs[graph].add(std::move(work), {after, count});
}

template <class Description>
void add_node(GraphNode* node, GraphHandle graph, const GraphNode* after, size_t count,
              const Description* description) {
  add_work(node, graph, after, count, node_work(at(description)));
}

template <class Description>
void set_node(GraphHandle graph, GraphNode node, const Description* description) {
  context().graphs[graph].replace(node, node_work(at(description)));
}

}  // namespace

CUDA_STREAM_API(cudaStreamBeginCapture, Stream stream, int /*mode*/) { context().streams.begin_capture(stream); }

CUDA_STREAM_API(cudaStreamIsCapturing, Stream stream, int* status) { at(status) = context().streams.capturing(stream); }

CUDA_STREAM_API(cudaStreamEndCapture, Stream stream, GraphHandle* graph) {
  at(graph) = context().graphs.add(context().streams.end_capture(stream));
}

CUDA_API(cudaGraphCreate, GraphHandle* graph, unsigned /*flags*/) { at(graph) = context().graphs.add({}); }

CUDA_API(cudaGraphClone, GraphHandle* copy, GraphHandle graph) {
  at(copy) = context().graphs.add(context().graphs[graph]);
}
CUDA_EXPORT(cudaGraphInstantiate, cudaGraphClone, false)
CUDA_EXPORT(cudaGraphInstantiateWithFlags, cudaGraphClone, false)

CUDA_API(cudaGraphDestroy, GraphHandle graph) { context().graphs.remove(graph); }
CUDA_EXPORT(cudaGraphExecDestroy, cudaGraphDestroy, false)

CUDA_EXPORT(cudaGraphAddKernelNode, add_node<KernelNode>, false)
CUDA_EXPORT(cudaGraphAddMemcpyNode, add_node<BoxCopy>, false)
CUDA_EXPORT(cudaGraphAddMemsetNode, add_node<MemsetNode>, false)
CUDA_EXPORT(cudaGraphAddHostNode, add_node<HostNode>, false)
CUDA_EXPORT(cudaGraphExecKernelNodeSetParams, set_node<KernelNode>, false)
CUDA_EXPORT(cudaGraphExecMemcpyNodeSetParams, set_node<BoxCopy>, false)
CUDA_EXPORT(cudaGraphExecMemsetNodeSetParams, set_node<MemsetNode>, false)
CUDA_EXPORT(cudaGraphExecHostNodeSetParams, set_node<HostNode>, false)

CUDA_API(cudaGraphAddMemcpyNode1D, GraphNode* node, GraphHandle graph, const GraphNode* after, size_t count, void* to,
         const void* from, size_t bytes, Direction direction) {
  add_work(node, graph, after, count, copy_work(BoxCopy::line(to, from, bytes, direction)));
}

CUDA_API(cudaGraphAddChildGraphNode, GraphNode* node, GraphHandle graph, const GraphNode* after, size_t count,
         GraphHandle child) {
  add_work(node, graph, after, count, context().graphs[child]);
}

CUDA_API(cudaGraphAddEmptyNode, GraphNode* node, GraphHandle graph, const GraphNode* after, size_t count) {
  add_work(node, graph, after, count, Graph());
}

CUDA_API(cudaGraphGetNodes, GraphHandle graph, GraphNode* nodes, size_t* count) {
  const std::vector<GraphNode> all = context().graphs[graph].nodes();
  at(count) = nodes ? std::min(at(count), all.size()) : all.size();
  if (nodes) std::copy_n(all.begin(), *count, nodes);
}

CUDA_API(cudaGraphExecUpdate, GraphHandle executable, GraphHandle graph, UpdateResult* outcome) {
  const bool updated = context().graphs[executable].update(context().graphs[graph]);
  at(outcome) = {updated ? UpdateResult::Done : UpdateResult::TopologyChanged};
  require(updated, Error::GraphExecUpdateFailure);
}

CUDA_STREAM_API(cudaGraphUpload, GraphHandle graph, Stream /*stream*/) { context().graphs[graph]; }

CUDA_STREAM_API(cudaGraphLaunch, GraphHandle graph, Stream stream) {
  context().streams.submit(stream, context().graphs[graph]);
}

}  // namespace warpline::cudart
