"""The front door: start from a task, a pasted plan, an example or one of the workspace's plans."""

import streamlit as st

st.title("Plans")
