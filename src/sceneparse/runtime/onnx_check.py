"""Checks that an ONNX graph from a model file is plain arithmetic on its own data.

ONNX Runtime trusts a graph: a tensor may name any file to be read, and a loop need never end. The check
reads the protobuf fields by number, because importing `onnx` would slow every prediction's start.
"""

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import printable

# From onnx.proto: the fields that PyTorch's exporter writes, and the kind of those that need a look inside.
# All others are refused, among them external data, functions and operators of other domains.
_FIELDS: dict[str, dict[int, str | None]] = {
    "model": dict.fromkeys((1, 2, 3, 8)) | {7: "graph"},
    "graph": dict.fromkeys((2, 11, 12, 13)) | {1: "node", 5: "tensor"},
    "node": dict.fromkeys((1, 2, 3, 6)) | {4: "operator", 5: "attribute"},
    "attribute": dict.fromkeys((1, 2, 3, 4, 7, 8, 9, 20)) | {5: "tensor", 6: "graph"},
    "tensor": dict.fromkeys((1, 2, 4, 5, 7, 8, 9, 10, 11)),
}
_EXTERNAL_DATA = (13, 14)
# What the exporter makes of our networks and of timm's backbones.
_OPERATORS = frozenset(
    b"""Abs Add And ArgMax ArgMin AveragePool BatchNormalization Cast CastLike Ceil Celu Clip Concat Constant
    ConstantOfShape Conv ConvTranspose Cos CumSum DepthToSpace Div Einsum Elu Equal Erf Exp Expand Flatten
    Floor Gather GatherElements GatherND Gemm GlobalAveragePool GlobalMaxPool Greater GreaterOrEqual
    HardSigmoid HardSwish Identity If InstanceNormalization IsInf IsNaN LayerNormalization LeakyRelu Less
    LessOrEqual Log LogSoftmax MatMul Max MaxPool Min Mod Mul Neg NonZero Not Or PRelu Pad Pow Range
    Reciprocal ReduceL1 ReduceL2 ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum Relu Reshape Resize Round
    ScatterElements ScatterND Selu SequenceAt Shape Sigmoid Sign Sin Size Slice Softmax Softplus Split
    SplitToSequence Sqrt Squeeze Sub Tanh Tile TopK Transpose Trilu Unsqueeze Where Xor""".split()
)


def check_graph(part: str, graph: bytes) -> None:
    try:
        fault = _fault_in("model", graph)
    except (DecodeError, TypeError, RecursionError):
        fault = "cannot be read"
    if fault:
        raise SceneParseError(
            f"damaged or unsafe: its graph '{printable(part)}' {fault}; copy or train it again"
        )


def _fault_in(kind: str, message: bytes) -> str | None:
    if kind == "operator":
        return None if message in _OPERATORS else f"has the operator {str(message)[1:60]}"
    for field in UnknownFieldSet(Empty.FromString(message)):
        number = field.field_number
        if kind == "tensor" and number in _EXTERNAL_DATA:
            return "refers to another file"
        if number not in _FIELDS[kind]:
            return f"has a part that sceneparse never writes (field {number} of a {kind})"
        if (inner := _FIELDS[kind][number]) and (fault := _fault_in(inner, field.data)):
            return fault
    return None
