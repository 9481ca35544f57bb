#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#define CHECK(...)                                              \
  do {                                                          \
    if (!(__VA_ARGS__)) {                                       \
      printf("line %d: %s is false\n", __LINE__, #__VA_ARGS__); \
      exit(9);                                                  \
    }                                                           \
  } while (0)
#define OK(...) CHECK((__VA_ARGS__) == cudaSuccess)

struct Case {
  const char* name;
  void (*run)();
};
#define CASE(name) \
  Case { #name, name }

/// Runs the case that the first argument names, then prints the error that a wait gives.
inline int run_case(char** argv, std::initializer_list<Case> cases) {
  for (const Case& one : cases) {
    if (strcmp(one.name, argv[1]) != 0) continue;
    one.run();
    const cudaError_t earlier = cudaGetLastError(), error = cudaDeviceSynchronize();
    printf("%s\n", cudaGetErrorName(error == cudaSuccess ? earlier : error));
    return 0;
  }
  return 8;
}

template <class T = int>
T* managed(size_t count = 1) {
  T* values = nullptr;
  OK(cudaMallocManaged(&values, count * sizeof(T)));
  memset(values, 0, count * sizeof(T));
  return values;
}
