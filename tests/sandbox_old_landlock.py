"""Imported by a zygote, it makes the sandbox use only what the Landlock of Linux 5.13 offers."""

from openevolve_lite.sandbox.system import landlock

landlock.version = lambda: 1
