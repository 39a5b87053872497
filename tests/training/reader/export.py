"""Writes the network as two ONNX graphs with 8-bit weights, beside its tokens."""

import copy
import shutil

import torch
from torch import nn

from tests.training.reader.network import WIDTH

# Seven bits: with eight, processors without VNNI overflow and give other answers.
MAX_WEIGHT = 63


class IntegerProduct(torch.autograd.Function):
    @staticmethod
    def forward(context, inputs, weights, scales):
        return (inputs * 127).round() / 127 @ weights.float() * scales

    @staticmethod
    def symbolic(graph, inputs, weights, scales):
        step = graph.op("Constant", value_t=torch.tensor(1 / 127))
        zero = graph.op("Constant", value_t=torch.tensor(128, dtype=torch.uint8))
        rounded = graph.op("QuantizeLinear", inputs, step, zero)
        product = graph.op(
            "com.microsoft::MatMulIntegerToFloat", rounded, weights, step, scales, zero
        )
        sizes = [*inputs.type().varyingSizes()[:-1], None] if inputs.type().varyingSizes() else None
        return product.setType(inputs.type().with_sizes(sizes)) if sizes else product


class IntegerLinear(nn.Module):
    """Each token is rounded on its own scale, so that what is read with it makes no difference."""

    def __init__(self, linear, usual_peaks):
        super().__init__()
        # A few channels are far larger than the rest. The weights take on half of that.
        smoothing = (usual_peaks.clamp(min=1e-2) / linear.weight.detach().abs().amax(0)).sqrt()
        weights = linear.weight.detach().T * smoothing[:, None]
        self.register_buffer("smoothing", 1 / smoothing)
        self.register_buffer("scales", weights.abs().amax(0) / MAX_WEIGHT)
        self.register_buffer("weights", (weights / self.scales).round().to(torch.int8).contiguous())
        self.bias = linear.bias

    def forward(self, inputs):
        inputs = inputs * self.smoothing
        peaks = inputs.abs().amax(-1, keepdim=True)
        return IntegerProduct.apply(inputs / peaks, self.weights, self.scales) * peaks + self.bias


@torch.no_grad()
def quantised(network, samples):
    """`samples` are the token ids of some windows, which show how large each channel gets."""
    watched, peaks = copy.deepcopy(network).eval(), {}
    for name, module in watched.layers.named_modules():
        if isinstance(module, nn.Linear):
            module.register_forward_pre_hook(
                lambda _, inputs, name=name: peaks.setdefault(name, []).append(inputs[0][0])
            )
    for ids in samples:
        watched(watched.words(torch.tensor([ids])), torch.arange(len(ids)))
    network = copy.deepcopy(network)
    for name, seen in peaks.items():
        linear = network.layers.get_submodule(name)
        network.layers.set_submodule(name, IntegerLinear(linear, torch.cat(seen).abs().amax(0)))
    return network


class Encoder(nn.Module):
    """Several windows in one row: a position of 0 opens each."""

    def __init__(self, network):
        super().__init__()
        self.network = network
        words = network.words.weight.detach()
        self.register_buffer("scales", words.abs().amax(1, keepdim=True) / 127)
        self.register_buffer("words", (words / self.scales).round().to(torch.int8))

    def forward(self, ids, positions):
        owners = (positions == 0).long().cumsum(0)
        mask = (owners[:, None] != owners[None]).float() * -1e9
        embedded = self.words[ids].float() * self.scales[ids]
        states = self.network(embedded[None], positions, mask)[0]
        heads = self.network.heads
        cues = heads.cue(states)[:, 0]
        verdicts = heads.verdict(torch.cat([states, (cues + mask).softmax(1) @ states], 1))
        stances, actions = heads.stance(states), heads.action(states)
        return states, verdicts.sigmoid(), cues.sigmoid(), stances.softmax(1), actions.softmax(1)


class Roles(nn.Module):
    def __init__(self, network):
        super().__init__()
        self.heads = network.heads

    def forward(self, states, cues):
        return self.heads.roles(states, cues).softmax(2)


def export(network, samples, tokens, folder):
    folder.mkdir(exist_ok=True)
    ids = torch.arange(9)
    inputs = {"ids": ids, "positions": ids.clone()}
    outputs = ["states", "verdicts", "cues", "stances", "actions"]
    _write(Encoder(quantised(network, samples)), inputs, outputs, folder / "encoder.onnx")
    inputs = {"states": torch.zeros(9, WIDTH), "cues": ids[:2]}
    _write(Roles(network), inputs, ["roles"], folder / "roles.onnx")
    shutil.copy(tokens, folder)


def _write(module, inputs, outputs, path):
    torch.onnx.export(
        module.eval(),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes={name: {0: f"{name}_length"} for name in inputs},
        opset_version=20,
        dynamo=False,
    )
