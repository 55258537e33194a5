from ...plan.values import Json


async def text(value: Json) -> Json:
    """Give a value as it is, with its references filled in.

    Args:
        value: Text or any other value.
    """
    return value
