"""What a report says of each finding's fix."""

from collections.abc import Sequence

from msgspec import Struct

from hdrlint.engine import Diagnostic, Result
from hdrlint.fix.plan.planner import Fix, plan_fixes, preview_fixes


class Labels(Struct, frozen=True):
    fixes: dict[Diagnostic, Fix]
    is_proven: bool  # if not, a fix with no hazard may yet turn out to have one


def label_fixes(result: Result, findings: Sequence[Diagnostic], is_exact: bool) -> Labels:
    """Plan the fixes of some of a whole run's findings, unless an earlier run has done so."""

    def label() -> tuple[list[Fix | None], bool]:
        plan = (plan_fixes if is_exact else preview_fixes)(result, findings)
        return list(map(plan.fixes.get, findings)), plan.is_proven

    numbers = {finding: number for number, finding in enumerate(result.findings)}
    name = "Exact labels" if is_exact else "Labels"
    fixes, is_proven = result.session.kept(name, label, [numbers[each] for each in findings])
    return Labels({each: fix for each, fix in zip(findings, fixes, strict=True) if fix}, is_proven)
