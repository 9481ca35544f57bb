#include "sim/gpu/sm/outstanding.h"

namespace warpline::gpu {

Outstanding::Ticket Outstanding::send(Request request) {
  request.sm = sm_;
  request.id = entries_.take();
  const Entry entry{++sent_ << id_bits | request.id, no_link, request.kind == AccessKind::Read};
  entries_[request.id] = entry;
  reads_ += entry.is_read;
  outbox_.push_back(request);
  return entry.ticket;
}

Outstanding::WaitId Outstanding::open(const Hold& hold, Cycle latency) {
  const WaitId wait = waits_.take();
  waits_[wait] = {.hold = hold, .latency = latency, .end = 0, .unmet = 1};
  return wait;
}

void Outstanding::depend(WaitId wait, Ticket ticket) {
  const std::uint32_t link = links_.take();
  links_[link] = {wait, std::exchange(entries_[index_of(ticket)].first_link, link)};
  ++waits_[wait].unmet;
}

void Outstanding::close(WaitId id, Cycle earliest_end, Cycle now) {
  Wait& wait = waits_[id];
  wait.end = std::max(wait.end, earliest_end);
  if (--wait.unmet > 0) return;
  wait.hold.end_at(wait.end, now);
  waits_.give_back(id);
}

void Outstanding::receive(Cycle now) {
  while (next_reply() <= now) {
    const std::uint32_t id = index_of(static_cast<Ticket>(replies_.top()));
    replies_.pop();
    Entry& entry = entries_[id];
    for (std::uint32_t link = entry.first_link; link != no_link; link = links_[link].next) {
      close(links_[link].wait, now + waits_[links_[link].wait].latency, now);
      links_.give_back(link);
    }
    entry.ticket = 0;
    reads_ -= entry.is_read;
    entries_.give_back(id);
  }
}

}  // namespace warpline::gpu
