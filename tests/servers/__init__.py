"""Loopback servers that speak the protocols of OpenAI, Tavily and MediaWiki, for the real clients to call."""

from .base import Raw, Server
from .mediawiki import MediaWikiServer
from .openai import OpenAIServer, Reply, calling
from .tavily import TavilyServer

__all__ = ["MediaWikiServer", "OpenAIServer", "Raw", "Reply", "Server", "TavilyServer", "calling", "configure"]


def configure(root, *servers):
    """Point the workspace at `root` to the servers, in place of any settings that it had."""
    root.mkdir(parents=True, exist_ok=True)
    (root / "planboard.toml").write_text("\n".join(server.settings() for server in servers), encoding="utf-8")
    (root / ".env").write_text("".join(server.variables for server in servers), encoding="utf-8")
