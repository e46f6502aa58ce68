"""Ways in which one header matters to another, in code that is both C and C++.

Each function adds a few files to a draft, and offers expressions whose values depend on them.
`n` keeps its names apart from those of other idioms. Functions are `static`, so that two sources
may read a header in two ways and still make a well-defined program.
"""

from .model import OWN_FOLDER, Branch, Expression, Item


def function(name, result="@"):
    return f"static inline int {name}(void) {{ return {result}; }}"


def choice(test, name):
    return f"{test}\nenum {{ {name} = 1 }};\n#else\nenum {{ {name} = 2 }};\n#endif"


def ordinary_header(draft, n):
    """A function, a macro or a constant, made of whatever is on offer."""
    header = draft.header(f"plain{n}")
    for kind in draft.chance.sample(["call", "MACRO", "CONSTANT"], draft.chance.randint(1, 2)):
        name, used = f"{kind}{n}", draft.expression()
        if kind == "call":
            draft.add(header, used.used_in(function(name), name))
            draft.offer(f"{name}()", name, branch=used.branch)
        elif kind == "MACRO":
            draft.declare(header, name, f"#define {name} ({used.text} + 1)")
            draft.expressions.append(used._replace(text=name, needs=(name, *used.needs)))
        else:
            branch = draft.branch_at_times()
            draft.declare(header, name, f"enum {{ {name} = {n} }};", branch=branch)
            draft.expressions.append(Expression(name, (name,), branch=branch))


def opaque_struct(draft, n):
    peek = f"struct box{n};\nstatic inline struct box{n} *peek{n}(void) {{ return 0; }}"
    draft.declare(draft.header(f"peek{n}"), f"peek{n}", peek)
    draft.declare(draft.header(f"box{n}"), f"box{n}", f"struct box{n} {{ long size; }};")
    draft.offer(f"sizeof(peek{n}()->size)", f"peek{n}", f"box{n}")


def tested_option(draft, n):
    option = f"WITH_PEAKS{n}"
    draft.declare(
        draft.header(f"options{n}"), option, f"#define {option} 1", branch=draft.branch_at_times()
    )
    test = draft.chance.choice([f"#ifdef {option}", f"#if {option}", f"#if defined {option}"])
    draft.declare(draft.header(f"meter{n}"), f"PEAKS{n}", choice(test, f"PEAKS{n}"))
    draft.offer(f"PEAKS{n}", f"PEAKS{n}", swayed_by=[option])


def setting_above_include(draft, n):
    setting, tree = f"DEPTH{n}", draft.header(f"tree{n}")
    default = f"#ifndef {setting}\n#define {setting} 1\n#endif\nenum {{ depth{n} = {setting} }};"
    draft.add(tree, Item(default, gives=(f"depth{n}", f"{setting} is set")))
    definition = Item(f"#define {setting} 9", gives=(setting,), clashes=(f"{setting} is set",))
    if draft.chance.random() < 0.5:
        draft.add(draft.header(f"deep{n}"), definition)
        draft.offer(f"depth{n}", f"depth{n}", swayed_by=[setting])
    else:
        draft.chance.choice(draft.sources).top.insert(0, definition)
        draft.offer(f"depth{n}", f"depth{n}")


def backend_chosen_by_macro(draft, n):
    front, branch = draft.header(f"backend{n}"), draft.branch()
    otherwise = Branch(f"{branch.opening}\n#else", branch.macro, not branch.is_defined)
    if "#else" in branch.opening:
        otherwise = otherwise._replace(opening=branch.opening.removesuffix("\n#else"))
    for value, side in enumerate([branch, otherwise]):
        backend = draft.private_file(f"backend{n}_{value}.h", guard="ifndef")
        draft.declare(backend, f"poll{n}", function(f"poll{n}", value))
        draft.add(front, Item(include=backend.path, branch=side, gives=(f"backend{n}",)))
    draft.offer(f"poll{n}()", f"backend{n}", f"poll{n}")


def pasted_name(draft, n):
    draft.declare(draft.header(f"trait{n}"), f"TRAIT{n}", f"#define TRAIT{n}(x) wide{n}_##x")
    text = draft.chance.choice([f"enum {{ wide{n}_max = 9 }};", f"#define wide{n}_max 9"])
    draft.declare(draft.header(f"wide{n}"), f"wide{n}_max", text)
    draft.offer(f"TRAIT{n}(max)", f"TRAIT{n}", f"wide{n}_max")


