#include "toolchains/base/version.h"

#include <algorithm>
#include <array>
#include <climits>

#include "toolchains/base/lists.h"
#include "toolchains/base/text.h"

namespace kitprobe {
namespace {

struct Relation {
  std::string_view sign;
  bool below, equal, above;
};

// Longer signs come first, since they are matched as prefixes.
constexpr std::array<Relation, 8> relations{{
    {">=", false, true, true},
    {"<=", true, true, false},
    {"==", false, true, false},
    {"!=", true, false, true},
    {">", false, false, true},
    {"<", true, false, false},
    {"=", false, true, false},
    {"", false, true, false},
}};

const Relation& relation_at_start(std::string_view text) {
  return *std::ranges::find_if(relations, [&](const Relation& relation) { return text.starts_with(relation.sign); });
}

// A comma starts a new condition, and so does a sign after a space.
std::vector<std::string_view> conditions_in(std::string_view text) {
  std::vector<std::string_view> conditions;
  for (std::string_view rest : split(text, ",")) {
    for (rest = trim(rest);;) {
      const std::size_t end = std::min({rest.find(" <"), rest.find(" >"), rest.find(" !"), rest.find(" =")});
      conditions.push_back(trim(rest.substr(0, end)));
      if (end == std::string_view::npos) break;
      rest = trim(rest.substr(end));
    }
  }
  return conditions;
}

// A bound ignores the parts that it does not name, so trailing wildcards add nothing.
std::string_view bare_numbers(std::string_view text) {
  if (text.starts_with('v') || text.starts_with('V')) text.remove_prefix(1);
  while (text.ends_with(".x") || text.ends_with(".X") || text.ends_with(".*")) text.remove_suffix(2);
  return text;
}

}  // namespace

Version::Version(std::initializer_list<int> parts) {
  for (const int number : parts) parts_.at(size_++) = number;
}

std::optional<Version> Version::parse(std::string_view text) {
  if (text.empty() || text.starts_with('.') || text.ends_with('.') || contains(text, "..")) return std::nullopt;
  Version version;
  for (const std::string_view piece : split(text, ".")) {
    const auto number = parse_int(piece);
    if (!number || piece.starts_with('-') || version.size_ == version.parts_.size()) return std::nullopt;
    version.widths_.at(version.size_) = static_cast<std::uint8_t>(std::min<std::size_t>(piece.size(), UINT8_MAX));
    version.parts_.at(version.size_++) = *number;
  }
  return version;
}

std::optional<Version> Version::parse_start(std::string_view text) {
  text = text.substr(0, text.find_first_not_of("0123456789."));
  text = before(text, "..");
  if (text.ends_with('.')) text.remove_suffix(1);
  return parse(text);
}

Version Version::from_cuda_number(int number) {
  return {number / 1000, number % 1000 / 10};
}

Version Version::first(std::size_t count) const {
  Version result;
  for (std::size_t index = 0; index < count; ++index) result.parts_.at(result.size_++) = part(index);
  return result;
}

Version Version::next() const {
  Version result = first(std::max<std::size_t>(size_, 1));
  int& last = result.parts_.at(result.size_ - 1);
  if (last < INT_MAX) ++last;
  return result;
}

std::string Version::text() const {
  std::string text;
  for (std::size_t index = 0; index < size_; ++index) {
    const std::string digits = std::to_string(part(index));
    if (index > 0) text += '.';
    if (digits.size() < widths_.at(index)) text.append(widths_.at(index) - digits.size(), '0');
    text += digits;
  }
  return text;
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  return parts_ <=> other.parts_;  // unused parts are zero
}

std::optional<VersionRange> VersionRange::parse(std::string_view text) {
  VersionRange range;
  for (std::string_view condition : conditions_in(text)) {
    std::string_view sign = relation_at_start(condition).sign;
    condition = trim(condition.substr(sign.size()));
    if (sign.empty() && condition.ends_with('+')) {
      sign = ">=";
      condition.remove_suffix(1);
    }
    const auto version = Version::parse(bare_numbers(condition));
    if (!version) return std::nullopt;
    range.bounds_.push_back({std::string(sign), *version});
  }
  if (range.bounds_.empty()) return std::nullopt;
  return range;
}

VersionRange VersionRange::exactly(const Version& version) {
  return parse(version.text()).value_or(VersionRange());
}

VersionRange VersionRange::between(const Version& oldest, const Version& newest) {
  VersionRange range;
  range.bounds_ = {{">=", oldest}, {"<=", newest}};
  return range;
}

VersionRange VersionRange::and_also(const VersionRange& other) const {
  VersionRange both = *this;
  append(both.bounds_, other.bounds_);
  return both;
}

std::vector<Version> VersionRange::named_versions() const {
  return map_to(bounds_, &Bound::version);
}

bool VersionRange::holds(const Version& version) const {
  return holds_by_bound([&](const Version&) { return version; });
}

bool VersionRange::holds_by_bound(const std::function<Version(const Version& bound)>& version_for) const {
  return std::ranges::all_of(bounds_, [&](const Bound& bound) {
    const Relation& relation = relation_at_start(bound.relation);
    const Version named = version_for(bound.version).first(bound.version.size());
    if (named == bound.version) return relation.equal;
    return named < bound.version ? relation.below : relation.above;
  });
}

std::string VersionRange::text() const {
  return join(map_to(bounds_, [](const Bound& bound) { return bound.relation + bound.version.text(); }), ",");
}

std::string VersionRange::package_text() const {
  Strings conditions;
  for (const auto& [sign, version] : bounds_) {
    const Relation& relation = relation_at_start(sign);
    if (relation.below && relation.above) add_once(conditions, "!=" + version.text() + ".*");
    if (!relation.below) add_once(conditions, ">=" + (relation.equal ? version : version.next()).text());
    if (!relation.above) add_once(conditions, "<" + (relation.equal ? version.next() : version).text());
  }
  return join(conditions, ",");
}

}  // namespace kitprobe
