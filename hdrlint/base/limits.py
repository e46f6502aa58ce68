"""Every bound that can change an answer, with what happens past it.

Bounds that change only speed are in `tuning`. A number that is part of a heuristic, such as how
alike two names must be, stays beside that heuristic.
"""

# Bounds on one file, far above real code. A file past one is refused, and becomes opaque.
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

# Enough for the deepest recursion that the bounds above allow. Python's default is not.
STACK_FRAMES = 4_000

# Bounds on one translation unit, for the commands that preprocess it. Past one, they stop.
INCLUDE_DEPTH = 200
INCLUDES_FOLLOWED = 500_000
OUTPUT_BYTES = 256 * 1024 * 1024
COMPILER_QUESTIONS = 2_000
COMPILER_SECONDS = 60

# Conditions and the graph.
PROVER_ATOMS = 16  # with more, nothing is proved, so includes stay
PROVER_NESTING = 32  # a deeper part of a test is one atom
ROUTE_TESTS = 120  # in one search; past it, the routes found are taken as not all
GUESSES = 6  # of more candidates for an include, only the likeliest is followed
COMPUTED_DEFINITIONS = 16  # later definitions of an include's macro are not followed
COMPUTED_LOOKUPS = 2_000  # a computed include that takes more is opaque
UNSCANNED_BYTES = 2 << 20  # a larger file that is not C or C++ is data, and includes nothing
BANNER_CHARACTERS = 2000  # "do not edit" is not seen further down

# Build scripts.
OTHER_SCRIPTS = 1_000  # such as `*.cmake`; of more, the deepest are not read
SCRIPT_WORDS = 4_000  # in one statement; past them, variables count as unknown
SCRIPT_LINE = 1_000  # a longer word is not expanded, and a `#` further back is not seen

# House style.
HABIT_FILES = 10  # fewer files show no habit
WHOLE_FOLDER_FILES = 6  # unless they are so many, and nearly all the sources of a folder
HABIT_RUN = 4  # of preludes or last headers in a row; those further in are ordinary headers
LEANING_FILES = 40  # a smaller project has no habit of leaving includes out
LEANING_SAMPLE = 400  # of a larger one, only so many files are asked
FIXTURE_FOLDERS = 30  # so many tests that use nothing of the project are inputs to a tool
LICENCE_LETTERS = 1_000  # licences that open with the same so many are one
AMALGAMATED_REPEATS = 20  # a file that repeats so many `<...>` includes was joined from many

# The scan.
DEFAULT_BUILD_LOOKUPS = 500  # a test that takes more is false in the default build
DEFAULT_BUILD_NESTING = 8  # of tests within tests; a deeper macro counts as undefined
OWN_DEFINITIONS = 64  # of a macro in one file; earlier ones do not shape its code
DEDUCED_TOKENS = 200  # of an `auto` entity's body; later ones do not give its type
TEMPLATE_ARGUMENT_TOKENS = 2000  # a `<` that is open for longer is a comparison
LOOK_BACK_TOKENS = 300  # a local whose declaration starts further back is taken for a use

# The analysis and the plan.
LOOKUP_DEPTH = 12  # of bases or aliases; deeper ones are unknown
PASTED_NAMES = 20_000  # past it, two pasted arguments make only the default build's names
PASTED_IN_TESTS = 500  # of more names that a file's tests may paste, only those in sight count
TYPE_DEPTH = 16  # a deeper type matches any other
POINTER_NESTING = 64  # brackets; in a file with deeper ones, every pointer needs its struct's body
BUILDS = 2_048  # are sampled to replay an edit; a rarer one is seen only with all branches taken
FEWEST_BUILDS = 16  # a condition that fewer meet is taken to hold in some others too
READS_OF_A_HEADER = 48  # in one replay; the next is taken to be its last, in every build
WAVES = 12  # the files are replayed in about so many parts, each with the plan that the last left
SMALLEST_WAVE = 64  # which of two edits that clash is held back may depend on these
READERS_IN_A_PREVIEW = 30  # with more, the text formats leave it to `--diff` which fixes are safe
COMPARED_REPEATS = 32  # a repeat of a later include of one header is not reported
UNITY_SOURCES = 3  # a file that includes so many sources is a unity build
MAPPED_HEADERS = 256  # in one chain of mappings; later ones are matched with no pattern
MAPPED_NAME = 1_000  # nor is a longer name
SARIF_RESULTS = 25_000  # GitHub rejects a run with more, so warnings and then errors are left out
RENAME_PAIRS = 250_000  # with more, `--since` follows a file only under its old name
SLIM_ROUNDS = 12  # of planning and ranking; if they still disagree, `slim` takes no step
FIX_ROUNDS = 12  # then `--fix` stops, and reports the fixes that are left

# A library's table.
UMBRELLA_MACROS = 3  # a header that declares nothing and defines more has content of its own
OVERLOADING_PARTS = 4  # a function that so many declare is overloaded class by class
CONVERTIBLE_TYPES = 20  # constructors that take more are only given what they take
BASIC_SHARE = 0.75  # no include is asked for a part that so many of the public headers bring
BASIC_HEADERS = 20  # if they are at least so many

# What a project supplies. Past one of these, the file or list is refused.
EXTENDED_FILES = 32  # in one chain of `extend`
MAPPING_NESTING = 100  # of `ref`
YAML_BYTES = 8 << 20  # in one file
YAML_NESTING = 32  # the loader recurses, in C
REGEX_CHARACTERS = 1 << 18  # in one list; IWYU's mapping for all of Qt has a third of that
