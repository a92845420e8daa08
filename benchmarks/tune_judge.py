"""Trains the cross-encoder further, on a language model's marks, and saves the changes that local-v3 reads with.

It needs PyTorch. Released weights never change: new ones need a new name for the cross-encoder and for the judge.

Usage: tune_judge.py SCRATCH_FOLDER OUTPUT_FILE
"""

import random
import sys
from pathlib import Path

import polars as pl
import torch
from judge_marks import marked_candidates
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch.nn import functional
from tqdm import tqdm

from qforecast_assets.literature.corpus.window import paper_text
from qforecast_assets.literature.relevance.bert import EPSILON, HEADS, INPUTS, LAYERS
from qforecast_assets.literature.relevance.cross_encoder import fetch

# A large matrix changes by the product of two of this rank (LoRA). The embeddings and the first layer stay as they are.
RANK, FIXED = 8, ("bert.embeddings", "bert.encoder.layer.0.")
# Fewer than the judge reads, to save time.
TOKENS = 128
FACTORS = ".up", ".down"
FACTOR_RATE, OTHER_RATE, WARM_UP, COOLING_SHARE = 1e-3, 3e-4, 30, 0.7
# For each pass, by the `use` of its marks. The first has six candidates a question, and the second four.
QUESTIONS_A_STEP = {"tuning": 2, "retuning": 3}
# These turn the published model's score into rough log-odds, so that training starts from what it knows.
SLOPE, OFFSET = 0.35, -2.0


class Reader:
    def __init__(self) -> None:
        self.weights, self.changes = load_file(fetch("model.safetensors")), {}
        for name, weight in self.weights.items():
            if name.startswith(FIXED):
                continue
            if weight.ndim == 2 and min(weight.shape) > RANK:
                self.changes[f"{name}.down"] = torch.randn(RANK, weight.shape[1]) / weight.shape[1] ** 0.5
                self.changes[f"{name}.up"] = torch.zeros(weight.shape[0], RANK)
            else:
                self.changes[name] = torch.zeros_like(weight)
        for change in self.changes.values():
            change.requires_grad_()
        self.tokenizer = Tokenizer.from_file(str(fetch("tokenizer.json")))
        self.tokenizer.enable_truncation(TOKENS)
        self.tokenizer.enable_padding()

    def parameters(self, name):
        names = f"{name}.weight", f"{name}.bias"
        return [self.weights[one] + self.changes[one] if one in self.changes else self.weights[one] for one in names]

    def dense(self, x, name):
        result = functional.linear(x, *self.parameters(name))
        if f"{name}.weight.up" in self.changes:
            result = result + x @ self.changes[f"{name}.weight.down"].T @ self.changes[f"{name}.weight.up"].T
        return result

    def norm(self, x, name):
        return functional.layer_norm(x, x.shape[-1:], *self.parameters(f"{name}.LayerNorm"), EPSILON)

    def layer(self, asking, x, mask, name):
        roles = {"query": asking, "key": x, "value": x}
        projected = (self.dense(tokens, f"{name}.attention.self.{role}") for role, tokens in roles.items())
        heads = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in projected)
        attended = functional.scaled_dot_product_attention(*heads, mask).transpose(1, 2).flatten(2)
        mixed = self.norm(self.dense(attended, f"{name}.attention.output.dense") + asking, f"{name}.attention.output")
        widened = functional.gelu(self.dense(mixed, f"{name}.intermediate.dense"))
        return self.norm(self.dense(widened, f"{name}.output.dense") + mixed, f"{name}.output")

    def scores(self, pairs):
        encoded = [(one.ids, one.type_ids, one.attention_mask) for one in self.tokenizer.encode_batch(pairs)]
        words, types, mask = torch.tensor(encoded).unbind(1)
        inputs = zip(INPUTS, (words, types, torch.arange(words.shape[1])), strict=True)
        x = sum(self.weights[f"bert.embeddings.{name}_embeddings.weight"][ids] for name, ids in inputs)
        x = self.norm(x, "bert.embeddings")
        for number in range(LAYERS):
            asking = x[:, :1] if number == LAYERS - 1 else x
            x = self.layer(asking, x, mask.bool()[:, None, None], f"bert.encoder.layer.{number}")
        return self.dense(torch.tanh(self.dense(x[:, 0], "bert.pooler.dense")), "classifier")[:, 0]


def train(reader: Reader, candidates: pl.DataFrame, questions_a_step: int) -> None:
    questions = candidates.partition_by("field", "year", "question_id")
    random.Random(0).shuffle(questions)
    starts = range(0, len(questions), questions_a_step)
    optimizer = torch.optim.Adam(
        {"params": change, "lr": FACTOR_RATE if name.endswith(FACTORS) else OTHER_RATE}
        for name, change in reader.changes.items()
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / WARM_UP, (1 - step / len(starts)) / COOLING_SHARE, 1)
    )
    for start in tqdm(starts):
        batch = pl.concat(questions[start : start + questions_a_step])
        log_odds = SLOPE * reader.scores(batch.select("subject", paper_text()).rows()) + OFFSET
        functional.binary_cross_entropy_with_logits(
            log_odds, torch.tensor(batch["theirs"].to_list()).float()
        ).backward()
        torch.nn.utils.clip_grad_norm_(reader.changes.values(), 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()


if __name__ == "__main__":
    torch.manual_seed(0)
    tuned, marked = Reader(), marked_candidates(Path(sys.argv[1]))
    for use, at_once in QUESTIONS_A_STEP.items():
        train(tuned, marked.filter(use=use), at_once)
    save_file({name: change.detach().half() for name, change in tuned.changes.items()}, sys.argv[2])
