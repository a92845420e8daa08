"""Probes of the language models that a study's settings name. They are paid for, out of its budget."""

from functools import partial

from qforecast_assets.common.errors import ServiceError
from qforecast_assets.common.llm.chat import Chat
from qforecast_assets.common.llm.endpoint import Endpoint, Rejected
from qforecast_assets.common.llm.spending import Budget
from qforecast_assets.common.llm.thoughts import was_spent_on_thought
from qforecast_assets.common.service_settings import ModelAccess
from qforecast_assets.doctor.services import Probe
from qforecast_assets.literature.embeddings.openai import OpenAIEmbedder
from qforecast_assets.study.settings import Settings, openai_model
from qforecast_assets.targets.uptake.features.coded import coding_prompt

QUESTION = "Is the sky blue?"
REPLY_TOKENS = 300


def terms_of(endpoint: Endpoint) -> str:
    price, limits = endpoint.price, endpoint.rate.describe()
    dollars = f"${price.input:g} in and ${price.output:g} out for a million tokens"
    return " ".join(
        [
            f"It counts as {dollars if price.input or price.output else 'free'}.",
            f"The server allows {limits}." if limits else "The server reports no limits.",
            *([f"It is due to shut down on {endpoint.ends}."] if endpoint.ends else []),
        ]
    )


def probe_chat(access: ModelAccess, budget: Budget, model: str, purpose: str) -> str:
    chat, prompt = Chat(access, model, purpose, cached=False), coding_prompt(QUESTION)
    chat.endpoint.open(budget)
    try:
        completion = chat.send(prompt, "", REPLY_TOKENS)
        if was_spent_on_thought(completion, REPLY_TOKENS):
            found = f"It answers, but reasons for more than the {REPLY_TOKENS} tokens allowed here. A run allows more."
        else:
            chat.read(completion, prompt)
            found = "It answers in the JSON that was asked for."
    except Rejected as error:
        raise ServiceError(f"{model} gave no usable reply: {error}. Try again, or name another model.") from None
    return f"{found} {terms_of(chat.endpoint)}"


def probe_embedder(access: ModelAccess, budget: Budget, name: str) -> str:
    embedder = OpenAIEmbedder(access, name)
    embedder.endpoint.open(budget)
    vectors = embedder.request([QUESTION, QUESTION.upper()])
    return f"It gives vectors of {vectors.shape[1]:,} numbers. {terms_of(embedder.endpoint)}"


def model_probes(settings: Settings, access: ModelAccess) -> dict[str, Probe]:
    """Call under the access's lock. They run together, and so share one budget."""
    budget = Budget(access.spend_file, access.settings.budget_dollars)
    roles = {"feature coder": settings.feature_coder, "generator": settings.generator, "judge": settings.judge}
    probes: dict[str, Probe] = {
        choice: partial(probe_chat, access, budget, model, purpose)
        for purpose, choice in roles.items()
        if (model := openai_model(choice))
    }
    if openai_model(settings.embedder):
        probes[f"{settings.embedder} (embedder)"] = partial(probe_embedder, access, budget, settings.embedder)
    return probes
