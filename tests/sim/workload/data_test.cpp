#include <gmock/gmock.h>

#include <cmath>

#include "sim/core/files.h"
#include "sim/workload/array_files.h"
#include "sim/workload/check.h"
#include "sim/workload/kernel_workload.h"
#include "tests/support/support.h"

namespace warpline::workload {
namespace {

using ::testing::HasSubstr;
using testing::refusal;

Array array_of(const char* type, const Shape& shape, const std::vector<double>& values) {
  Array array(*find_element_type(type), shape);
  for (size_t index = 0; index < array.size(); ++index) array.type().set(array.element(index), values[index]);
  return array;
}

TEST(ArrayFiles, EveryFormatReadsBackWhatWasWritten) {
  const testing::ScratchFolder folder;
  for (const ElementType& type : element_types()) {
    const Array written = array_of(std::string(type.name).c_str(), {2, 1, 3}, {0, 1, 2, 100, 126, 127});
    for (const char* name : {"a.npy", "a.bin", "a.PNG"}) {
      if (type.npy_name.empty() && name == std::string("a.npy")) continue;
      write_array(folder.path() / name, written);
      const Array read = read_array(folder.path() / name, &type, written.shape());
      ASSERT_EQ(read.shape(), written.shape()) << name << type.name;
      EXPECT_EQ(first_mismatch(name, read, written, {}), std::nullopt) << type.name;
    }
  }
}

TEST(ArrayFiles, ImagesTakeTheChannelsOfTheShape) {
  const testing::ScratchFolder folder;
  const auto file = folder.path() / "flat.jpg";
  write_array(file, array_of("uint8", {8, 9}, std::vector<double>(72, 80)));
  EXPECT_EQ(read_array(file, nullptr, {1, 1}).shape(), (Shape{8, 9}));
  const Array colour = read_array(file, nullptr, {1, 1, 3});
  EXPECT_EQ(colour.shape(), (Shape{8, 9, 3}));
  EXPECT_NEAR(to_real(colour[100]), 80, 1);
}

TEST(ArrayFiles, DamagedOrUnfitFilesAreRefused) {
  const testing::ScratchFolder folder;
  write_array(folder.path() / "good.npy", array_of("float64", {2}, {1, 2.5}));
  const std::string good = read_file(folder.path() / "good.npy");
  const auto reading = [&](const char* name, const std::string& contents, const char* type = "float32") {
    return refusal([&] { read_array(folder.write(name, contents), find_element_type(type), {}); });
  };
  const auto with = [&](const std::string& old, const char* text) {
    return std::string(good).replace(good.find(old), old.size(), text);
  };
  for (size_t length = 0; length < good.size(); ++length)
    EXPECT_NE(reading("a.npy", good.substr(0, length)), "accepted");
  EXPECT_THAT(reading("a.npy", with("<f8", ">f8")), HasSubstr("little-endian"));
  EXPECT_THAT(reading("a.npy", with("False", "True ")), HasSubstr("Fortran"));
  EXPECT_THAT(reading("a.npy", good, "int32"), HasSubstr("element [1] is 2.5, which int32 cannot hold"));
  EXPECT_THAT(reading("a.bin", "12345"), HasSubstr("no whole number of float32"));
  EXPECT_THAT(reading("a.csv", "1,2\n"), HasSubstr("save it as .npy"));
  EXPECT_THAT(reading("a.png", good), HasSubstr("cannot be read as an image"));
  EXPECT_THAT(refusal([] { check_writable("a.png", array_of("uint8", {1}, {0})); }), HasSubstr("an image is"));
}

TEST(Check, NamesTheFirstWrongElement) {
  const Array expected = array_of("float32", {2, 3}, {1, 1e-9, NAN, INFINITY, 1, 1});
  const auto check = [&](const std::vector<double>& values) {
    return first_mismatch("c", array_of("float32", {2, 3}, values), expected, tolerance_for(expected, 1e-4));
  };
  EXPECT_EQ(check({1.0001, 1e-5, -NAN, INFINITY, 1, 1}), std::nullopt);
  EXPECT_EQ(check({1, 0, NAN, INFINITY, 1.001, NAN}),
            "c[1, 1] is 1.001, expected 1 within 0.0002; 2 of 6 elements are wrong");
  EXPECT_EQ(check({1, 0, NAN, 5, 1, 1}), "c[1, 0] is 5, expected inf; 1 of 6 elements is wrong");
}

class WorkloadParameters : public ::testing::Test {
 protected:
  Parameter read(const std::string& declaration, const std::string& typed = "") {
    std::vector<Node> overrides;
    if (!typed.empty()) overrides.push_back(parse_assignment("workload." + typed));
    return load_kernel_workload(folder_.write("w.yaml", "kind: kernel\nparameters:\n  n: " + declaration), overrides)
        .parameters.at(0);
  }

  std::string refused(const std::string& declaration, const std::string& typed = "") {
    return refusal([&] { read(declaration, typed); });
  }

  testing::ScratchFolder folder_;
};

TEST_F(WorkloadParameters, TakeTheTypeOfTheirDefault) {
  EXPECT_EQ(read("4", "n=1e3").value, Value(1000));
  EXPECT_EQ(read("4.0", "n=3").value, Value(3.0));
  EXPECT_EQ(read("1e-3").value, Value(1e-3));
  EXPECT_EQ(read("1.png").value, Value("1.png"));
  EXPECT_EQ(read("{default: 1 KiB, unit: bytes}").value, Value(1024));
  EXPECT_EQ(read("{default: 1, max: inf}", "n=Inf").value, Value(HUGE_VAL));
  EXPECT_EQ(read("{default: 1, choices: [1, 2]}", "n=2").value, Value(2));
  EXPECT_EQ(read("{default: 1, min: 0, max: inf}").allowed, "0 to inf");
}

TEST_F(WorkloadParameters, RefuseWhatIsNotAllowed) {
  EXPECT_THAT(refused("{default: 4, min: 0, max: inf}", "n=-1"), HasSubstr("expected 0 to inf, got '-1'"));
  EXPECT_THAT(refused("\n\tdefault: 4\n\tmin: 1"), HasSubstr("not tabs"));
  EXPECT_THAT(refused("{default: a[0]}"), HasSubstr("put quotes round"));
  EXPECT_THAT(refused("2OO"), HasSubstr("w.yaml:3: parameters.n"));
  EXPECT_THAT(refused("4", "n=2.5"), HasSubstr("expected a whole number"));
  EXPECT_THAT(refused("4", "n=inf"), HasSubstr("--set workload.n=inf"));
  EXPECT_THAT(refused("{default: 4, min: 1, max: 8}", "n=-5"), HasSubstr("expected 1 to 8, got '-5'"));
  EXPECT_THAT(refused("{default: 1, choices: [1, 2]}", "n=3"), HasSubstr("not one of the choices"));
  EXPECT_THAT(refused("{default: 4, maxx: 8}"), HasSubstr("did you mean 'max'?"));
  EXPECT_THAT(refused("4", "m=1"), HasSubstr("did you mean 'workload.n'?"));
}

}  // namespace
}  // namespace warpline::workload
