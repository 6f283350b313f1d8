"""One client for every model: an OpenAI-compatible endpoint, or a command."""

from openevolve_lite.llm.client import Client
from openevolve_lite.llm.reply import Reply
from openevolve_lite.llm.settings import LLMSettings

__all__ = ["Client", "LLMSettings", "Reply"]
