#pragma once

#include "sim/datapath/design.h"

namespace warpline::datapath {

/// Gives each unbounded FIFO a depth, so that the design is as fast as it was and one word less in any of them would
/// slow it. Throws WorkFailure, with the stages involved and the cure, if the other FIFOs deadlock.
void size_fifos(Design& design);

}  // namespace warpline::datapath
