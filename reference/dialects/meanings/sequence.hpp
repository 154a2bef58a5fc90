#pragma once

#include "reference/dialects/meanings/layer.hpp"

/// The settings of recurrent layers, of the operators that decode tokens, and of losses.
namespace tensorproof::roles {

namespace recurrent {
inline constexpr Role direction{"direction"}, hidden_size{"hidden_size"},
    batch_first{"batch_first"}, clip{"clip"}, activations{"activations"},
    alphas{"activation_alphas"}, betas{"activation_betas"},
    linear_before_reset{"linear_before_reset"}, couples_gates{"couples_gates"};
}

namespace decoding {
inline constexpr Role update_rule{"update_rule"}, query_heads{"query_heads"},
    key_heads{"key_heads"}, value_heads{"value_heads"}, output_scale{"output_scale"},
    chunk_size{"chunk_size"}, dilation{"dilation"}, activation{"activation"}, heads{"heads"},
    rotated{"rotated"}, interleaved{"interleaved"}, write_mode{"write_mode"};
}

namespace loss {
inline constexpr Role reduction{"loss_reduction"}, ignored{"ignored_target"};
}

}  // namespace tensorproof::roles
