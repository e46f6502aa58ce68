"""Bounds on one file, far above real code. A file past one is refused and becomes opaque."""

FILE_BYTES = 64 * 1024 * 1024
CONDITION_NESTING = 256
CONDITION_CHARACTERS = 65_536
BRACKET_NESTING = 2_048
SCOPE_NESTING = 128
MACRO_NESTING = 200
MACRO_TOKENS = 2_000_000
MACRO_TOKENS_IN_FILE = 8_000_000
LOOK_AHEAD_TOKENS = 20_000_000
LOOK_AHEAD_PER_BYTE = 32

# A header with more macros is a table of registers or opcodes. It is read like any other where it
# is reached, and passed over by searches of the whole project.
SEARCHED_MACROS = 1_000

# Past so many macros, declarations and uses, a process forgets those that it has unpacked.
RECORDS_IN_MEMORY = 400_000

# Enough for the deepest recursion that the bounds above allow. Python's default is not.
STACK_FRAMES = 4_000

# Bounds on one translation unit, for the commands that preprocess it.
INCLUDE_DEPTH = 200
INCLUDES_FOLLOWED = 500_000
OUTPUT_BYTES = 256 * 1024 * 1024
COMPILER_QUESTIONS = 2_000
COMPILER_SECONDS = 60
