#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpline::validation {

/// What a real GPU's counters said about one kernel launch.
struct Profile {
  std::string program;  ///< empty in Nsight Compute's own files
  std::string kernel;   ///< as plain_kernel_name gives it
  std::string grid, block;
  std::map<std::string, double, std::less<>> figures;  ///< by Counter::column; `cycles` is always there
};

struct Counter {
  std::string_view column;  ///< in a recording
  std::string_view metric;  ///< Nsight Compute's name for it, if it has one
  std::string_view label;   ///< on Nsight Compute's details page, if it is there
};

inline constexpr std::array counters{
    Counter{"cycles", "gpc__cycles_elapsed.max", "Elapsed Cycles"},
    Counter{"cycles_min"},
    Counter{"cycles_max"},
    Counter{"duration_ns", "gpu__time_duration.sum", "Duration"},
    Counter{"warp_instructions", "smsp__inst_executed.sum", "Executed Instructions"},
    Counter{"thread_instructions", "smsp__thread_inst_executed.sum"},
    Counter{"l1_hit_pct", "l1tex__t_sector_hit_rate.pct", "L1/TEX Hit Rate"},
    Counter{"l2_hit_pct", "lts__t_sector_hit_rate.pct", "L2 Hit Rate"},
    Counter{"dram_read_bytes", "dram__bytes_read.sum"},
    Counter{"dram_write_bytes", "dram__bytes_write.sum"},
    Counter{"achieved_occupancy_pct", "sm__warps_active.avg.pct_of_peak_sustained_active", "Achieved Occupancy"},
    Counter{"shared_bank_conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"},
    Counter{"registers", "launch__registers_per_thread", "Registers Per Thread"},
    Counter{"sm_active_cycles", "sm__cycles_active.avg", "SM Active Cycles"},
};

/// Reads a recording, or the CSV of Nsight Compute's raw or details page with whatever was printed around it.
/// Launches come in the order of the file.
std::vector<Profile> parse_profiles(std::string_view csv, const std::string& source);

/// A recording: one row a launch, counted from 0 within each program.
std::string to_csv(const std::vector<Profile>& profiles);

/// `scale` for `void tools::scale<4>(float *)`.
std::string plain_kernel_name(std::string_view name);

/// Runs a program on this machine's GPU under Nsight Compute, each launch alone and from empty caches, with the clocks
/// left as they are. Times are the median of `runs` runs. The other counters, if wanted, come from one more.
std::vector<Profile> profile_program(const std::vector<std::string>& words, int runs, bool all_counters);

}  // namespace warpline::validation
