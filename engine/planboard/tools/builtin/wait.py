import asyncio
from typing import Annotated

from pydantic import Field

from ...plan.values import Json


async def wait(seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)], value: Json = None) -> Json:
    """Wait for a time, then give a value.

    Args:
        seconds: How long to wait.
        value: What to give afterwards.
    """
    await asyncio.sleep(seconds)
    return value
