"""Runs the stages, then the rules."""

from hdrlint.engine.check import Request, Result, Session, check
from hdrlint.engine.diagnostics import Diagnostic

__all__ = ["Diagnostic", "Request", "Result", "Session", "check"]
