"""From findings to one plan, and from the plan to files."""

from hdrlint.fix.planner import Plan, Verdict, plan_fixes

__all__ = ["Plan", "Verdict", "plan_fixes"]
