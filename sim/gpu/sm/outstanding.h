#pragma once

#include <vector>

#include "sim/gpu/memory/request.h"
#include "sim/gpu/sm/dispatcher.h"

namespace warpline::gpu {

/// Items that are named by index and reused, so that nothing is allocated once it has grown.
template <class T>
class Slab {
 public:
  std::uint32_t take() {
    if (free_.empty()) {
      items_.emplace_back();
      return items_.size() - 1;
    }
    const std::uint32_t index = free_.back();
    free_.pop_back();
    return index;
  }
  void give_back(std::uint32_t index) { free_.push_back(index); }
  size_t in_use() const { return items_.size() - free_.size(); }
  T& operator[](std::uint32_t index) { return items_[index]; }
  const T& operator[](std::uint32_t index) const { return items_[index]; }

 private:
  std::vector<T> items_;
  std::vector<std::uint32_t> free_;
};

/// Tokens of one warp that are held together until something has happened.
struct Hold {
  WarpSlot* warp = nullptr;
  TokenList tokens;
  TokenId group = tokens::none;
  Stall reason = Stall::Wait;

  template <void (Token::*Change)(Token)>
  void apply(Cycle cycle) const {
    for (const TokenId id : tokens) (warp->token(id).*Change)({cycle, reason});
    if (group != tokens::none) (warp->token(group).*Change)({cycle, reason});
  }

  /// For an end that is known at once.
  void last_until(Cycle end) const { apply<&Token::delay>(end); }
  void begin(Cycle now) const { apply<&Token::hold>(now); }
  void end_at(Cycle end, Cycle now) const {
    apply<&Token::release>(end);
    if (warp->awaits_tokens) warp->dispatcher->consider(*warp, now);
  }
};

/// An SM's requests that have not been answered, and the holds that wait for them.
class Outstanding {
 public:
  /// Names a request for good: once that is answered, no other has the same ticket.
  using Ticket = std::int64_t;
  using WaitId = std::uint32_t;

  explicit Outstanding(int sm) : sm_(sm) {}

  Ticket send(Request request);
  bool is_unanswered(Ticket ticket) const { return entries_[index_of(ticket)].ticket == ticket; }
  int reads() const { return reads_; }
  int writes() const { return static_cast<int>(entries_.in_use()) - reads_; }
  size_t waits() const { return waits_.in_use(); }

  /// Starts a wait for any number of requests. The hold begins, and ends `latency` after the last reply, but
  /// not before the cycle given to `close`.
  WaitId open(const Hold& hold, Cycle latency, Cycle now);
  void depend(WaitId wait, Ticket ticket);
  void close(WaitId wait, Cycle earliest_end, Cycle now);

  /// Sent, but not yet taken by the memory system.
  std::vector<Request>& outbox() { return outbox_; }
  /// Says when the reply to a request will arrive.
  void expect(std::uint32_t id, Cycle arrival) { announced_.push_back(std::uint64_t(arrival) << id_bits | id); }
  /// Must come between `expect` and the calls below. Also fetches what the replies before `until` will need.
  void sort_replies(Cycle until);
  Cycle next_reply() const { return replies_.empty() ? first_later_ : static_cast<Cycle>(replies_.back() >> id_bits); }
  /// Takes in the replies that arrive at `now`.
  void receive(Cycle now);

 private:
  static constexpr int id_bits = 20;
  static constexpr std::uint32_t no_link = ~0U;

  struct Link {
    WaitId wait;
    std::uint32_t next;
  };
  struct Entry {
    Ticket ticket;
    Link first;
    bool is_read;
  };
  struct alignas(host_line_bytes) Wait {
    Hold hold;
    Cycle latency, end;
    int unmet;
  };

  static std::uint32_t index_of(Ticket ticket) { return ticket & ((1 << id_bits) - 1); }

  int sm_, reads_ = 0;
  std::int64_t sent_ = 0;
  Slab<Entry> entries_;
  Slab<Link> links_;
  Slab<Wait> waits_;
  std::vector<Request> outbox_;
  /// Each is a cycle and an id. `replies_` holds those of this window, the earliest last.
  std::vector<std::uint64_t> announced_, replies_;
  Cycle first_later_ = never;
};

}  // namespace warpline::gpu
