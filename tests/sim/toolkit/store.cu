extern "C" __global__ void NAME(int* to) { *to = 1; }
