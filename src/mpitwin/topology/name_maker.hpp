#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

namespace mpitwin::topology {

/// Makes up names in the style of existing ones: after node-7.site comes node-8.site.
class NameMaker {
 public:
  template <class Item>
  void reserve(const std::vector<Item>& items) {
    for (const Item& item : items) taken_.insert(item.name);
  }

  std::string like(const std::string& model) {
    const std::size_t end = std::min(model.find('.'), model.size());
    const std::size_t digits = end == 0 ? 0 : model.find_last_not_of("0123456789", end - 1) + 1;
    const std::string stem = model.substr(0, digits);
    for (int& number = next_[stem];;) {
      std::string name = fmt::format("{}{:0{}}{}", stem, ++number,
                                     model[digits] == '0' ? end - digits : 1, model.substr(end));
      if (taken_.insert(name).second) return name;
    }
  }

 private:
  std::unordered_set<std::string> taken_;
  std::map<std::string, int> next_;
};

}  // namespace mpitwin::topology
