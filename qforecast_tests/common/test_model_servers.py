"""The ways in which real servers and accounts differ, met by the clients alone."""

import json
import logging
import threading
from itertools import cycle

import numpy as np
import pytest
from filelock import FileLock

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.errors import QforecastError, ServiceError
from qforecast_assets.common.llm.chat import Chat
from qforecast_assets.common.llm.dialect import dialect_of
from qforecast_assets.common.llm.prices import OPENAI_URL, free_here, price_of
from qforecast_assets.common.llm.prompts import NoReply
from qforecast_assets.common.llm.rates import Rate, rate_of, seconds_in
from qforecast_assets.common.llm.spending import total_spent
from qforecast_assets.common.llm.thoughts import parse_answer
from qforecast_assets.common.service_settings import LanguageModels, ModelAccess, Network
from qforecast_assets.forecasting.questions.stage import open_generator
from qforecast_assets.literature.embeddings.openai import OpenAIEmbedder
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import retrieval_instrument
from qforecast_assets.targets.uptake.features.coded import Coding, coding_prompt
from qforecast_tests.helpers import CLOSED, edit_settings, new_study
from qforecast_tests.standins.language_model import LOCAL_REASONER, LanguageModel, completion, error

PRICES = {"reasoner": {"input": 2, "output": 10}}
CODING = '{"observable": true, "hypotheses": 1, "quantitative": false, "refutable": true}'


@pytest.fixture
def server(monkeypatch):
    # A port may come round again.
    dialect_of.cache_clear()
    rate_of.cache_clear()
    with LanguageModel() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


@pytest.fixture
def access(tmp_path):
    def with_settings(**llm):
        lock = FileLock(tmp_path / "lock")
        return ModelAccess(LanguageModels(**llm), Network(pace=0), tmp_path / "spend.jsonl", lock, False)

    return with_settings


def prompts(count, start=0):
    return [coding_prompt(f"Why {number}?") for number in range(start, start + count)]


def all_answered(replies):
    return all(isinstance(reply, Coding) for reply in replies)


def sent(server):
    return [json.loads(request.body) for request in server.requests if request.body]


@pytest.mark.parametrize(
    ("url", "model", "price"),
    [
        ("", "text-embedding-3-small", (0.02, 0)),
        ("", "gpt-4o", (2.5, 10)),
        ("https://openrouter.ai/api/v1", "openai/gpt-4o", (2.5, 10)),
        ("https://generativelanguage.googleapis.com/v1beta/openai/", "gemini-embedding-001", (0.15, 0)),
        (CLOSED, "deepseek-r1:14b", (0, 0)),
        (CLOSED, "gpt-oss-20b", (0, 0)),
        (CLOSED, "mistral-small", (0, 0)),
        (CLOSED, "gpt-4o", (2.5, 10)),  # a proxy
        (CLOSED, "openai/text-embedding-3-small", (0.02, 0)),
        ("https://gateway.invalid/v1", "gpt-4o", (2.5, 10)),
        ("https://gateway.invalid/v1", "deepseek-r1:14b", None),
        ("https://api.cerebras.ai/v1", "qwen-3-coder-480b", None),  # listed, without a price
        ("", "mystery", None),
    ],
)
def test_a_price_depends_on_who_serves_the_model(monkeypatch, caplog, url, model, price):
    """Only the list is read. No request is made."""
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    caplog.set_level(logging.INFO)
    free_here.cache_clear()
    if price is None:
        with pytest.raises(QforecastError, match=f"price of {model} is not known"):
            price_of(model, LanguageModels())
    else:
        assert tuple(price_of(model, LanguageModels()).model_dump().values()) == pytest.approx(price)
        assert ("counts as free" in caplog.text) == (price == (0, 0))
    assert price_of(model, LanguageModels(prices={model: {"input": 7}})).input == 7


@pytest.mark.parametrize("model", ["reasoner", LOCAL_REASONER])
def test_room_to_reason_is_found_once_and_kept_for_later_questions(server, access, model):
    server.reasoning_tokens[None] = 9000
    assert all_answered(Chat(access(), model, "judge").ask_all(prompts(10)))
    assert all_answered(Chat(access(), model, "judge").ask_all(prompts(10, start=10)))
    accepted = sent(server)[2 if model == "reasoner" else 0 :]
    limits = [body["max_completion_tokens"] for body in accepted]
    assert limits[:3] == [2000, 8000, 32_000] and len(limits) == 22 and max(limits[3:]) < 20_000
    assert not any("earlier reply" in body["messages"][0]["content"] for body in accepted)


