#include "generator/recipes/recipes.hpp"

namespace tensorproof {

Recipe recipe_for(const Family& family) {
  static const auto table = [] {
    std::map<std::string_view, Recipe> all;
    all["adaptive_pool"] = recipes::adaptive_pool();
    all["arange"] = recipes::arange();
    all["attention"] = recipes::attention();
    all["attention_by_token"] = recipes::attention();
    all["axis_pair"] = recipes::axis_pair();
    all["axis_set"] = recipes::axis_set();
    all["batch_norm"] = recipes::batch_norm();
    all["binary"] = recipes::binary();
    all["blocks"] = recipes::blocks();
    all["broadcast_shapes"] = recipes::broadcast_shapes();
    all["broadcast_tensors"] = recipes::broadcast_tensors();
    all["broadcast_to"] = recipes::broadcast_to();
    all["cache_update"] = recipes::cache_update();
    all["cast"] = recipes::cast();
    all["causal_conv"] = recipes::causal_conv();
    all["clip"] = recipes::clip();
    all["compress"] = recipes::compress();
    all["concat"] = recipes::concat();
    all["contraction"] = recipes::contraction();
    all["convolution"] = recipes::convolution();
    all["create"] = recipes::create();
    all["create_like"] = recipes::create_like();
    all["dropout"] = recipes::dropout();
    all["determinant"] = recipes::determinant();
    all["dtype_query"] = recipes::dtype_query();
    all["einsum"] = recipes::einsum();
    all["eye"] = recipes::eye();
    all["flat_layer_norm"] = recipes::layer_norm();
    all["fold_columns"] = recipes::fold_columns();
    all["full"] = recipes::full();
    all["full_like"] = recipes::full();
    all["group_norm"] = recipes::group_norm();
    all["interpolate"] = recipes::interpolate();
    all["layer_norm"] = recipes::layer_norm();
    all["linear_by_columns"] = recipes::linear();
    all["linear_by_rows"] = recipes::linear();
    all["gated_unit"] = recipes::gated_unit();
    all["grouped_matmul"] = recipes::grouped_matmul();
    all["linear_attention"] = recipes::linear_attention();
    all["linspace"] = recipes::linspace();
    all["literal"] = recipes::literal();
    all["local_response"] = recipes::local_response();
    all["loss"] = recipes::loss();
    all["masked_select"] = recipes::masked_select();
    all["membership"] = recipes::membership();
    all["meshgrid"] = recipes::meshgrid();
    all["moveaxis"] = recipes::moveaxis();
    all["narrow"] = recipes::narrow();
    all["nonzero"] = recipes::nonzero();
    all["norm_over_axes"] = recipes::norm_over_axes();
    all["one_hot"] = recipes::one_hot();
    all["pad"] = recipes::pad();
    all["permute"] = recipes::permute();
    all["pool"] = recipes::pool();
    all["put"] = recipes::indexed();
    all["put_elements"] = recipes::indexed();
    all["put_tuples"] = recipes::indexed();
    all["ranking"] = recipes::lanes();
    all["recurrent"] = recipes::recurrent();
    all["reduction"] = recipes::lanes();
    all["repeat"] = recipes::repeat();
    all["reshaping"] = recipes::reshaping();
    all["resize"] = recipes::resize();
    all["reverse_sequence"] = recipes::reverse_sequence();
    all["roll"] = recipes::roll();
    all["rotary"] = recipes::rotary();
    all["rowwise"] = recipes::rowwise();
    all["scan"] = recipes::lanes();
    all["search"] = recipes::search();
    all["slice"] = recipes::slice();
    all["split"] = recipes::split();
    all["stack"] = recipes::stack();
    all["take"] = recipes::indexed();
    all["take_elements"] = recipes::indexed();
    all["take_tuples"] = recipes::indexed();
    all["tile"] = recipes::tile();
    all["transposed_convolution"] = recipes::transposed_convolution();
    all["triangle"] = recipes::triangle();
    all["unary"] = recipes::unary();
    all["unique"] = recipes::unique();
    all["unpool"] = recipes::unpool();
    all["unsqueeze"] = recipes::unsqueeze();
    all["variadic"] = recipes::variadic();
    all["where"] = recipes::where();
    return all;
  }();
  return table.at(family.name);
}

}  // namespace tensorproof
