#include "sim/core/results.h"

#include <algorithm>
#include <stdexcept>

namespace warpline {

double Statistic::number() const {
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole ? static_cast<double>(*whole) : std::get<double>(value);
}

std::string Statistic::str() const {
  if (const auto* words = std::get_if<std::string>(&value)) return *words;
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  return format_quantity(number(), unit);
}

void Results::add(std::string name, Value value, Unit unit, std::string description) {
  statistics_.push_back({std::move(name), std::move(value), unit, std::move(description)});
}

Results& Results::group(const std::string& name) { return child(name, false).items.front(); }

std::list<Results>& Results::list(const std::string& name) { return child(name, true).items; }

const Statistic* Results::find(std::string_view name) const {
  const auto found = std::ranges::find(statistics_, name, &Statistic::name);
  return found == statistics_.end() ? nullptr : &*found;
}

const Results* Results::find_group(std::string_view name) const {
  const auto found = std::ranges::find(children_, name, &Child::name);
  return found == children_.end() || found->is_list ? nullptr : &found->items.front();
}

bool Results::has_list(std::string_view name) const {
  return std::ranges::any_of(children_, [&](const Child& child) { return child.is_list && child.name == name; });
}

double Results::number(std::string_view name) const { return at(name).number(); }

const std::string& Results::text(std::string_view name) const { return std::get<std::string>(at(name).value); }

const std::list<Results>& Results::items(std::string_view name) const {
  const auto found = std::ranges::find(children_, name, &Child::name);
  if (found == children_.end()) throw std::out_of_range("no results are named " + std::string(name));
  return found->items;
}

const Statistic& Results::at(std::string_view name) const {
  const Statistic* found = find(name);
  if (!found) throw std::out_of_range("no statistic is named " + std::string(name));
  return *found;
}

Results::Child& Results::child(const std::string& name, bool is_list) {
  const auto found = std::ranges::find(children_, name, &Child::name);
  if (found != children_.end()) return *found;
  return children_.emplace_back(Child{name, is_list, std::list<Results>(is_list ? 0 : 1)});
}

}  // namespace warpline
