"""Providers that speak OpenAI's chat protocol, with a model to start from."""

from typing import NamedTuple


class Preset(NamedTuple):
    title: str
    base_url: str
    model: str
    api_key_env: str | None
    concurrency: int | None = None

    @property
    def has_own_address(self) -> bool:
        """Whether each customer has their own base URL, of which `base_url` shows the form."""
        return "<" in self.base_url


OPENAI = Preset("OpenAI", "https://api.openai.com/v1", "gpt-5.4-mini", "OPENAI_API_KEY")
DASHSCOPE = Preset(
    "DashScope (China)", "https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen-max", "DASHSCOPE_API_KEY"
)
OLLAMA = Preset("Ollama", "http://localhost:11434/v1", "llama3.2", None, concurrency=1)
PRESETS = (
    OPENAI,
    DASHSCOPE,
    Preset(
        "DashScope (international)",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        "qwen-max",
        "DASHSCOPE_INTL_API_KEY",  # each region has its own keys
    ),
    Preset("Anthropic", "https://api.anthropic.com/v1", "claude-haiku-4-5", "ANTHROPIC_API_KEY"),
    # Each Azure resource has its own keys, so there is no usual variable that could go to the wrong one.
    Preset("Azure OpenAI", "https://<resource>.openai.azure.com", OPENAI.model, None),
    Preset("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-3.5-flash", "GEMINI_API_KEY"),
    Preset("DeepSeek", "https://api.deepseek.com", "deepseek-flash", "DEEPSEEK_API_KEY"),
    Preset("OpenRouter", "https://openrouter.ai/api/v1", "openai/gpt-5.4-mini", "OPENROUTER_API_KEY"),
    OLLAMA,
    Preset("llama.cpp", "http://localhost:8080/v1", "default", None),
    Preset("vLLM", "http://localhost:8000/v1", "Qwen/Qwen3-8B", None),
)