def test_a_reply_that_is_cut_off_by_chance_does_not_raise_the_limit_for_good(server, access):
    faults = cycle([completion("{", finish_reason="length"), None])
    server.override = lambda body: next(faults)
    for start in range(8):
        assert all_answered(Chat(access(), "writer", "judge").ask_all(prompts(1, start=start)))
    assert [body["max_completion_tokens"] for body in sent(server)] == [2000, 8000] * 8


def test_the_reply_limit_grows_only_as_far_as_the_budget(server, access):
    server.reasoning_tokens[None] = 3000
    small = access(prices=PRICES, budget_dollars=0.07)
    first, second = Chat(small, "reasoner", "judge").ask_all(prompts(2))
    assert isinstance(first, Coding) and 3000 < sent(server)[-1]["max_completion_tokens"] < 5000
    assert second.waiting and "Raise budget_dollars" in second.reason
    assert 0.05 < total_spent(small.spend_file) <= 0.07


def test_a_model_that_never_stops_reasoning_is_given_up_early(server, access):
    server.reasoning_tokens[None] = 10**6
    with pytest.raises(ServiceError, match=r"reasoned for 32,000 tokens.*Lower reasoning_effort"):
        Chat(access(), "reasoner", "judge").ask_nearly_all(prompts(50))
    assert len(sent(server)) == 2 + 3 * 3


def test_a_reply_that_rambles_gets_no_higher_limit(server, access):
    server.override = lambda body: completion('{"observable": ' + " " * 8000, "length")
    assert isinstance(Chat(access(), "judge", "judge").ask_all(prompts(1))[0], NoReply)
    assert [body["max_tokens"] for body in sent(server)] == [2000] * 3


def test_reasoning_that_shows_only_in_the_total_is_paid_for(server, access):
    usage = {"prompt_tokens": 0, "completion_tokens": 20, "total_tokens": 1000}
    server.override = lambda body: completion(CODING) | {"usage": usage}
    Chat(access(prices=PRICES), "reasoner", "judge").ask_all(prompts(1))
    assert total_spent(access().spend_file) == pytest.approx(0.01)


def test_an_effort_is_sent_and_cached_apart_only_when_it_is_set(server, access):
    (prompt,), plain = prompts(1), Chat(access(reasoning_effort={"other": "low"}), "reasoner", "judge")
    # As earlier releases made it.
    assert plain.key(prompt) == digest_of([server.url, "reasoner", prompt.messages, prompt.schema, {"temperature": 0}])
    plain.ask_all([prompt])
    assert "reasoning_effort" not in sent(server)[-1]
    assert all_answered(Chat(access(reasoning_effort="low"), "reasoner", "judge").ask_all([prompt]))
    assert sent(server)[-1]["reasoning_effort"] == "low"
    with pytest.raises(ServiceError, match="writer does not take reasoning_effort = 'low'"):
        Chat(access(reasoning_effort="low"), "writer", "generator").ask_nearly_all([prompt])


def test_an_effort_is_in_the_names_of_the_judge_and_the_generator(tmp_path):
    def names():
        return retrieval_instrument(StudyFolder(root).settings), open_generator(StudyFolder(root)).name

    root = new_study(tmp_path, judge="openai:a", generator="openai:b")
    assert names() == ("retrieval/a@r1/3y", "openai:b")
    edit_settings(root, llm={"reasoning_effort": "low"})
    assert names() == ("retrieval/a@r1-low/3y", "openai:b@low")


@pytest.mark.parametrize("parameter", ["temperature", "max_tokens", "max_completion_tokens", "response_format"])
def test_a_rejected_parameter_is_left_out_from_then_on(server, access, parameter):
    rejection = error(400, None, f"Unrecognized request argument supplied: {parameter}")
    server.override = lambda body: rejection if parameter in body else completion(CODING)
    assert all_answered(Chat(access(), "judge", "judge").ask_all(prompts(5)))
    assert [parameter in body for body in sent(server)] == [True] + [False] * 5
    assert ('"required"' in sent(server)[-1]["messages"][0]["content"]) == (parameter == "response_format")