def pasted_name_in_if(draft, n):
    switch = f"USE{n}_CACHE"
    draft.declare(draft.header(f"use{n}"), f"USE{n}", f"#define USE{n}(x) (USE{n}_##x + 0)")
    draft.declare(draft.header(f"switches{n}"), switch, f"#define {switch} 1")
    text = choice(f"#if USE{n}(CACHE)", f"CACHED{n}")
    draft.declare(draft.header(f"cache{n}"), f"CACHED{n}", text, f"USE{n}")
    draft.offer(f"CACHED{n}", f"CACHED{n}", swayed_by=[switch])


def generated_declaration(draft, n):
    maker = f"#define COUNTER{n}(name, value) " + function("name##_count", "value")
    draft.declare(draft.header(f"counter{n}"), f"COUNTER{n}", maker)
    item = draft.expression().used_in(f"COUNTER{n}(apple{n}, @)", f"apple{n}_count")
    item.needs += (f"COUNTER{n}",)
    draft.add(draft.header(f"apples{n}"), item)
    draft.offer(f"apple{n}_count()", f"apple{n}_count", branch=item.branch)


def x_macro_list(draft, n):
    name = f"list{n}" + draft.chance.choice([".inc", ".def", ".h"])
    rows = draft.private_file(name, is_repeatable=True, is_closed=True)
    rows.body += [draft.expression().used_in(f"ROW({row}{n}, @)") for row in ("red", "green")]
    for name, term in [(f"sum{n}", "(value)"), (f"letters{n}", "sizeof(#name)")]:
        opening = (
            f"static inline int {name}(void)\n{{\n    return 0\n#define ROW(name, value) +{term}"
        )
        expansion = Item(opening, rows.path, "#undef ROW\n    ;\n}", gives=(name,))
        draft.add(draft.header(name), expansion)
        draft.offer(f"{name}()", name)


def fragment_of_statements(draft, n):
    steps = draft.private_file(f"steps{n}.inc", is_closed=True)
    steps.body += [draft.expression().used_in("total = total * 3 + @;") for _ in range(2)]
    opening = f"static inline int steps{n}(void)\n{{\n    int total = 0;"
    expansion = Item(opening, steps.path, "    return total;\n}", gives=(f"steps{n}",))
    draft.add(draft.header(f"walk{n}"), expansion)
    draft.offer(f"steps{n}()", f"steps{n}")


def header_read_for_each_type(draft, n):
    weights = "\n".join(function(f"weigh{n}_{kind}", len(kind)) for kind in ("int", "long"))
    draft.declare(draft.header(f"weigh{n}"), f"weigh{n}", weights)
    glue = f"#define GLUE{n}_(a, b) a##b\n#define GLUE{n}(a, b) GLUE{n}_(a, b)"
    draft.declare(draft.header(f"glue{n}"), f"GLUE{n}", glue)
    generic = draft.private_file(f"generic{n}.h", is_repeatable=True)
    text = function(f"GLUE{n}(load{n}_, TYPE{n})", f"GLUE{n}(weigh{n}_, TYPE{n})()")
    draft.declare(generic, f"load{n}", text, f"GLUE{n}", f"weigh{n}")
    loads = draft.header(f"loads{n}")
    for kind in ("int", "long"):
        name = f"load{n}_{kind}"
        draft.add(
            loads, Item(f"#define TYPE{n} {kind}", generic.path, f"#undef TYPE{n}", gives=(name,))
        )
        draft.offer(f"{name}()", name, f"load{n}")


def unguarded_header_read_twice(draft, n):
    """Each reading flips a macro."""
    flip = f"#ifdef ODD{n}\n#undef ODD{n}\n#else\n#define ODD{n}\n#endif\nint spare{n}(void);"
    toggle = draft.header(f"toggle{n}", guard="", is_repeatable=True)
    draft.declare(toggle, f"spare{n}", flip)
    parity = draft.header(f"parity{n}")
    parity.head += [Item(include=toggle.path) for _ in range(draft.chance.randint(1, 2))]
    draft.declare(parity, f"PARITY{n}", choice(f"#ifdef ODD{n}", f"PARITY{n}"))
    draft.offer(f"PARITY{n}", f"PARITY{n}", swayed_by=[f"spare{n}"])


