#include "check/rules/condition.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include "base/types/format.h"
#include "base/util/error.h"
#include "base/util/names.h"

namespace foothill::check {
namespace {

using TermValue = Condition::Value;
using Term = Condition::Term;

TermValue NumberOf(auto number) { return static_cast<double>(number); }

bool IsTrue(const TermValue& value) { return value == NumberOf(true); }
bool IsFalse(const TermValue& value) { return value == NumberOf(false); }

template <class T>
TermValue MemberOf(std::span<const T> values, int64_t index) {
  if (index < 0) index += std::ssize(values);
  return index >= 0 && index < std::ssize(values) ? NumberOf(values[index]) : TermValue();
}

// From its first element to its last, in elements.
int64_t ReachOf(const Layout& layout) {
  if (layout.shape.IsEmpty()) return 0;
  int64_t reach = 1;
  for (int axis = 0; axis < layout.shape.rank; ++axis)
    reach += std::abs(layout.strides[axis]) * (layout.shape[axis] - 1);
  return reach;
}

TermValue PropertyOf(const DescribedTensor& tensor, const std::string& property, int64_t index) {
  if (property == "dtype") return foothill::ToText(tensor.dtype);
  if (property == "itemsize") return BitsOf(tensor.dtype) / 8.0;
  if (property == "format") return foothill::NameOf(tensor.format);
  if (property == "storage" && tensor.storage_size) return NumberOf(*tensor.storage_size);
  if (property == "storage_rank" && tensor.storage_size) return NumberOf(tensor.storage_rank);
  if (!tensor.layout) return {};
  const Shape& shape = tensor.layout->shape;
  if (property == "rank") return NumberOf(shape.rank);
  if (property == "size") return NumberOf(shape.ElementCount());
  if (property == "reach") return NumberOf(ReachOf(*tensor.layout));
  if (property == "shape") return MemberOf(shape.extents(), index);
  if (property == "stride")
    return MemberOf<int64_t>(std::span(tensor.layout->strides).first(shape.rank), index);
  return {};
}

TermValue PropertyOf(const DescribedArgument& argument, const std::string& property, int64_t index) {
  if (property == "given") return NumberOf(argument.is_given);
  if (!argument.is_given) return {};
  if (property == "count") return NumberOf(std::max(argument.tensors.size(), argument.numbers.size()));
  if (!argument.tensors.empty()) return PropertyOf(argument.tensors[0], property, index);
  if (property == "dtype" && argument.scalar_dtype) return foothill::ToText(*argument.scalar_dtype);
  if (property.empty()) return argument.text ? *argument.text : MemberOf<double>(argument.numbers, index);
  if (argument.numbers.empty()) return {};
  if (property == "min") return std::ranges::min(argument.numbers);
  if (property == "max") return std::ranges::max(argument.numbers);
  return {};
}

TermValue Combined(const std::string& sign, const TermValue& left, const TermValue& right) {
  if (sign == "and" && (IsFalse(left) || IsFalse(right))) return NumberOf(false);
  if (sign == "or" && (IsTrue(left) || IsTrue(right))) return NumberOf(true);
  if (left == TermValue() || right == TermValue()) return {};
  if (sign == "==" || sign == "!=") return NumberOf((left == right) == (sign == "=="));
  const double* const x = std::get_if<double>(&left);
  const double* const y = std::get_if<double>(&right);
  if (x == nullptr || y == nullptr) return {};
  static const std::map<std::string, std::function<double(double, double)>> kOperators = {
      {"and", std::logical_and()},
      {"or", std::logical_or()},
      {"<", std::less()},
      {"<=", std::less_equal()},
      {">", std::greater()},
      {">=", std::greater_equal()},
      {"+", std::plus()},
      {"-", std::minus()},
      {"*", std::multiplies()},
      {"/", std::divides()},
      {"%", [](double a, double b) { return std::fmod(a, b); }}};
  const double result = kOperators.at(sign)(*x, *y);
  return std::isnan(result) ? TermValue() : result;
}

Term Constant(const TermValue& value) {
  return [value](const Condition::Scope& /*scope*/) { return value; };
}

Term Binary(const std::string& sign, const Term& left, const Term& right) {
  return [=](const Condition::Scope& scope) { return Combined(sign, left(scope), right(scope)); };
}

Term Negation(const Term& term) { return Binary("==", term, Constant(NumberOf(false))); }

// By recursive descent, from the loosest operator to the tightest.
class ConditionParser {
 public:
  ConditionParser(std::string_view text, std::vector<std::string>& names) : rest_(text), names_(names) {
    Advance();
  }

