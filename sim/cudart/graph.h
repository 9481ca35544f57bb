#pragma once

#include <span>
#include <vector>

#include "sim/cudart/work.h"

namespace warpline::cudart {

/// cudaGraphNode_t. It names the same node in every copy of its graph.
enum class GraphNode : std::uintptr_t {};

/// Pieces of work and the order between them.
class Graph {
 public:
  GraphNode add(Work work, std::span<const GraphNode> after);
  void replace(GraphNode node, Work work);
  /// Takes the work of a graph with the same nodes and edges, added in the same order. False for any other graph.
  bool update(const Graph& other);

  std::vector<GraphNode> nodes() const;

  /// Queues it all after what is in `stream`, and ahead of what follows. Branches get streams of their own.
  void operator()(Device& device, StreamId stream) const;

 private:
  struct Node {
    GraphNode handle;
    Work work;
    std::vector<size_t> after;  ///< always earlier nodes
  };

  size_t index_of(GraphNode node) const;

  std::vector<Node> nodes_;
};

}  // namespace warpline::cudart
