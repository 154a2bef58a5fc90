#!/usr/bin/env node
// ONNX Runtime's WebAssembly build, through the JavaScript API that a web page uses.
//
// The variants are those of the native adapter. `static` gives the model concrete dims and holds
// constants as initializers. `dynamic` feeds every input to a session that knows neither dims nor
// ranks, and whose graph is not optimised.

/** @import { Call, DTypeName, Tensor } from "tensorproof" */
import { backendCall, oneNodeModel, rawData, serve, Unsupported } from "tensorproof";
import { Runtime } from "./runtime.js";

/**
 * All that `ort.Tensor` can hold. The last two can be fed, but not read back.
 * @type {DTypeName[]}
 */
// prettier-ignore
const DTYPES = [
  "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
  "float16", "float32", "float64", "int4", "uint4",
];

const LARGEST_DIM = 2 ** 31 - 1; // dims cross into WebAssembly as int32

const NO_KERNEL = [
  /ERROR_CODE: 9,/, // NOT_IMPLEMENTED
  /No Op registered for/,
  /Unrecognized attribute: \w+_window_size for operator Attention/, // lacks the version of opset 25
  /data type is not supported with/, // a scatter that has no reduction for a dtype
  /does not support double yet/, // GRU and LSTM
  /is not currently registered or supported/, // an output of a dtype that the runtime lacks
  /Unsupported value attribute datatype/, // ConstantOfShape
  /^unsupported (data )?type: /, // an output that `ort.Tensor` cannot hold
  /Out of bounds dimensions in TypeProto_Tensor/, // a constant with a dim past a 32-bit `size_t`
  // Options and ranks that a kernel says it leaves out.
  /Dilation not supported for AutoPadType/,
  /\(layout == 1\) are not supported/,
  /' mode only support/, // Resize
  /Only 4-D or 5-D tensor is supported/, // GridSample
  /Only support GridSample Cubic mode in 4-D/,
  /Non per-tensor quantization is not supported/, // ConvInteger
  /Subgraph must have the shape set/, // a Scan in a function body, on inputs of unknown rank
];

const ILL_TYPED_NODE = /Type Error: .* of operator \((\w+)\) in node/;

/**
 * An operator without a kernel is replaced by its function body, which may not take a dtype.
 * @param {string} message
 * @param {string} op
 */
function lacksKernel(message, op) {
  const illTyped = ILL_TYPED_NODE.exec(message)?.[1] ?? op;
  return illTyped !== op || NO_KERNEL.some((words) => words.test(message));
}

/**
 * @param {Runtime} runtime
 * @param {Call} call
 */
async function run(runtime, call) {
  const isStatic = call.variant === "static";
  /** @type {Record<string, Tensor>} */
  const feeds = {};
  const operands = /** @type {(Tensor | null)[]} */ (call.inputs).map((x, i) => {
    if (x === null || (isStatic && x.const)) return x;
    if (!DTYPES.includes(x.dtype) || x.shape.some((dim) => dim > LARGEST_DIM)) {
      throw new Unsupported(`the JavaScript API cannot feed ${x.dtype} of shape [${x.shape}]`);
    }
    feeds[`x${i}`] = x.dtype === "int4" || x.dtype === "uint4" ? { ...x, data: rawData(x) } : x;
    return { dtype: x.dtype, shape: isStatic ? x.shape : null };
  });
  const model = oneNodeModel(call, operands);
  await runtime.turnTo(call.op);
  const outcome = await runtime.run({ model, feeds, optimised: isStatic });
  return backendCall(
    () => ("error" in outcome ? Promise.reject(outcome.error) : outcome.outputs),
    (error) => lacksKernel(error.message, call.op),
  );
}

/**
 * `Not` has had one version, so only the opset itself can be refused.
 * @param {Runtime} runtime
 */
async function newestOpset(runtime) {
  /** @type {Tensor} */
  const x0 = { dtype: "bool", shape: [], data: Uint8Array.of(0) };
  const operands = [{ dtype: x0.dtype, shape: [] }];
  for (let opset = 7; opset < 100; opset++) {
    const model = oneNodeModel({ op: "Not", opset, attrs: {}, nOutputs: 1 }, operands);
    const outcome = await runtime.run({ model, feeds: { x0 }, optimised: false });
    if ("outputs" in outcome) continue;
    if (opset === 7) throw outcome.error;
    return opset - 1;
  }
}

await serve(async () => {
  const runtime = new Runtime();
  return {
    name: "onnxruntime-web",
    version: await runtime.start(),
    dialect: "onnx",
    run: (call) => run(runtime, call),
    variants: ["static", "dynamic"],
    opset: await newestOpset(runtime),
    dtypes: DTYPES,
  };
});