def test_no_request_goes_without_a_reply_limit(server, access):
    server.override = lambda body: error(400, None, "Neither max_tokens nor max_completion_tokens is known")
    assert isinstance(Chat(access(), "judge", "judge").ask_all(prompts(1))[0], NoReply)
    assert all("max_completion_tokens" in body for body in sent(server))
    assert "max_tokens" not in dialect_of(OPENAI_URL, "any", "judge", 2000, "").options(prompts(1)[0], "", 2000)


@pytest.mark.parametrize(
    "thoughts",
    [
        "",
        "<think></think>",
        '<think>{"a": "draft"} or {</think>\n',
        'So {"a": 1}.</think>',
        "<think>`</think>`?</think>",
    ],
)
def test_thoughts_before_the_answer_are_passed_over(thoughts):
    assert parse_answer(thoughts + '{"a": "b</think>"}') == {"a": "b</think>"}
    assert parse_answer(thoughts + '```json\n{"a": 2}\n```') == {"a": 2}


@pytest.mark.parametrize("reply", ['<think>Perhaps {"a": 1}', '<think>{"a": 1}</think>'])
def test_a_draft_within_the_thoughts_is_no_answer(reply):
    with pytest.raises(ValueError, match="no JSON"):
        parse_answer(reply)


def test_a_request_too_large_for_the_account_is_shrunk_or_waits_for_a_higher_limit(server, access):
    server.limits, server.window = {"tokens": 1500}, 0.05
    long, *others = Chat(access(), "judge", "judge").ask_all([coding_prompt("Why? " * 2000), *prompts(3)])
    assert all_answered(others) and len(sent(server)) == 1 + 2 + 2 + server.throttled
    assert long.waiting and "too large for this account" in long.reason and "Limit 1500" in long.reason
    assert "OPENAI_BASE_URL" not in long.reason


def test_a_limit_beyond_the_models_longest_reply_is_lowered(server, access):
    server.reasoning_tokens[None] = 9000
    refusal = error(
        400, "invalid_value", "max_tokens is too large. This model supports at most 16384 completion tokens"
    )
    server.override = lambda body: refusal if body["max_completion_tokens"] > 16_384 else None
    assert all_answered(Chat(access(), "reasoner", "judge").ask_all(prompts(2)))


def test_embeddings_are_split_to_the_accounts_limit_and_need_no_index_zero(server, access):
    texts = [f"word{'s' * number} " + "and " * 100 for number in range(40)]
    whole = OpenAIEmbedder(access(), "openai:vectors").encode(texts)
    server.limits, server.window, server.omits_index_zero = {"tokens": 1500}, 0.05, True
    assert np.array_equal(OpenAIEmbedder(access(), "openai:vectors").encode(texts), whole)
    assert [len(body["input"]) for body in sent(server)].count(20) == 1
    with pytest.raises(ServiceError, match="too large for this account"):
        OpenAIEmbedder(access(), "openai:vectors").encode(["long " * 2000])


@pytest.mark.parametrize("limits", [{"tokens": 10_000}, {"requests": 4}])
def test_the_limits_that_the_server_reports_are_followed(server, access, limits):
    server.limits, server.window, server.latency = limits, 0.3, 0.05
    assert all_answered(Chat(access(), "judge", "judge").ask_all(prompts(16)))
    # Requests that are sent together can arrive in another order. Unpaced, two dozen are turned away.
    assert server.throttled <= 3


@pytest.mark.parametrize(
    ("reported", "cap", "allowed"), [(None, 0, 500), (900, 0, 900), (3, 0, 3), (900, 5, 5), (3, 5, 3)]
)
def test_the_lower_of_the_servers_limit_and_the_users_holds(reported, cap, allowed):
    rate, stopped = Rate("model"), threading.Event()
    stopped.set()  # so that a request with no room returns at once
    for _ in range(allowed + 2):
        turn = rate.take_turn(1, {"requests": cap, "tokens": 0}, stopped)
        rate.note(turn, {"x-ratelimit-limit-requests": str(reported)})
    assert len(rate.turns) == allowed


def test_durations_are_read_as_servers_write_them():
    assert list(map(seconds_in, ["6m0s", "20ms", "1.5", "1h2m3.5s", "soon"])) == [360, 0.02, 1.5, 3723.5, 0]


def test_a_lasting_429_does_not_blame_the_address(server, access):
    server.override = lambda body: error(429, "rate_limit_exceeded", "Slow down.")
    with pytest.raises(ServiceError, match=r"limiting our rate \(HTTP 429: Slow down\). Run again later"):
        Chat(access(), "judge", "judge").ask_nearly_all(prompts(1))
