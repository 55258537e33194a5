"""The two fields of a budget."""

import streamlit as st

from planboard.run.model.budgets import Budget


def budget_fields(budget: Budget) -> tuple[str, str]:
    """What is typed for tokens and for cost."""
    tokens, cost = budget.get("tokens"), budget.get("cost")
    amount = "" if cost is None else f"{cost:.8f}".rstrip("0").rstrip(".")
    return (
        st.text_input("Tokens", "" if tokens is None else f"{tokens:,}", placeholder="No limit"),
        st.text_input("Cost in US dollars", amount, placeholder="No limit"),
    )
