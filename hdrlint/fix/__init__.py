"""From findings to one plan, and from the plan to files."""

from hdrlint.fix.plan.planner import Fix, Plan, plan_fixes, preview_fixes

__all__ = ["Fix", "Plan", "plan_fixes", "preview_fixes"]
