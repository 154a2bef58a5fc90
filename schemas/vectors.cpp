#include "schemas/vectors.hpp"

#include <climits>

#include "schemas/free_order.hpp"
#include "schemas/value_reader.hpp"

namespace tensorproof {
namespace {

void write_attrs(JsonWriter& json, const Call& call, Spelling spelling) {
  json.key("attrs").object([&] {
    for (const auto& [key, value] : call.attrs) write_value(json.key(key), value, spelling);
  });
}

void write_expectation(JsonWriter& json, const Expectation& expect) {
  if (const auto* outputs = std::get_if<Outputs>(&expect)) {
    json.key("outputs").list(*outputs, [&](const Expected& one) { write_expected(json, one); });
  } else if (const auto* error = std::get_if<Error>(&expect)) {
    json.field("error", error->rule);
  } else if (const auto* open = std::get_if<Unspecified>(&expect)) {
    json.field("unspecified", open->rule);
  } else {
    json.key("bindings").list(std::get<Bindings>(expect), [&](const Binding& binding) {
      json.object([&] { json.field("symbols", binding.symbols).field("shapes", binding.shapes); });
    });
  }
}

std::string_view canonical_form(const Case& vector) {
  return compares_as_unique(vector) ? "unique" : "unordered";
}

Binding read_binding(const Node& node) {
  node.only({"symbols", "shapes"});
  Binding binding{{}, node["shapes"].list(read_shape)};
  for (const std::string& symbol : node["symbols"].keys()) {
    binding.symbols[symbol] = node["symbols"][symbol].integer(0);
  }
  return binding;
}

Expectation read_expectation(const Node& node, Mode mode) {
  const std::string_view answer = mode == Mode::shape ? "bindings" : "outputs";
  node.only({answer, "error", "unspecified", "compare"});
  if (node.keys().size() != (node.find("compare") && node.find("outputs") ? 2U : 1U)) {
    node.fail("must have one of ", answer, ", error, unspecified");
  }
  if (const auto rule = node.find("error")) return Error{rule->string()};
  if (const auto rule = node.find("unspecified")) return Unspecified{rule->string()};
  if (mode == Mode::shape) return node[answer].list(read_binding);
  return node[answer].list(read_expected);
}

/// Reads a call's fields over those of `call`, so that a control may leave out what it shares.
Call read_call(const Node& node, Origin origin, Call call) {
  const auto field = [&](std::string_view key) {
    const auto found = node.find(key);
    return found && found->is_null() ? std::nullopt : found;
  };
  if (call.dialect.empty() || field("dialect")) call.dialect = node["dialect"].string();
  if (call.op.empty() || field("op")) call.op = node["op"].string();
  if (const auto opset = field("opset")) call.opset = opset->integer(1, INT_MAX);
  if (const auto mode = field("mode")) call.mode = mode->as<Mode>("mode");
  if (const auto count = field("n_outputs")) {
    call.n_outputs = static_cast<int>(count->integer(1, INT_MAX));
  }
  call.inputs = read_values(node["inputs"], origin, call.mode);
  if (const auto attrs = field("attrs")) {
    for (const std::string& key : attrs->keys()) {
      call.attrs[key] = read_value((*attrs)[key], origin, call.mode);
    }
  }
  if (const auto cotangents = field("cotangents")) {
    call.cotangents = read_values(*cotangents, origin, call.mode);
    if (call.mode != Mode::grad) cotangents->fail(R"(belong to "mode": "grad")");
  }
  return call;
}

Case read_typed_case(const Node& node) {
  node.only({"dialect", "op", "opset", "mode", "inputs", "attrs", "n_outputs", "cotangents", "tags",
             "note", "id", "level", "expect", "control", "caveats", "may_refuse", "output_dtypes"});
  return {.call = read_call(node, Origin::typed, {}),
          .tags = node.strings_at("tags"),
          .note = node.string_at("note")};
}

void read_file_of_cases(const Path& path, std::string_view content, Syntax syntax,
                        const NodeReader& take) {
  std::size_t number = 0;
  const auto each = [&](const Node& node) {
    const auto id = node.is_object() ? node.find("id") : std::nullopt;
    const std::string known_as = id && id->is_string() ? " (" + id->string() + ")" : "";
    within([&] { take(node); }, "case ", ++number, known_as);
  };
  const auto root = [&](const Node& node) {
    if (syntax == Syntax::typed && node.is_list()) return;
    if (syntax == Syntax::typed && !node.find("cases")) {
      node.fail(R"("cases" is missing; write {"cases": [...]}, or a bare list of cases)");
    }
    if (!node["cases"].is_list()) node["cases"].fail("must be a list");
    if (syntax == Syntax::strict) check_format(node["format"]);
  };
  within([&] { read_json_cases(content, syntax, each, root); }, path.string());
}

}  // namespace

std::string case_id(const Call& call) {
  const std::string sorted = json_object([&](JsonWriter& json) {
    write_attrs(json, call, Spelling::sorted);
    if (!call.cotangents.empty()) {
      write_values(json.key("cotangents"), call.cotangents, Spelling::sorted);
    }
    write_values(json.field("dialect", call.dialect).key("inputs"), call.inputs, Spelling::sorted);
    json.field("mode", call.mode);
    if (call.n_outputs != 1) json.field("n_outputs", call.n_outputs);
    json.field("op", call.op).field_if("opset", call.opset);
  });
  return text(call.dialect, '/', call.op, '/', dtype_name(call), '/', digest(sorted));
}

void write_call_fields(JsonWriter& json, const Call& call, Spelling spelling) {
  json.field("op", call.op).field_if("opset", call.opset).field("mode", call.mode);
  write_values(json.key("inputs"), call.inputs, spelling);
  write_attrs(json, call, spelling);
  if (call.n_outputs != 1) json.field("n_outputs", call.n_outputs);
  if (!call.cotangents.empty()) write_values(json.key("cotangents"), call.cotangents, spelling);
}

std::string case_json(const Case& vector, bool spaced) {
  return json_object(
      [&](JsonWriter& json) {
        const auto write_call = [&](const Call& call) {
          write_call_fields(json.field("dialect", call.dialect), call, Spelling::vector);
        };
        json.field("id", vector.id).field_if("note", vector.note);
        write_call(vector.call);
        json.key("expect").object([&] {
          write_expectation(json, vector.expect);
          if (vector.unordered) json.field("compare", canonical_form(vector));
        });
        json.field_if("output_dtypes", vector.output_dtypes).field("level", vector.level);
        json.field_if("caveats", vector.caveats).field_if("may_refuse", vector.may_refuse);
        json.field("tags", vector.tags);
        if (vector.control) json.key("control").object([&] { write_call(*vector.control); });
      },
      spaced);
}

Case read_case(const Node& node) {
  Case vector{.id = node["id"].string(), .call = read_call(node, Origin::vector, {})};
  const Call& call = vector.call;
  vector.level = node["level"].as<Level>("level");
  vector.tags = node.strings_at("tags");
  vector.expect = read_expectation(node["expect"], call.mode);
  if (const auto compare = node["expect"].find("compare")) {
    vector.unordered = true;
    const std::string_view form = canonical_form(vector);
    if (compare->string() != form) compare->fail("must be ", in_quotes(form));
  }
  vector.caveats = node.strings_at("caveats");
  vector.may_refuse = node.flag_at("may_refuse");
  vector.note = node.string_at("note");
  if (const auto control = node.find("control")) {
    vector.control =
        read_call(*control, Origin::vector, {call.dialect, call.op, call.opset, call.mode});
  }
  if (const auto dtypes = node.find("output_dtypes")) {
    vector.output_dtypes = dtypes->list([](const Node& item) { return item.as<DType>("dtype"); });
  }
  return vector;
}

void read_vectors(const Path& path, std::string_view content,
                  const std::function<void(Case)>& take) {
  read_file_of_cases(path, content, Syntax::strict,
                     [&](const Node& node) { take(read_case(node)); });
}

void read_typed_calls(const Path& path, std::string_view content,
                      const std::function<void(Case)>& take) {
  read_file_of_cases(path, content, Syntax::typed,
                     [&](const Node& node) { take(read_typed_case(node)); });
}

}  // namespace tensorproof
