#include "strain/scatter.h"

namespace tiepoint::strain {

std::vector<TreeNode> build_tree(std::span<const Point> points) {
  std::vector<TreeNode> tree;
  tree.reserve(points.size());
  for (const Point& place : points) tree.push_back({place, static_cast<int>(tree.size())});
  const auto x_of = [](const TreeNode& node) { return node.place.x; };
  const auto y_of = [](const TreeNode& node) { return node.place.y; };
  for (std::vector<std::span<TreeNode>> waiting = {tree}; !waiting.empty();) {
    const std::span<TreeNode> range = waiting.back();
    waiting.pop_back();
    if (range.size() <= kLeafSize) continue;
    Point low = range.front().place;
    Point high = low;
    for (const TreeNode& node : range) {
      low = {std::min(low.x, node.place.x), std::min(low.y, node.place.y)};
      high = {std::max(high.x, node.place.x), std::max(high.y, node.place.y)};
    }
    const bool divides_x = high.x - low.x >= high.y - low.y;
    const auto middle = range.begin() + std::ssize(range) / 2;
    if (divides_x) {
      std::ranges::nth_element(range, middle, {}, x_of);
    } else {
      std::ranges::nth_element(range, middle, {}, y_of);
    }
    middle->divides_x = divides_x;
    waiting.emplace_back(range.begin(), middle);
    waiting.emplace_back(middle + 1, range.end());
  }
  return tree;
}

}  // namespace tiepoint::strain
