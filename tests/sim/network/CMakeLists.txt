find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)

warpline_tests(network warpline::network onnx_proto)
