"""What a model costs. That depends on who serves it: the same weights are free at home and paid for at a host."""

import logging
import os
import re
from functools import cache

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.http import is_loopback
from qforecast_assets.common.service_settings import LanguageModels, Price

log = logging.getLogger("qforecast")
MILLION = 1_000_000
OPENAI_URL = "https://api.openai.com/v1"
# Nobody else runs these, so any server that offers one passes the request on to its maker.
CLOSED_MODELS = {
    "openai": r"gpt-\d|chatgpt-|o\d|text-embedding-(3|ada)",
    "anthropic": r"claude-",
    "google": r"gemini-",
    "x-ai": r"grok-",
    "deepseek": r"deepseek-(chat|reasoner)",
}


def base_url() -> str:
    return os.environ.get("OPENAI_BASE_URL") or OPENAI_URL


def listed_price(model: str, provider: str | None = None, url: str | None = None) -> Price | None:
    from genai_prices import Usage, calc_price

    # A thousand tokens, because some models charge more for very long prompts.
    usage = Usage(input_tokens=1000, output_tokens=1000)
    try:
        if provider:
            listed = calc_price(usage, model, provider_id=provider)
        else:
            listed = calc_price(usage, model, provider_api_url=url)
    except LookupError:
        return None
    price = Price(input=float(listed.input_price) * 1000, output=float(listed.output_price) * 1000)
    # The list also has models whose price it does not know.
    return price if price.input or model.endswith(":free") else None


def makers_price(model: str) -> Price | None:
    name = model.rpartition("/")[2].lower()
    # A tag, as in `gpt-4o-distill:8b`, marks weights that were downloaded.
    makers = [maker for maker, pattern in CLOSED_MODELS.items() if re.match(pattern, name) and ":" not in name]
    return listed_price(name, provider=makers[0]) if makers else None


def price_of(model: str, settings: LanguageModels) -> Price:
    """From the settings, else the host's price, else a closed model's maker's. Others are free only on this machine."""
    if price := settings.prices.get(model) or listed_price(model, url=base_url()) or makers_price(model):
        return price
    if is_loopback(base_url()):
        return free_here(model)
    raise QforecastError(
        f"The price of {model} is not known, so the budget could not be kept. {how_to_price(model)} "
        "On a server of your own, both are 0."
    )


@cache
def free_here(model: str) -> Price:
    log.info("%s is served from this machine, and counts as free. Is it paid for? %s", model, how_to_price(model))
    return Price(input=0)


def how_to_price(model: str) -> str:
    return f'Add `prices."{model}" = {{ input = ..., output = ... }}` (dollars per million tokens) under [llm].'


def cost(price: Price, input_tokens: float, output_tokens: float) -> float:
    return (input_tokens * price.input + output_tokens * price.output) / MILLION
