"""An OpenAI-compatible endpoint. It answers by counting words, so its answers say nothing about real models."""

import base64
import json
import re
import time
import zlib

import numpy as np

from qforecast_tests.standins.server import StandIn

LOCAL_REASONER = "deepseek-r1:14b"


def error(status, code, message="", kind="invalid_request_error", **headers):
    return status, {"error": {"message": message, "type": kind, "code": code}}, headers


def completion(content, finish_reason="stop", refusal=None, prompt_tokens=100, hidden_tokens=0):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": len(content or "") // 4 + hidden_tokens}
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}], "usage": usage}


def words(text):
    return set(re.findall(r"[a-z]{4,}", text.lower()))


def is_strict(schema):
    return schema["additionalProperties"] is False and set(schema["required"]) == set(schema["properties"])


class LanguageModel(StandIn):
    """`reasoner` behaves as OpenAI's reasoning models do, and `deepseek-r1:14b` as one under Ollama."""

    def __init__(self, key=None, latency=0):
        super().__init__()
        self.key, self.latency = key, latency
        self.models = {"writer": None, "judge": None, "reasoner": None, "vectors": None, LOCAL_REASONER: None}
        self.reasoning_tokens = {"low": 100, None: 0}  # by effort
        # An account's allowance for each `window` seconds, as {"tokens": 30_000}, and the requests that exceeded it.
        self.limits, self.window, self.admitted, self.throttled = {}, 60, [], 0
        self.omits_index_zero = False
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
        refusal, headers = self.admit(body)
        if refusal:
            return error(429, "rate_limit_exceeded", refusal, "tokens", **headers)
        time.sleep(self.latency)
        reply = self.override(body) or (self.embed(body) if request.path == "/embeddings" else self.chat(body))
        return reply if isinstance(reply, tuple) else (200, reply, headers)

    def admit(self, body):
        """The reply limit counts in full, whatever the reply comes to."""
        text = json.dumps(body.get("messages") or body["input"])
        cost = {"requests": 1, "tokens": len(text) // 4 + body.get("max_completion_tokens", 0)}
        with self.lock:
            now, refusal, headers = time.monotonic(), None, {}
            self.admitted = [(at, amounts) for at, amounts in self.admitted if at > now - self.window]
            left = {kind: most - sum(used[kind] for _, used in self.admitted) for kind, most in self.limits.items()}
            if cost["tokens"] > self.limits.get("tokens", cost["tokens"]):
                figures = f"Limit {self.limits['tokens']}, Requested {cost['tokens']}"
                refusal = f"Request too large for {body['model']} on tokens per min (TPM): {figures}."
            elif any(cost[kind] > left[kind] for kind in left):
                refusal, self.throttled = "Rate limit reached.", self.throttled + 1
                headers["Retry-After"] = self.window
            else:
                self.admitted.append((now, cost))
            reset = self.admitted[-1][0] + self.window - now if self.admitted else 0
        for kind, most in self.limits.items():
            headers[f"x-ratelimit-limit-{kind}"] = most
            headers[f"x-ratelimit-remaining-{kind}"] = max(0, left[kind] - (0 if refusal else cost[kind]))
            headers[f"x-ratelimit-reset-{kind}"] = f"{reset * 1000:.0f}ms"
        return refusal, headers

    def embed(self, body):
        tokens = [len(text) // 4 + 1 for text in body["input"]]
        if len(tokens) > 2048 or max(tokens) > 8192 or sum(tokens) > self.most_tokens or "" in body["input"]:
            return error(400, "max_tokens_per_request")
        data = []
        for index, text in enumerate(body["input"]):
            vector = np.bincount([zlib.crc32(word.encode()) % 64 for word in words(text)], minlength=64)
            data.append({"index": index, "embedding": base64.b64encode(vector.astype("<f4").tobytes()).decode()})
        if self.omits_index_zero:
            del data[0]["index"]
        return {"data": data[::-1], "usage": {"prompt_tokens": sum(tokens)}}

    def chat(self, body):
        if body["model"] == "reasoner" and "max_tokens" in body:
            advice = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            return error(400, "unsupported_parameter", advice)
        if body["model"] in ("writer", "judge") and "reasoning_effort" in body:
            return error(400, None, "Unrecognized request argument supplied: reasoning_effort")
        if body["model"] == "reasoner" and "temperature" in body:
            return error(400, "unsupported_value", "Unsupported value: 'temperature' does not support 0")
        shape, data = body["response_format"]["json_schema"], json.loads(body["messages"][1]["content"])
        if not is_strict(shape["schema"]):
            return error(400, "invalid_json_schema")
        answer = getattr(self, shape["name"].lower())(data, zlib.crc32(json.dumps(body["messages"][1]).encode()))
        text, sent = json.dumps(answer), len(json.dumps([body["messages"], shape])) // 4
        thinking = self.reasoning_tokens[body.get("reasoning_effort")]
        if body["model"] == LOCAL_REASONER:
            text = f'<think>Say {{"status": "answered"}}? {"Hmm." * thinking}</think>\n\n{text}'
            shown = text[: 4 * body.get("max_tokens", len(text))]
            return completion(shown, "stop" if shown == text else "length", prompt_tokens=sent)
        if body["model"] == "reasoner" and thinking >= body["max_completion_tokens"]:
            return completion("", "length", prompt_tokens=sent, hidden_tokens=body["max_completion_tokens"])
        return completion(text, prompt_tokens=sent, hidden_tokens=thinking)

    def onequestion(self, data, seed):
        text = data["material"][0].get("sentence", "").rstrip(".")
        return {"question": f"Why is it that {' '.join(text.split()[seed % 3 :])}?"}

    def openquestions(self, data, seed):
        titles = [item["title"] for item in data["material"]][:5]
        return {f"question_{n}": f"What lies behind {title}?" for n, title in enumerate(titles, start=1)}

    def areaname(self, data, seed):
        return {"name": f"Studies of {data['phrases']}"[:80]}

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
