"""Confined child processes for untrusted code. docs/sandbox.md says what is enforced."""

from openevolve_lite.sandbox.channel import Channel
from openevolve_lite.sandbox.child import Child
from openevolve_lite.sandbox.process import Process
from openevolve_lite.sandbox.settings import Access, SandboxSettings
from openevolve_lite.sandbox.support import check
from openevolve_lite.sandbox.zygote import Zygote

__all__ = ["Access", "Channel", "Child", "Process", "SandboxSettings", "Zygote", "check"]
