"""The words for the analysis's reasons: why an include stays, and why a fix is unsafe."""

from hdrlint.impact.hazards import Hazard, HazardKind
from hdrlint.project.source import display
from hdrlint.usage.verdicts import KeepReason, Leaked, Unused, Used, Verdict

_KEEP_REASONS = {
    KeepReason.NOT_JUDGED: "the file is a fragment or not plain C or C++, so its includes are "
    "not judged",
    KeepReason.IN_PRELUDE: "a prelude or a forced header has its includes for other files",
    KeepReason.OWN_HEADER: "it is the file's own header",
    KeepReason.TESTED_HEADER: "it is the header that this file tests",
    KeepReason.PRAGMA: "a pragma says so",
    KeepReason.EXPORTED: "the file exports it to its includers",
    KeepReason.ENCLOSED: "it is included inside a declaration",
    KeepReason.ABOVE_FRAGMENT: "generated code that is included further down may need it",
    KeepReason.FOR_MODULE: "it decides what belongs to the module",
    KeepReason.OPAQUE: "hdrlint cannot see what it declares",
    KeepReason.ITSELF: "the file reads itself again",
    KeepReason.PRELUDE: "it is a precompiled header or another prelude",
    KeepReason.LAST: "it is a header that comes last",
    KeepReason.LISTED: "`keep` lists it",
    KeepReason.SOURCE: "it is a source file",
    KeepReason.EFFECT: "it works by effect, such as a setting, a pragma or a registration",
    KeepReason.BUILD_OPTIONS: "it holds one build's options, and another build's may differ",
    KeepReason.CONFIGURED: "it tests a macro that this file sets above it",
    KeepReason.SUPPRESSED: "the file does not need it, but a comment suppresses the finding",
}

