"""What a model costs."""

import os

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.http import is_loopback
from qforecast_assets.common.service_settings import LanguageModels, Price

MILLION = 1_000_000


def base_url() -> str:
    return os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"


def price_of(model: str, settings: LanguageModels) -> Price:
    """From the settings, else from genai-prices. An unknown model is free only on this machine."""
    from genai_prices import Usage, calc_price

    if model in settings.prices:
        return settings.prices[model]
    try:
        # A thousand tokens, because some models charge more for very long prompts.
        listed = calc_price(Usage(input_tokens=1000, output_tokens=1000), model)
    except LookupError:
        if is_loopback(base_url()):
            return Price(input=0)
        raise QforecastError(
            f"The price of {model} is not known, so the budget could not be kept. Add "
            f'`prices."{model}" = {{ input = ..., output = ... }}` (dollars per million tokens) under [llm].'
        ) from None
    return Price(input=float(listed.input_price) * 1000, output=float(listed.output_price) * 1000)


def cost(price: Price, input_tokens: float, output_tokens: float) -> float:
    return (input_tokens * price.input + output_tokens * price.output) / MILLION
