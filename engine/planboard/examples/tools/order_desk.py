"""The tools of the example Order desk. A real desk would call the shop's own services here."""

_ORDERS = {
    "A-1042": {"item": "Glass teapot", "paid": 48, "parcel": "P-771"},
    "A-1043": {"item": "Steel kettle", "paid": 65, "parcel": "P-802"},
}
_PARCELS = {"P-771": "Lost in transit since 3 May.", "P-802": "Out for delivery today."}


def find_order(order: str) -> dict[str, object]:
    """What was ordered and paid, and the number of its parcel."""
    if order not in _ORDERS:
        raise ValueError(f"There is no order {order}.")
    return _ORDERS[order]


def track_parcel(parcel: str) -> str:
    """Where a parcel is now."""
    return _PARCELS.get(parcel, f"The carrier does not know {parcel}.")


def refund_rules() -> str:
    """When the shop pays money back."""
    return "A lost parcel is refunded in full. A late one is not."


def refund_order(order: str, amount: float) -> str:
    """Pay an amount back to the customer."""
    return f"Refunded {amount:g} for {find_order(order)['item']}."
