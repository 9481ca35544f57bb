#pragma once

#include "isa/decode/decoder.h"
#include "isa/warp_context.h"

namespace warpline::isa {

inline constexpr int first_argument_register = 4, last_argument_register = 11;

/// Notes what a call needs if it may lead to one of the system_functions.
void decode_system_call(Decoder& decoder);

/// Runs system_functions[number] for each lane in turn. The lanes then go on after the call.
void call_system_function(WarpContext& warp, const Operation& call, LaneMask lanes, size_t number);

}  // namespace warpline::isa
