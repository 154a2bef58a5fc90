#pragma once

#include "generator/plan.hpp"

/// A recipe for each family.
namespace tensorproof::recipes {

Recipe convolution();
Recipe transposed_convolution();
Recipe fold_columns();
Recipe pool();
Recipe adaptive_pool();
Recipe unpool();
Recipe layer_norm();
Recipe group_norm();
Recipe batch_norm();
Recipe norm_over_axes();
Recipe local_response();
Recipe dropout();
Recipe attention();
Recipe linear();
Recipe binary();
Recipe variadic();
Recipe where();
Recipe clip();
Recipe broadcast_to();
Recipe broadcast_tensors();
Recipe broadcast_shapes();
Recipe unary();
Recipe unsqueeze();
Recipe concat();
Recipe axis_pair();
Recipe axis_set();
Recipe blocks();
Recipe cast();
Recipe dtype_query();
Recipe moveaxis();
Recipe narrow();
Recipe pad();
Recipe permute();
Recipe repeat();
Recipe reshaping();
Recipe reverse_sequence();
Recipe roll();
Recipe slice();
Recipe split();
Recipe stack();
Recipe tile();
Recipe triangle();
Recipe rowwise();
Recipe lanes();
Recipe unique();
Recipe membership();
Recipe search();
Recipe create();
Recipe create_like();
Recipe indexed();
Recipe nonzero();
Recipe masked_select();
Recipe compress();
Recipe one_hot();
Recipe full();
Recipe eye();
Recipe literal();
Recipe arange();
Recipe linspace();
Recipe meshgrid();
Recipe contraction();
Recipe recurrent();
Recipe linear_attention();
Recipe causal_conv();
Recipe rotary();
Recipe cache_update();
Recipe gated_unit();
Recipe loss();

}  // namespace tensorproof::recipes
