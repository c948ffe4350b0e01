"""Rate common words from abstract (0) to concrete (9), for the offline replacement test.

It needs `wordfreq`, `tokenizers<0.23`, `safetensors`, `huggingface-hub` and `numpy`.
It reads no labelled angle, so the ratings cannot have learnt any.
"""

import json
from itertools import groupby
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer
from wordfreq import top_n_list

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS, HEADS = 12, 12
WORDS = {"en": 8000, "fr": 10000, "zh": 10000}
TARGET = Path(__file__).parents[2] / "plugins/protorun_plugins/validators/anti_slop/vocabulary.json"

# The two ends of the scale. The model is multilingual, so English serves all three languages.
ABSTRACT = """idea concept approach principle purpose strategy importance possibility quality
situation aspect factor issue method process result success attitude belief consider improve
evaluate understand manage general essential relevant perhaps usually effective"""
CONCRETE = """truck hammer bottle window knife horse tomato pipe engine roof shoe finger river steel
cable nurse invoice printer kitchen snow pour freeze lift leak burn wet heavy downstairs Tuesday
kilogram"""


class Encoder:
    """BERT's forward pass with mean pooling, which spares a download of PyTorch."""

    def __init__(self):
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.weights = load_file(hf_hub_download(MODEL, "model.safetensors"))

    def embed(self, words):
        ids = {word: self.tokenizer.encode(word).ids for word in words}
        vectors = {}
        for _, group in groupby(sorted(ids, key=lambda w: len(ids[w])), lambda w: len(ids[w])):
            alike = list(group)
            for start in range(0, len(alike), 256):
                batch = alike[start : start + 256]
                found = self._forward(np.array([ids[word] for word in batch]))
                vectors.update(zip(batch, found, strict=True))
        matrix = np.array([vectors[word] for word in words])
        return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)

    def _dense(self, x, name):
        flat = x.reshape(-1, x.shape[-1]) @ self.weights[f"{name}.weight"].T
        return flat.reshape(*x.shape[:-1], -1) + self.weights[f"{name}.bias"]

    def _norm(self, x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]

    def _forward(self, ids):
        rows = {"word": ids, "position": np.arange(ids.shape[1]), "token_type": 0}
        x = sum(self.weights[f"embeddings.{k}_embeddings.weight"][at] for k, at in rows.items())
        x = self._norm(x, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            query, key, value = (
                self._dense(x, f"{layer}.attention.self.{part}")
                .reshape(*ids.shape, HEADS, -1)
                .swapaxes(1, 2)
                for part in ("query", "key", "value")
            )
            scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
            shares = np.exp(scores - scores.max(-1, keepdims=True))
            mixed = (shares / shares.sum(-1, keepdims=True) @ value).swapaxes(1, 2).reshape(x.shape)
            out = f"{layer}.attention.output"
            x = self._norm(x + self._dense(mixed, f"{out}.dense"), out)
            y = self._dense(x, f"{layer}.intermediate.dense")
            y = 0.5 * y * (1 + np.tanh(0.7978846 * (y + 0.044715 * y * y * y)))
            x = self._norm(x + self._dense(y, f"{layer}.output.dense"), f"{layer}.output")
        return x.mean(1)


def main():
    encoder = Encoder()
    axis = encoder.embed(CONCRETE.split()).mean(0) - encoder.embed(ABSTRACT.split()).mean(0)
    # The commonest words are grammar, whatever the model makes of them alone.
    grammar = {word for language in WORDS for word in top_n_list(language, 100) if word.isalpha()}
    ratings = {}
    for language, count in WORDS.items():
        words = [
            word
            for word in top_n_list(language, count)
            if word.isalpha() and (language == "zh") == (word >= "\u3400")
        ]
        tenths = (encoder.embed(words) @ axis).argsort().argsort() * 10 // len(words)
        for word, rating in zip(words, tenths.tolist(), strict=True):
            ratings[word] = min(rating, ratings.get(word, rating))
    levels = [" ".join(sorted(w for w in ratings if ratings[w] == level)) for level in range(10)]
    credit = (
        "Words from wordfreq by Robyn Speer (CC BY-SA 4.0, as is this file), "
        f"rated from abstract to concrete with {MODEL} (Apache 2.0)."
    )
    content = {"credit": credit, "grammar": " ".join(sorted(grammar)), "levels": levels}
    text = json.dumps(content, ensure_ascii=False, indent=0)
    TARGET.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
