"""Make the bundle with which skimreel runs X-CLIP: two graphs without weights, and the prompts.

    python tools/export_xclip.py configs/train/default.toml pipeline/skimreel/weights/xclip.zip

Each weight is an external file, named as in the hub's checkpoint, with an ending that says how
`skimreel.xclip.files` derives it. Frames are judged singly, so a frame's message to the others
in its clip goes only to itself.
"""

import io
import json
import sys
import zipfile
from itertools import count
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from skimreel.documents import read_toml
from skimreel.training.recipe import Recipe
from skimreel.training.visual.teacher import XClip
from skimreel.xclip.files import BLOCK

LAYERS, HEAD_WIDTH = 12, 64
TYPES = {"float": TensorProto.FLOAT, "half": TensorProto.FLOAT16, "bytes": TensorProto.UINT8}


class Builder:
    def __init__(self, width):
        self.width, self.nodes, self.tensors, self.names = width, [], [], count()

    def op(self, kind, *inputs, **attributes):
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = f"value{next(self.names)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, values):
        self.tensors.append(numpy_helper.from_array(np.asarray(values), f"c{next(self.names)}"))
        return self.tensors[-1].name

    def weight(self, name, *shape, ending="float"):
        file = f"{name}.{ending}"
        tensor = TensorProto(name=file, dims=shape, data_type=TYPES.get(ending, TensorProto.FLOAT))
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value=file)
        self.tensors.append(tensor)
        return file

    def linear(self, x, name, inputs=None, outputs=None, has_bias=True):
        inputs, outputs = inputs or self.width, outputs or self.width
        product = self.op(
            "MatMulNBits",
            x,
            self.weight(f"{name}.weight", outputs, inputs // BLOCK, BLOCK, ending="bytes"),
            self.weight(f"{name}.weight", outputs, inputs // BLOCK, ending="scales"),
            domain="com.microsoft",
            **{"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK, "accuracy_level": 4},
        )
        return (
            self.op("Add", product, self.weight(f"{name}.bias", outputs)) if has_bias else product
        )

    def norm(self, x, name):
        scale, bias = (self.weight(f"{name}.{part}", self.width) for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, bias)

    def tokens(self, x, first, last):
        return self.op("Slice", x, [first], [last], [1])

    def attended(self, x, layer, is_causal):
        normed = self.norm(x, f"{layer}.layer_norm1")
        parts = [self.linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv"]
        heads = {"num_heads": self.width // HEAD_WIDTH, "unidirectional": int(is_causal)}
        mixed = self.op("MultiHeadAttention", *parts, domain="com.microsoft", **heads)
        return self.op("Add", x, self.linear(mixed, f"{layer}.self_attn.out_proj"))

    def fed_forward(self, x, layer):
        wide = self.linear(
            self.norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp.fc1", None, 4 * self.width
        )
        active = self.op("QuickGelu", wide, domain="com.microsoft", alpha=1.702)
        return self.op("Add", x, self.linear(active, f"{layer}.mlp.fc2", 4 * self.width))

    def graph(self, given, x, norm, projection):
        x = self.linear(self.norm(x, norm), projection, outputs=512, has_bias=False)
        self.nodes.append(helper.make_node("Flatten", [x], ["embedding"]))
        result = helper.make_tensor_value_info("embedding", TensorProto.FLOAT, ["batch", 512])
        graph = helper.make_graph(self.nodes, projection, [given], [result], self.tensors)
        sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=sets, ir_version=8).SerializeToString()


def picture_graph(b):
    x = b.op("Cast", "pictures", to=TensorProto.FLOAT)
    x = b.op("Sub", x, 255 * np.float32([0.485, 0.456, 0.406]))
    x = b.op("Div", x, 255 * np.float32([0.229, 0.224, 0.225]))
    x = b.op("Transpose", b.op("Reshape", x, [-1, 7, 32, 7, 32, 3]), perm=[0, 1, 3, 5, 2, 4])
    x, inputs = b.op("Reshape", x, [-1, 49, 3072]), "vision_model.embeddings"
    x = b.linear(x, f"{inputs}.patch_embedding", 3072, has_bias=False)
    first = b.op("Mul", b.tokens(x, 0, 1), np.float32(0))
    first = b.op("Add", first, b.weight(f"{inputs}.class_embedding", 768))
    x = b.op("Concat", first, x, axis=1)
    x = b.op("Add", x, b.weight(f"{inputs}.position_embedding.weight", 50, 768))
    x = b.norm(x, "vision_model.pre_layernorm")
    for number in range(LAYERS):
        layer = f"vision_model.encoder.layers.{number}"
        message = b.linear(b.tokens(x, 0, 1), f"{layer}.message_fc")
        heard = b.linear(b.norm(message, f"{layer}.message_ln"), f"{layer}.message_attn.v_proj")
        message = b.op("Add", message, b.linear(heard, f"{layer}.message_attn.out_proj"))
        x = b.attended(b.op("Concat", x, message, axis=1), layer, is_causal=False)
        x = b.fed_forward(b.tokens(x, 0, 1 if number == LAYERS - 1 else 50), layer)
    given = helper.make_tensor_value_info("pictures", TensorProto.UINT8, ["batch", 224, 224, 3])
    return b.graph(given, x, "vision_model.post_layernorm", "visual_projection")


def text_graph(b):
    inputs = "text_model.embeddings"
    words = b.weight(f"{inputs}.token_embedding.weight", 49408, 512, ending="half")
    places = b.weight(f"{inputs}.position_embedding.weight", 77, 512)
    x = b.op("Cast", b.op("Gather", words, "tokens"), to=TensorProto.FLOAT)
    x = b.op("Add", x, b.op("Slice", places, [0], b.op("Shape", "tokens", start=1)))
    for number in range(LAYERS):
        layer = f"text_model.encoder.layers.{number}"
        x = b.fed_forward(b.attended(x, layer, is_causal=True), layer)
    given = helper.make_tensor_value_info("tokens", TensorProto.INT64, [1, "length"])
    return b.graph(given, b.tokens(x, -1, 77), "text_model.final_layer_norm", "text_projection")


def prompts(recipe):
    teacher = XClip(recipe.teacher)
    groups = {
        "eventful": recipe.eventful_prompts,
        "dull": recipe.dull_prompts,
    }
    groups |= {"other": recipe.other_prompts} | recipe.concepts
    buffer = io.BytesIO()
    np.savez(buffer, **{name: teacher.embed_texts(t).half().numpy() for name, t in groups.items()})
    return buffer.getvalue()


def main():
    recipe_path, out = map(Path, sys.argv[1:])
    pictures, texts = Builder(768), Builder(512)
    members = {"picture.onnx": picture_graph(pictures), "text.onnx": text_graph(texts)}
    external = [t for t in pictures.tensors + texts.tensors if t.external_data]
    members["weights.json"] = json.dumps({tensor.name: list(tensor.dims) for tensor in external})
    members["prompts.npz"] = prompts(read_toml(Recipe, recipe_path).visual)
    with zipfile.ZipFile(out, "w") as bundle:
        for name, content in members.items():
            bundle.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
