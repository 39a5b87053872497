"""A BERT encoder, with heads that find each statement's cue and the roles around it."""

import torch
from torch import nn
from torch.nn import functional

from intents.reading.statement import ACTIONS, Role, Stance
from intents.reading.windows import MAX_WINDOW

LAYERS, WIDTH, HEADS, PAIR_WIDTH = 6, 384, 12, 128
MAX_DISTANCE = 24
DROPOUT = 0.1


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.query, self.key, self.value, self.mixed = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.widened, self.narrowed = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.mixed_norm, self.narrowed_norm = (nn.LayerNorm(WIDTH, eps=1e-12) for _ in range(2))
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, states, mask):
        parts = [
            project(states).reshape(states.shape[0], -1, HEADS, WIDTH // HEADS).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        ]
        seen = functional.scaled_dot_product_attention(*parts, attn_mask=mask)
        mixed = self.mixed(seen.transpose(1, 2).flatten(2))
        states = self.mixed_norm(states + self.dropout(mixed))
        narrowed = self.narrowed(functional.gelu(self.widened(states)))
        return self.narrowed_norm(states + self.dropout(narrowed))


class Heads(nn.Module):
    def __init__(self):
        super().__init__()
        # Whether the window settles anything, and whether it proposes anything.
        self.verdict = nn.Linear(2 * WIDTH, 2)
        self.cue = nn.Linear(WIDTH, 1)
        self.stance = nn.Linear(WIDTH, len(Stance))
        self.action = nn.Linear(WIDTH, len(ACTIONS))
        self.as_cue, self.as_part = nn.Linear(WIDTH, PAIR_WIDTH), nn.Linear(WIDTH, PAIR_WIDTH)
        self.distance = nn.Embedding(2 * MAX_DISTANCE + 1, PAIR_WIDTH)
        self.role = nn.Linear(PAIR_WIDTH, len(Role) + 1)
        nn.init.normal_(self.distance.weight, std=0.1)
        nn.init.constant_(self.cue.bias, -3.0)

    def forward(self, states):
        """For one window: its verdicts, and each token's scores as a cue."""
        cues = self.cue(states)[:, 0]
        verdicts = self.verdict(torch.cat([states[0], cues.softmax(0) @ states]))
        return verdicts, cues, self.stance(states), self.action(states)

    def roles(self, states, cues):
        """For each of these positions, every token's scores as a part of its statement."""
        apart = torch.arange(states.shape[0])[None] - cues[:, None]
        pairs = self.as_cue(states[cues])[:, None] + self.as_part(states)[None]
        pairs = pairs + self.distance(apart.clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE)
        return self.role(functional.relu(pairs))


class Network(nn.Module):
    def __init__(self, vocabulary_size):
        super().__init__()
        self.words = nn.Embedding(vocabulary_size, WIDTH, sparse=True)
        self.positions = nn.Embedding(MAX_WINDOW, WIDTH)
        self.norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.heads = Heads()

    def forward(self, embedded, positions, mask=None):
        states = self.norm(embedded + self.positions(positions))
        for layer in self.layers:
            states = layer(states, mask)
        return states
