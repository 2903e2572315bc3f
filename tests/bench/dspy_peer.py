"""DSPy's side of right_answers.py: each arm answers the test cases of a reask task."""

import json
import os
import random
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import dspy
import numpy
import pydantic
from dspy.utils.callback import BaseCallback
from sklearn.feature_extraction.text import TfidfVectorizer

Json = dict[str, Any]
SCALARS = {"string": str, "integer": int, "number": float, "boolean": bool}
EXAMPLES = 8
# Random search always tries no examples, labelled ones and bootstrapped ones. This many shuffles come on top.
# On a small model each costs some 300 calls, since few of its answers are right.
SHUFFLES = 0


class CallCounter(BaseCallback):
    def __init__(self) -> None:
        self.calls: list[str] = []

    def on_lm_start(self, call_id: str, instance: object, inputs: Json) -> None:
        self.calls.append(call_id)


def python_type(schema: Json, name: str) -> object:
    """The type that a DSPy user would write for the schema."""
    if "enum" in schema:
        return Literal[tuple(value for value in schema["enum"] if value is not None)]
    kind = schema["type"] if isinstance(schema["type"], str) else schema["type"][0]
    if kind == "array":
        return list[python_type(schema["items"], name + "Item")]
    if kind != "object":
        return SCALARS[kind]
    fields = {}
    for key, part in schema["properties"].items():
        own = python_type(part, key.title())
        if key in schema.get("required", []):
            fields[key] = (own, pydantic.Field(description=part.get("description")))
        else:
            fields[key] = (own | None, pydantic.Field(None, description=part.get("description")))
    return pydantic.create_model(name, **fields)


def is_right(example: dspy.Example, prediction: dspy.Prediction, trace: object = None) -> bool:
    return prediction.answer.model_dump(exclude_none=True) == example.answer


class Peer:
    def __init__(self, task: Path, cases: list[Json], url: str, choosing: int, jobs: int) -> None:
        spec = tomllib.loads((task / "task.toml").read_text())
        answer = python_type(json.loads((task / spec["schema"]).read_text()), "Answer")
        fields = {"text": (str, dspy.InputField()), "answer": (answer, dspy.OutputField())}
        self.signature = dspy.Signature(fields, spec["prompt"].replace("{{ input }}", "").strip())
        self.examples = [dspy.Example(text=case["input"], answer=case["expect"]).with_inputs("text") for case in cases]
        self.choosing = choosing
        os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "true"  # Or DSPy fetches a price list.
        self.counter = CallCounter()
        limit = spec["model"]["max_tokens"] + 100  # DSPy's own markers need room too.
        model = dspy.LM(
            "openai/m", api_base=url, api_key="none", model_type="chat", temperature=0, max_tokens=limit, cache=False
        )
        dspy.configure(lm=model, callbacks=[self.counter], max_errors=10**6, num_threads=jobs)

    def arms(self) -> dict[str, Callable[[], dspy.Module]]:
        return {
            "Predict": self.plain,
            "LabeledFewShot": self.labelled,
            "KNNFewShot": self.nearest,
            "BootstrapFewShotWithRandomSearch": self.optimised,
        }

    def plain(self) -> dspy.Module:
        return dspy.Predict(self.signature)

    def labelled(self) -> dspy.Module:
        return dspy.LabeledFewShot(k=EXAMPLES).compile(self.plain(), trainset=self.examples)

    def nearest(self) -> dspy.Module:
        grams = TfidfVectorizer(analyzer="char", ngram_range=(2, 4)).fit([one.text for one in self.examples])

        def embed(texts: list[str]) -> numpy.ndarray:
            return grams.transform(texts).toarray()

        picker = dspy.KNNFewShot(
            k=EXAMPLES,
            trainset=self.examples,
            vectorizer=dspy.Embedder(embed, caching=False),
            max_bootstrapped_demos=0,
            max_labeled_demos=EXAMPLES,
        )
        return picker.compile(self.plain())

    def optimised(self) -> dspy.Module:
        shuffled = random.Random(0).sample(self.examples, len(self.examples))
        optimiser = dspy.BootstrapFewShotWithRandomSearch(
            metric=is_right, max_labeled_demos=EXAMPLES, num_candidate_programs=SHUFFLES
        )
        return optimiser.compile(self.plain(), trainset=shuffled[self.choosing :], valset=shuffled[: self.choosing])

    @staticmethod
    def reply(program: dspy.Module, case: Json) -> str:
        """As JSON, or DSPy's error if it got no answer of the right type."""
        try:
            return program(text=case["input"]).answer.model_dump_json(exclude_none=True)
        except Exception as error:
            return type(error).__name__
