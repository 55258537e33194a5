"""Providers that speak OpenAI's chat protocol, with a model to start from."""

from typing import NamedTuple


class Preset(NamedTuple):
    title: str
    base_url: str
    model: str
    api_key_env: str | None


OPENAI = Preset("OpenAI", "https://api.openai.com/v1", "gpt-5.4-mini", "OPENAI_API_KEY")
DASHSCOPE = Preset(
    "DashScope (China)", "https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen-max", "DASHSCOPE_API_KEY"
)
PRESETS = (
    OPENAI,
    DASHSCOPE,
    Preset(
        "DashScope (international)",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        "qwen-max",
        "DASHSCOPE_INTL_API_KEY",  # each region has its own keys
    ),
    Preset("DeepSeek", "https://api.deepseek.com", "deepseek-flash", "DEEPSEEK_API_KEY"),
    Preset("OpenRouter", "https://openrouter.ai/api/v1", "openai/gpt-5.4-mini", "OPENROUTER_API_KEY"),
    Preset("Ollama", "http://localhost:11434/v1", "llama3.2", None),
    Preset("llama.cpp", "http://localhost:8080/v1", "default", None),
)
