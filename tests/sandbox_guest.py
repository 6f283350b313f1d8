"""What the sandbox's tests run in a child."""

import sys


def echo(channel):
    while True:
        channel.send(channel.receive())


def run(channel):
    """Execute each message, and answer with what it left in `result`."""
    scope = {"channel": channel, "sys": sys}
    while True:
        exec(channel.receive(), scope)
        channel.send(repr(scope.get("result")).encode())