_HAZARDS = {
    HazardKind.OUTSIDE_PATHS: "it needs an edit in {file}, which is outside the paths named",
    HazardKind.NOT_OURS: "it needs an edit in {file}, which is {origin}",
    HazardKind.GENERATED: "{file} is generated",
    HazardKind.CYCLE: "{header} includes this file",
    HazardKind.FUTURE_CYCLE: "{header} will include this file",
    HazardKind.PUBLIC_HEADER: "public header: code outside the project may rely on this include",
    HazardKind.AMBIGUOUS_READERS: "files that name this header ambiguously may rely on this "
    "include",
    HazardKind.UNREADABLE_READER: "{file} reaches it, and cannot be analysed",
    HazardKind.ABSENT_READER: "{name} is not checked out, and may rely on this include",
    HazardKind.COMPUTED_READER: "{file} may get `{name}` from here, by an unresolved include",
    HazardKind.FOREIGN_READER: "{file} reads this file too, and may not compile with {header}",
    HazardKind.LOST_NAME: "{file} may need `{name}`",
    HazardKind.LOST_NAME_FOR_HEADER: "{file} may need `{name}` for {other}",
    HazardKind.LOST_EFFECT: "{file} may need the effect of {header}",
    HazardKind.LOST_OPTIONS: "{file} may need the options in {header}",
    HazardKind.LOST_COMPLETIONS: "{file} may need the operators, specialisations or member "
    "bodies in {header}",
    HazardKind.LOST_OVERLOADS: "{file} may need the overloads in {header}",
    HazardKind.LOST_CLASSES: "{file} may need the classes in {header}, for templates",
    HazardKind.LOST_CLASSES_FOR_OPAQUE: "{file} may need the classes in {header} for what {other} "
    "returns, which is not in the project",
    HazardKind.LOST_UNKNOWN_NAMES: "{file} may need whatever {header} declares",
    HazardKind.LOST_FOR_IMPORT: "a module that {file} imports may hand out types of {header}",
    HazardKind.LOST_OPAQUE: "{file} would lose the only route to {header}, which is not in the "
    "project",
    HazardKind.LOST_PREREQUISITE: "{file} may need {header} before {other}",
    HazardKind.LOST_BEFORE_OPAQUE: "{file} would lose {header} before {other}, which is not in "
    "the project",
    HazardKind.UNSAFE_REPAIR: "{file} would need {name}, but {cause}",
    HazardKind.OTHER_MACRO: "the macro `{name}` may not be what it was in {file}",
    HazardKind.OTHER_MACRO_IN_HEADER: "the macro `{name}` may not be what it was when {file} reads "
    "{other}",
    HazardKind.FEATURE_MACRO_TIMING: "{file} would set `{name}` on the other side of its first "
    "system header",
    HazardKind.TESTED_TOO_EARLY: "{file} may miss {header}, as `{name}` is set after its test",
    HazardKind.OTHER_STATE: "{file} would read {header} on the other side of {name}",
    HazardKind.OTHER_OVERLOADS: "what `{name}` means in {other} may depend on {header}",
    HazardKind.NAME_CLASH: '"{file}" declares `{name}`, and so does {header}',
    HazardKind.GUESSED: "`{name}` may mean the one in {other}, and not the one in {header}",
    HazardKind.NEW_EFFECT: "{file} would come to read {header}, which works by effect",
    HazardKind.MAY_NOT_EXIST: "the header may not exist wherever this file compiles",
    HazardKind.MAY_NOT_BE_FOUND: "the build may not find {name} from here",
    HazardKind.MAY_MEAN_LIBRARY: "{name} may name a header outside the project, just as it is",
    HazardKind.BEHIND_RIVAL: "a build may replace {other} with a copy that has no {header}",
    HazardKind.FOR_SOME_BUILDS: "{header} may be for some platforms or configurations only",
    HazardKind.TOO_NEW: "{header} may be too new for some build of this file",
    HazardKind.NEW_CONDITION: "{header} would need an #if that the project has nowhere",
    HazardKind.NOT_ON_TARGETS: "{header} does not exist on {name}",
    HazardKind.DEPRECATED: "{header} is deprecated",
    HazardKind.NEVER_REACHED: "no configuration that has the use reaches {header}",
    HazardKind.REACHED_SOMETIMES: "{header} is reached in some configurations only",
    HazardKind.REACHED_AMBIGUOUSLY: "{header} is reached only through an ambiguous include",
    HazardKind.CONDITION_SET_LATER: "it is needed only under `{name}`, which is set further down",
    HazardKind.UNGUARDED: "{header} has no guard",
    HazardKind.EXPOSES_PRIVATE: "it would put {header} in a public header",
    HazardKind.OTHER_HEADER: "the code may have to change with it",
    HazardKind.REPEATED_CODE: "the code outside the guard may be meant to repeat",
    HazardKind.HIDDEN_HEADER: "the header that the shared guard was hiding will be compiled",
    HazardKind.GUARD_IN_USE: "other code refers to `{name}`",
    HazardKind.MAY_BE_REREAD: "the header may be meant to be read more than once",
    HazardKind.PUBLIC_GUARD: "public header: code outside the project may test its guard",
    HazardKind.REJECTED: "{name}",
    HazardKind.UNCONFIRMED: "{cause}; not confirmed, as {name}",
}


def hazard_text(hazard: Hazard | None) -> str:
    """Return why a fix is unsafe; "" for a safe one."""
    if hazard is None:
        return ""
    return display(
        _HAZARDS[hazard.kind].format(
            file=hazard.file.name,
            origin=hazard.file.origin.value,
            header=hazard.header and hazard.header.label,
            other=hazard.other and hazard.other.label,
            name=hazard.name,
            cause=hazard_text(hazard.cause),
        )
    )


def verdict_text(verdict: Verdict) -> tuple[str, str]:
    """Return a verdict in one word, and its reason."""
    if isinstance(verdict, Used):
        return "used", f"the file needs `{display(verdict.symbol)}` from it"
    if isinstance(verdict, Leaked):
        symbol = display(verdict.references[0].symbol)
        return "leaked", f"only {verdict.source.label} needs it, for `{symbol}`"
    if isinstance(verdict, Unused):
        return "unused", "nothing keeps it"
    if isinstance(verdict.reason, Hazard):
        return "kept", f"without it, {hazard_text(verdict.reason)}"
    return "kept", _KEEP_REASONS[verdict.reason]
