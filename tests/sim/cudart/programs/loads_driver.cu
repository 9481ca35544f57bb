// Reaches for the driver at run time, as closed libraries do.
#include <dlfcn.h>

int main() { return cudaSetDevice(0) == cudaSuccess && dlopen("libcuda.so.1", RTLD_NOW) ? 0 : 1; }
