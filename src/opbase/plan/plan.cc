#include "opbase/plan/plan.h"

#include "base/settings.h"

namespace foothill {

std::pair<int64_t, int64_t> Operand::Reach() const {
  const ByteRange bytes = View{nullptr, dtype, layout}.Bytes();
  const int64_t start = offset * SizeOf(dtype);
  return {start + static_cast<int64_t>(bytes.begin), start + static_cast<int64_t>(bytes.end)};
}

void AddToSignature(Plan& plan, const ArgumentName& name, DType dtype, std::span<const int64_t> extents) {
  if (!GetSettings().IsTracing()) return;
  const std::string text = Format("{} {}[{}]", name, dtype, Join(extents));
  Publish(&CallObserver::OnDetail, std::string_view(text));
  plan.signature =
      std::make_shared<std::string>(plan.signature ? Format("{}, {}", *plan.signature, text) : text);
}

std::string ToText(const ArgumentName& name) {
  return name.member < 0 ? name.parameter : Format("{}[{}]", name.parameter, name.member);
}

}  // namespace foothill
