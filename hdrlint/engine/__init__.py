"""Runs the stages, then the rules."""

from hdrlint.engine.check import Result, check
from hdrlint.engine.diagnostics import Diagnostic
from hdrlint.engine.session import Request, Session

__all__ = ["Diagnostic", "Request", "Result", "Session", "check"]
