"""An OpenAI-compatible endpoint. It answers by counting words, so its answers say nothing about real models."""

import base64
import json
import re
import time
import zlib

import numpy as np

from qforecast_tests.standins.server import StandIn


def error(status, code, message="", kind="invalid_request_error", **headers):
    return status, {"error": {"message": message, "type": kind, "code": code}}, headers


def completion(content, finish_reason="stop", refusal=None, prompt_tokens=100):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": len(content or "") // 4}
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}], "usage": usage}


def words(text):
    return set(re.findall(r"[a-z]{4,}", text.lower()))


def is_strict(schema):
    return schema["additionalProperties"] is False and set(schema["required"]) == set(schema["properties"])


class LanguageModel(StandIn):
    def __init__(self, key=None, latency=0):
        super().__init__()
        self.key, self.latency = key, latency
        self.models = {"writer": None, "judge": None, "reasoner": None, "vectors": None}
        self.most_tokens, self.override = 300_000, lambda body: None

    def bodies(self, name):
        """The chat requests whose reply schema has this name."""
        sent = [json.loads(request.body) for request in self.requests if request.path.endswith("/completions")]
        return [body for body in sent if body["response_format"]["json_schema"]["name"] == name]

    def respond(self, request):
        if self.key and request.headers["Authorization"] != f"Bearer {self.key}":
            return error(401, "invalid_api_key", f"Incorrect API key provided: {request.headers['Authorization']}")
        if request.path == "/models":
            return {"data": [{"id": name, "shutdown_date": ends} for name, ends in self.models.items()]}
        body = json.loads(request.body)
        if body["model"] not in self.models:
            return error(404, "model_not_found")
        time.sleep(self.latency)
        return self.override(body) or (self.embed(body) if request.path == "/embeddings" else self.chat(body))

    def embed(self, body):
        tokens = [len(text) // 4 + 1 for text in body["input"]]
        if len(tokens) > 2048 or max(tokens) > 8192 or sum(tokens) > self.most_tokens or "" in body["input"]:
            return error(400, "max_tokens_per_request")
        data = []
        for index, text in enumerate(body["input"]):
            vector = np.bincount([zlib.crc32(word.encode()) % 64 for word in words(text)], minlength=64)
            data.append({"index": index, "embedding": base64.b64encode(vector.astype("<f4").tobytes()).decode()})
        return {"data": data[::-1], "usage": {"prompt_tokens": sum(tokens)}}

    def chat(self, body):
        if body["model"] == "reasoner" and "temperature" in body:
            return error(400, "unsupported_value", "Unsupported value: 'temperature' does not support 0")
        shape, data = body["response_format"]["json_schema"], json.loads(body["messages"][1]["content"])
        if not is_strict(shape["schema"]):
            return error(400, "invalid_json_schema")
        answer = getattr(self, shape["name"].lower())(data, zlib.crc32(json.dumps(body["messages"][1]).encode()))
        return completion(json.dumps(answer), prompt_tokens=len(json.dumps([body["messages"], shape])) // 4)

    def onequestion(self, data, seed):
        text = data["material"][0].get("sentence", "").rstrip(".")
        return {"question": f"Why is it that {' '.join(text.split()[seed % 3 :])}?"}

    def openquestions(self, data, seed):
        titles = [item["title"] for item in data["material"]][:5]
        return {f"question_{n}": f"What lies behind {title}?" for n, title in enumerate(titles, start=1)}

    def coding(self, data, seed):
        return {"observable": seed % 2 == 0, "hypotheses": seed % 3, "quantitative": seed % 5 == 0, "refutable": True}

    def followup(self, data, seed):
        return {"action": ["simulate", "observe"][seed % 2]}

    def judgement(self, data, seed):
        asked = words(data["question"])
        shares = {
            name: len(asked & words(p["title"] + " " + p["abstract"])) / len(asked)
            for name, p in data["papers"].items()
        }
        relations = {name: "direct" if share > 0.45 else "adjacent" for name, share in shares.items()}
        status = "partially_addressed" if "direct" in relations.values() else "not_addressed"
        return relations | {"status": status, "rationale": "By shared words."}