  Term Whole() {
    Term term = Or();
    if (!next_.empty()) Reject();
    return term;
  }

 private:
  Term Or() { return Chain({"or"}, &ConditionParser::And); }
  Term And() { return Chain({"and"}, &ConditionParser::Not); }
  Term Not() { return Accept("not") ? Negation(Not()) : Comparison(); }
  Term Comparison() { return Chain({"==", "!=", "<", "<=", ">", ">="}, &ConditionParser::Membership); }
  Term Sum() { return Chain({"+", "-"}, &ConditionParser::Product); }
  Term Product() { return Chain({"*", "/", "%"}, &ConditionParser::Atom); }

  Term Chain(std::initializer_list<std::string_view> signs, Term (ConditionParser::*operand)()) {
    Term term = (this->*operand)();
    while (std::ranges::count(signs, next_) > 0) {
      const std::string sign = Advance();
      term = Binary(sign, term, (this->*operand)());
    }
    return term;
  }

  Term Membership() {
    Term member = Sum();
    if (next_ != "in" && next_ != "not") return member;
    const bool is_negated = Accept("not");
    Expect("in");
    Expect("(");
    Term any = Binary("==", member, Sum());
    while (Accept(",")) any = Binary("or", any, Binary("==", member, Sum()));
    Expect(")");
    return is_negated ? Negation(any) : any;
  }

  Term Atom() {
    if (Accept("-")) return Binary("-", Constant(0.0), Atom());
    if (Accept("(")) {
      Term inner = Or();
      Expect(")");
      return inner;
    }
    if (next_.starts_with('"')) return Constant(ReplaceAll(Advance(), "\"", ""));
    if (!next_.empty() && std::isdigit(next_[0]) != 0) return Constant(std::stod(Advance()));
    if (!IsIdentifier(next_)) Reject();
    if (DTypeNamed(next_) || Uppercase(next_) == next_) return Constant(Advance());
    return Reference();
  }

  Term Reference() {
    static constexpr std::string_view kProperties[] = {"",      "dtype",   "itemsize",     "format", "rank",
                                                       "size",  "shape",   "stride",       "reach",  "given",
                                                       "count", "storage", "storage_rank", "min",    "max"};
    const std::string name = Advance();
    if (std::ranges::count(names_, name) == 0) names_.push_back(name);
    if (Accept(".") && std::ranges::count(kProperties, next_) == 0) Reject();
    const std::string property = previous_ == "." ? Advance() : "";
    int64_t index = 0;
    if (Accept("[")) {
      index = Accept("-") ? -std::stoi(Advance()) : std::stoi(Advance());
      Expect("]");
    }
    return [=](const Condition::Scope& scope) {
      if (name == "each")
        return scope.each != nullptr ? PropertyOf(*scope.each, property, index) : TermValue();
      const DescribedArgument* argument = FindArgument(scope.call, name);
      return argument != nullptr ? PropertyOf(*argument, property, index) : TermValue();
    };
  }

  // Returns the token that it passes.
  std::string Advance() {
    rest_ = Trim(rest_);
    auto length = static_cast<size_t>(std::ranges::find_if_not(rest_, IsIdentifierCharacter) - rest_.begin());
    if (length > 0 && std::isdigit(rest_[0]) != 0)
      length = std::min(rest_.find_first_not_of("0123456789."), rest_.size());
    if (rest_.starts_with('"')) length = rest_.find('"', 1) + 1;
    if (length == 0 && !rest_.empty()) length = rest_.substr(1).starts_with('=') ? 2 : 1;
    previous_ = std::exchange(next_, rest_.substr(0, length));
    rest_.remove_prefix(length);
    return previous_;
  }

  bool Accept(std::string_view token) { return next_ == token && !Advance().empty(); }

  void Expect(std::string_view token) {
    if (!Accept(token)) Reject();
  }

  [[noreturn]] void Reject() const { Fail(ACL_ERROR_INTERNAL_ERROR, "\"{}\" is out of place", next_); }

  std::string_view rest_;
  std::vector<std::string>& names_;
  std::string previous_;
  std::string next_;
};

}  // namespace

const DescribedArgument* FindArgument(const DescribedCall& call, std::string_view name) {
  const auto found = std::ranges::find_if(call.arguments, [&](const DescribedArgument& each) {
    return name == "first" ? !each.tensors.empty() : each.name == name;
  });
  return found != call.arguments.end() ? &*found : nullptr;
}

Condition::Condition(std::string_view text) : term_(ConditionParser(text, names_).Whole()) {}

bool Condition::Holds(const DescribedCall& call, const DescribedTensor* each) const {
  return IsTrue(term_({call, each}));
}

}  // namespace foothill::check
