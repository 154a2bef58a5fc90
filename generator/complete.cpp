#include "generator/complete.hpp"

#include <set>
#include <utility>

#include "generator/control.hpp"
#include "generator/tags.hpp"
#include "generator/values.hpp"
#include "reference/evaluate.hpp"
#include "schemas/vectors.hpp"

namespace tensorproof {

Case evaluate_with_cotangents(Call call, Rng rng) {
  // Exact sums keep the check sharp; only a full significand shows a detour through a narrower
  // type.
  const bool dense = rng.one_in(4);
  return evaluate(std::move(call), [&](const Tensor& output) {
    return dense && dtypes::full_floats.contains(output.dtype())
               ? values::dense(rng, output.dtype(), output.shape())
               : values::summable(rng, output.dtype(), output.shape());
  });
}

Case labelled(Case vector) {
  const Definition definition = definition_of(vector.call);
  const Arguments arguments = bind_arguments(definition.op->signature, vector.call);
  vector.id = case_id(vector.call);
  vector.tags = tags_of(*definition.op, arguments, vector);
  if (!broken_rule(vector).empty()) vector.control = control_for(definition, arguments, vector);
  return vector;
}

Case complete(const Case& written) {
  const Signature& signature = definition_of(written.call).op->signature;
  Case vector = labelled(evaluate_with_cotangents(tidy(signature, written.call)));
  std::set<std::string> tags(written.tags.begin(), written.tags.end());
  // A derived tag that came with the call may be stale, if the call has been edited.
  std::erase_if(tags, [](const std::string& tag) {
    return tag_meanings().contains(tag) || tag.find('=') != std::string::npos;
  });
  tags.insert(vector.tags.begin(), vector.tags.end());
  vector.tags.assign(tags.begin(), tags.end());
  vector.note = written.note;
  return vector;
}

}  // namespace tensorproof
