find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)

# Only ONNX's messages are linked. Its operator tables stop at an old opset and would slow every start.
warpline_library(network PUBLIC warpline::core PRIVATE warpline::workload onnx_proto)
