"""The `sqltree` command."""

from sqltree.cli.app import main

__all__ = ["main"]
