"""Who is using this session. With no sign-in, it is the machine's own user, who may do everything."""

import html

import streamlit as st

from planboard.plan.errors import InputError
from planboard.serve.sign_in import Member

from .. import engine
from .sign_in import SIGN_OUT


def _member() -> Member | None:
    if (sign_in := engine.sign_in()) is None:
        return None
    if (member := sign_in.member(st.user.to_dict())) is None:
        raise InputError("You are no longer signed in. Reload the page.")
    return member


def name() -> str | None:
    """What versions and approvals record."""
    member = _member()
    return member.email if member else None


def is_admin() -> bool:
    try:
        member = _member()
    except InputError:
        return False
    return member is None or member.is_admin


def require_admin() -> None:
    if not is_admin():
        raise InputError("Only admins can see and change the settings. They are listed in planboard.toml.")


def show() -> None:
    if email := name():
        st.html("<style>div[data-testid=stStatusWidget]{margin-right:calc(20vw + 5rem)}</style>")
        st.html(f'<div class="page-account"><span>{html.escape(email)}</span><a href="{SIGN_OUT}">Sign out</a></div>')