def globals_defined_through_header(draft, n):
    owner, header = f"OWN_GLOBALS{n}", draft.header(f"globals{n}")
    draft.declare(header, f"total{n}", f"extern int total{n};")
    branch = Branch(f"#ifdef {owner}", owner, True)
    draft.declare(header, f"total{n} is defined", f"int total{n} = 5;", branch=branch)
    for program in draft.programs:
        source = draft.chance.choice(program.sources)
        source.top.insert(0, Item(f"#define {owner}", gives=(owner,)))
        source.body.append(Item(needs=(f"total{n} is defined",)))
    draft.offer(f"total{n}", f"total{n}", links=(f"total{n} is defined",))


def packing(draft, n):
    wire, struct = draft.header(f"wire{n}"), f"struct wire{n} {{ char tag; int size; }};"
    draft.declare(wire, f"wire{n}", struct)
    way = draft.chance.choice(["round an include", "left open", "pair of headers"])
    packer = draft.header(f"packed{n}")
    if way == "round an include":
        packer.head.append(Item("#pragma pack(push, 1)", wire.path, "#pragma pack(pop)"))
    elif way == "left open":
        packer.body.append(Item(draft.chance.choice(["#pragma pack(2)", '_Pragma("pack(2)")'])))
    else:
        for place, name, pragma in [(0, "push", "push, 1"), (2, "pop", "pop")]:
            half = draft.private_file(f"{name}{n}.h", is_repeatable=True, is_closed=True)
            half.body.append(Item(f"#pragma pack({pragma})"))
            wire.body.insert(place, Item(include=half.path))
    draft.declare(packer, f"PACKED{n}", f"enum {{ PACKED{n} = 1 }};")
    draft.offer(f"sizeof(struct wire{n})", f"wire{n}", swayed_by=[f"PACKED{n}"])


def macro_shadows_name(draft, n):
    name, macro = f"status{n}", f"status{n} is a macro"
    declaration, definition, use = draft.chance.choice(
        [
            (f"enum {{ {name} = 1 }};", f"#define {name} 7", name),
            (function(name, 1), f"#define {name}() 7", f"{name}()"),
            (
                function(name, 1),
                f"{function(f'new_{name}', 7)}\n#define {name} new_{name}",
                f"{name}()",
            ),
        ]
    )
    draft.declare(draft.header(name), name, declaration, clashes=(macro,))
    draft.declare(draft.header(f"compat{n}"), macro, definition)
    draft.offer(use, name, swayed_by=[macro])


def macro_renames_declaration(draft, n):
    renaming = Item(f"#define send{n} their_send{n}", after=f"#undef send{n}", inside=("renamed",))
    renaming.is_scope = True
    theirs = draft.header(f"theirs{n}", "renamed", entry=renaming, guard="ifndef")
    draft.declare(theirs, f"their_send{n}", function(f"send{n}", 1))
    draft.declare(draft.header(f"ours{n}"), f"send{n}", function(f"send{n}", 2))
    draft.offer(f"their_send{n}() * 10 + send{n}()", f"their_send{n}", f"send{n}")


def macro_wraps_library_function(draft, n):
    draft.standard_header("stdlib", "labs")
    draft.declare(draft.header(f"xlib{n}"), "xlabs", "#define labs(n) (labs(n) + 1)", "labs")
    draft.offer("labs(-2)", "labs", swayed_by=["xlabs"])


def undefined_again(draft, n):
    limit = f"LIMIT{n}"
    draft.declare(draft.header(f"limit{n}"), limit, f"#ifndef {limit}\n#define {limit} 1\n#endif")
    undo = draft.header(f"undo{n}")
    if draft.chance.random() < 0.5:
        draft.declare(undo, f"undo{n}", f"#undef {limit}\n#define {limit} 2", limit)
        draft.offer(limit, limit, swayed_by=[f"undo{n}"])
    else:
        draft.declare(
            undo, f"undo{n}", f"#undef {limit}\nint undo{n}(void);", limit, takes=(limit,)
        )
        text = choice(f"#ifdef {limit}", f"LIMITED{n}")
        draft.declare(draft.header(f"limited{n}"), f"LIMITED{n}", text)
        draft.offer(f"LIMITED{n}", f"LIMITED{n}", swayed_by=[f"undo{n}"])


