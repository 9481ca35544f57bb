#include "sim/gpu/sm/outstanding.h"

namespace warpline::gpu {

Outstanding::Ticket Outstanding::send(Request request) {
  request.sm = sm_;
  request.id = entries_.take();
  const Entry entry{++sent_ << id_bits | request.id, {no_link, no_link}, request.kind == AccessKind::Read};
  entries_[request.id] = entry;
  reads_ += entry.is_read;
  outbox_.push_back(request);
  return entry.ticket;
}

Outstanding::WaitId Outstanding::open(const Hold& hold, Cycle latency, Cycle now) {
  hold.begin(now);
  const WaitId wait = waits_.take();
  waits_[wait] = {.hold = hold, .latency = latency, .end = 0, .unmet = 1};
  return wait;
}

void Outstanding::depend(WaitId wait, Ticket ticket) {
  Link& first = entries_[index_of(ticket)].first;
  if (first.wait != no_link) {
    const std::uint32_t moved = links_.take();
    links_[moved] = first;
    first.next = moved;
  }
  first.wait = wait;
  ++waits_[wait].unmet;
}

void Outstanding::close(WaitId id, Cycle earliest_end, Cycle now) {
  Wait& wait = waits_[id];
  wait.end = std::max(wait.end, earliest_end);
  if (--wait.unmet > 0) return;
  wait.hold.end_at(wait.end, now);
  waits_.give_back(id);
}

void Outstanding::sort_replies(Cycle until) {
  replies_.resize(announced_.size() + 1);
  // Branch-free, since which replies are due cannot be predicted.
  size_t due = 0, later = 0;
  std::uint64_t next = ~std::uint64_t{0};
  for (const std::uint64_t reply : announced_) {
    const bool is_due = reply < std::uint64_t(until) << id_bits;
    replies_[due] = announced_[later] = reply;
    due += is_due;
    later += !is_due;
    next = std::min(next, is_due ? next : reply);
  }
  announced_.resize(later);
  replies_.resize(due);
  first_later_ = later == 0 ? never : static_cast<Cycle>(next >> id_bits);
  for (const std::uint64_t reply : replies_) prefetch(&entries_[index_of(static_cast<Ticket>(reply))]);
  std::ranges::sort(replies_, std::greater());
  for (const std::uint64_t reply : replies_) {
    const Entry& entry = entries_[index_of(static_cast<Ticket>(reply))];
    for (Link link = entry.first; link.wait != no_link; link = links_[link.next]) {
      prefetch(&waits_[link.wait]);
      if (link.next == no_link) break;
    }
  }
}

WARPLINE_HOT_LOOP void Outstanding::receive(Cycle now) {
  while (next_reply() <= now) {
    const std::uint32_t id = index_of(static_cast<Ticket>(replies_.back()));
    replies_.pop_back();
    Entry& entry = entries_[id];
    for (Link link = entry.first; link.wait != no_link; link = links_[link.next]) {
      close(link.wait, now + waits_[link.wait].latency, now);
      if (link.next == no_link) break;
      links_.give_back(link.next);
    }
    entry.ticket = 0;
    reads_ -= entry.is_read;
    entries_.give_back(id);
  }
}

}  // namespace warpline::gpu