def assertions(draft, n):
    draft.standard_header("assert", "assert")
    policy, is_on = draft.header(f"checks{n}"), Branch("#ifndef NDEBUG", "NDEBUG", False)
    policy.body += draft.chance.choice(
        [
            [Item("#undef NDEBUG", takes=("NDEBUG",)), Item(include="<assert.h>")],
            [Item("#define NDEBUG 1", gives=("NDEBUG",), branch=is_on)],
            [Item("#ifndef assert\n#define assert(test) ((void)0)\n#endif", gives=("assert",))],
        ]
    )
    draft.declare(policy, f"CHECKS{n}", f"enum {{ CHECKS{n} = 1 }};")
    text = f"static inline int checked{n}(void) {{ int count = 0; assert(++count); return count; }}"
    draft.declare(draft.header(f"checked{n}"), f"checked{n}", text, "assert")
    draft.offer(f"checked{n}()", f"checked{n}", swayed_by=[f"CHECKS{n}"])


def feature_test_macro(draft, n):
    """It acts only if it comes before every standard header."""
    draft.standard_header("string", "strerror_r")
    text = "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif"
    draft.declare(draft.header(f"system{n}"), "_GNU_SOURCE", text)
    draft.offer("sizeof(strerror_r(0, (char *)1, 0))", "strerror_r", swayed_by=["_GNU_SOURCE"])


def constructor_function(draft, n):
    count = f"plugins{n}"
    draft.declare(draft.header(f"registry{n}"), count, f"__attribute__((weak)) int {count};")
    text = f"__attribute__((constructor)) static void enrol{n}(void) {{ {count} = 1; }}"
    draft.declare(draft.header(f"plugin{n}"), f"enrol{n}", text, count)
    draft.offer(count, count, swayed_by=[f"enrol{n}"])


def inline_body_elsewhere(draft, n):
    name = f"area{n}"
    draft.declare(draft.header(name), name, f"static inline int {name}(void);")
    body = draft.unconditional_expression().used_in(function(name), f"{name} has a body")
    draft.add(draft.header(f"{name}_inl"), body)
    draft.offer(f"{name}()", name, f"{name} has a body")


def namesakes_in_two_folders(draft, n):
    for folder in ("net", "disk"):
        name = f"{folder}_size{n}"
        header = draft.header(f"types{n}", folder=f"lib/{folder}")
        draft.declare(header, name, f"enum {{ {name} = {len(folder)} }};")
        draft.offer(name, name)


def header_of_each_program(draft, n):
    """Shared code includes a name that each program's search path answers with its own file."""
    draft.search_path.append(OWN_FOLDER)
    for program in draft.programs:
        header = draft.private_file(f"board{n}.h", program.folder, guard="ifndef")
        draft.declare(header, f"PINS{n}", f"#define PINS{n} {len(program.name)}")
    entry = Item(include=f"{OWN_FOLDER}/board{n}.h")
    draft.entries.append(entry)
    draft.providers[f"PINS{n}"].append(entry)
    draft.offer(f"PINS{n}", f"PINS{n}")


def name_of_each_program(draft, n):
    """A shared header takes a name from its includer, and each program has its own."""
    name = f"CAPACITY{n}"
    app, tool = draft.chance.sample(draft.programs, 2)
    small = draft.header(f"small{n}", app.name, folder=app.folder)
    draft.declare(
        small, name, draft.chance.choice([f"#define {name} 2", f"enum {{ {name} = 2 }};"])
    )
    way = draft.chance.choice(["header", "source", "flag"])
    if way == "header":
        large = draft.header(f"large{n}", tool.name, folder=tool.folder)
        draft.declare(large, name, f"#define {name} 64")
    elif way == "source":
        tool.sources[0].top.insert(0, Item(f"#define {name} 64", gives=(name,)))
    else:
        tool.macros[name] = 64
    draft.declare(draft.header(f"ring{n}"), f"ring{n}", function(f"ring{n}", name), name)
    for program in draft.programs:
        use = Expression(f"ring{n}()", (f"ring{n}",))
        program.sources[0].statements.append(use.printed())
    draft.offer(name, name)


ALL = [
    opaque_struct,
    tested_option,
    setting_above_include,
    backend_chosen_by_macro,
    pasted_name,
    pasted_name_in_if,
    generated_declaration,
    x_macro_list,
    fragment_of_statements,
    header_read_for_each_type,
    unguarded_header_read_twice,
    globals_defined_through_header,
    packing,
    macro_shadows_name,
    macro_renames_declaration,
    macro_wraps_library_function,
    undefined_again,
    assertions,
    feature_test_macro,
    constructor_function,
    inline_body_elsewhere,
    namesakes_in_two_folders,
]
OF_TWO_PROGRAMS = [header_of_each_program, name_of_each_program]
