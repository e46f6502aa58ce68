"""Ways in which one header matters to another in C++ alone. See `idioms`."""

from .idioms import function
from .model import CXX, Branch, Item


def declare(draft, stem, name, text, *needs, **traits):
    """Add a C++ header with one declaration."""
    draft.declare(draft.header(stem, CXX), name, text, *needs, **traits)


def overload(name, parameter, result):
    return f"static inline int {name}({parameter}) {{ return {result}; }}"


def namespace_round_include(draft, n):
    opening = f"namespace old{n} {{"
    wrapper = Item(opening, after="}", needs=(CXX,), inside=(opening,), is_scope=True)
    legacy = draft.header(f"legacy{n}", opening, entry=wrapper, guard="ifndef")
    used = draft.expression()
    draft.add(legacy, used.used_in(function(f"legacy{n}"), f"legacy{n}"))
    draft.offer(f"old{n}::legacy{n}()", f"legacy{n}", branch=used.branch)


def extern_c_round_include(draft, n):
    opening, name = 'extern "C" {', f"driver{n}"
    wrapper = Item(opening, after="}", needs=(CXX,), inside=(opening,), is_scope=True)
    header = draft.header(name, opening, entry=wrapper, guard="ifndef")
    draft.declare(header, name, f"int {name}(void);")
    for program in draft.programs:
        definition = f'extern "C" int {name}(void) {{ return 4; }}'
        program.sources[-1].body.append(Item(definition, needs=(CXX,)))
    draft.offer(f"{name}()", name)


def better_overload(draft, n):
    name = f"width{n}"
    declare(draft, f"narrow{n}", name, overload(name, "int", 1))
    declare(draft, f"broad{n}", f"{name}(long)", overload(name, "long", 2))
    draft.offer(f"{name}(1L)", name, swayed_by=[f"{name}(long)"])


def overload_above_template(draft, n):
    """An argument of a built-in type finds only the overloads above the template."""
    name = f"code{n}"
    declare(draft, f"code{n}", name, overload(name, "int", 1))
    declare(draft, f"long_code{n}", f"{name}(long)", overload(name, "long", 2))
    template = "template <class T> " + overload(f"encode{n}", "T value", f"{name}(value)")
    declare(draft, f"encode{n}", f"encode{n}", template, name)
    draft.offer(f"encode{n}(1L)", f"encode{n}", swayed_by=[f"{name}(long)"])


def overload_found_by_argument(draft, n):
    point = f"geo{n}::Point"
    declare(draft, f"point{n}", point, f"namespace geo{n} {{ struct Point {{}}; }}")
    name, call = draft.chance.choice([(f"norm{n}", f"norm{n}(value)"), ("operator~", "~value")])
    found = f"namespace geo{n} {{ {overload(name, 'Point', 2)} }}"
    declare(draft, f"norm{n}", f"norm{n}", found, point)
    template = "template <class T> " + overload(f"measure{n}", "T value", call)
    if name != "operator~" and draft.chance.random() < 0.5:
        template = f"template <class T> {overload(name, 'const T &', 1)}\n{template}"
    declare(draft, f"measure{n}", f"measure{n}", template)
    draft.offer(f"measure{n}({point}())", f"measure{n}", point, f"norm{n}")


def overload_of_the_library(draft, n):
    """<stdlib.h> puts `abs(double)` in the global namespace, and <cstdlib> does not."""
    draft.standard_header("stdlib", "abs")
    draft.offer("(int)(abs(-1.5) * 2)", "abs")


def qualified_library_name(draft, n):
    draft.standard_header("string")
    draft.declare(draft.files["<cstring>"], "std::strcmp", "")
    draft.offer('std::strcmp("a", "a")', "std::strcmp")


def specialisation(draft, n):
    name, used = f"Traits{n}", f"Traits{n} is instantiated"
    primary = f"template <class T> struct {name} {{ enum {{ code = 1 }}; }};"
    declare(draft, f"traits{n}", name, primary)
    parameters, argument = draft.chance.choice([("", "char *"), ("class T", "T *")])
    special = f"template <{parameters}> struct {name}<{argument}> {{ enum {{ code = 2 }}; }};"
    declare(draft, f"pointers{n}", f"{name}<>", special, name, clashes=(used,))
    draft.offer(f"{name}<char *>::code", name, swayed_by=[f"{name}<>"], gives=(used,))


def template_body_elsewhere(draft, n):
    name, head = f"twice{n}", f"template <class T> T twice{n}(T value)"
    declare(draft, name, name, f"{head};")
    declare(draft, f"{name}_impl", f"{name} has a body", f"{head} {{ return value + value; }}")
    caller = "template <class T> " + overload(f"fourfold{n}", "T value", f"2 * {name}(value)")
    declare(draft, f"fourfold{n}", f"fourfold{n}", caller, name)
    draft.offer(f"fourfold{n}(3)", f"fourfold{n}", f"{name} has a body")


def member_body_elsewhere(draft, n):
    name = f"Clock{n}"
    declare(draft, f"clock{n}", name, f"struct {name} {{ inline int ticks() const; }};")
    body = f"inline int {name}::ticks() const {{ return 6; }}"
    declare(draft, f"clock{n}_inl", f"{name}::ticks", body, name)
    draft.offer(f"{name}().ticks()", name, f"{name}::ticks")


def header_only_or_compiled(draft, n):
    """In one configuration `API` is empty, and one source emits the only definition."""
    name, option = f"tick{n}", draft.chance.choice(draft.options)
    api = draft.header(f"timer{n}", CXX, guard="once")
    bodies = draft.private_file(f"timer{n}-inl.hpp", guard="once", needs=(CXX,), is_closed=True)
    macro = f"#ifdef {option}\n#define API{n}\n#else\n#define API{n} inline\n#endif"
    draft.declare(api, name, f"{macro}\nAPI{n} int {name}();")
    api.body.append(Item(include=bodies.path, branch=Branch(f"#ifndef {option}", option, False)))
    bodies.head.append(Item(include=api.path))
    draft.declare(bodies, f"{name} is defined", f"API{n} int {name}() {{ return 8; }}", name)
    for program in draft.programs:
        program.sources[-1].head.append(Item(include=bodies.path))
    draft.offer(f"{name}()", name, links=(f"{name} is defined",))


def conversion_to_base(draft, n):
    """A pointer converts to its base only where the class is complete."""
    shape, circle, kind = f"Shape{n}", f"Circle{n}", f"kind{n}"
    lines = [
        f"struct {shape};\nstruct {circle};",
        f"inline {circle} *circle{n}() {{ return nullptr; }}",
        overload(kind, "void *", 1),
        overload(kind, f"{shape} *", 2),
    ]
    declare(draft, f"canvas{n}", kind, "\n".join(lines))
    declare(draft, f"shape{n}", shape, f"struct {shape} {{}};")
    declare(draft, f"circle{n}", circle, f"struct {circle} : {shape} {{}};", shape)
    draft.offer(f"{kind}(circle{n}())", kind, swayed_by=[circle])


def static_registration(draft, n):
    count = f"handlers{n}"
    declare(draft, count, count, f"inline int &{count}() {{ static int count; return count; }}")
    registration = draft.chance.choice(
        [
            f"static const int token{n} = {count}() = 1;",
            f"inline const int token{n} = ++{count}();",
            f"struct Entry{n} {{ Entry{n}() {{ {count}() = 1; }} }};\nstatic Entry{n} entry{n};",
            f"struct Entry{n} {{ static inline int id = ++{count}(); }};",
        ]
    )
    declare(draft, f"handler{n}", f"handler{n}", registration, count)
    draft.offer(f"{count}()", count, swayed_by=[f"handler{n}"])


def name_in_two_namespaces(draft, n):
    for space in ("metric", "naval"):
        text = f"namespace {space}{n} {{ const int mile{n} = {len(space)}; }}"
        declare(draft, f"{space}{n}", f"{space}{n}", text)
    opening, use = draft.chance.choice(
        [
            (f"using namespace metric{n};", f"mile{n}"),
            (f"using metric{n}::mile{n};", f"mile{n}"),
            (f"namespace units{n} = metric{n};", f"units{n}::mile{n}"),
        ]
    )
    declare(draft, f"units{n}", f"units{n}", opening, f"metric{n}")
    draft.offer(use, f"units{n}")
    draft.offer(f"naval{n}::mile{n}", f"naval{n}")


def inner_name_hides_outer(draft, n):
    name = f"margin{n}"
    declare(draft, name, name, f"const int {name} = 1;")
    declare(draft, f"ui_{name}", f"ui{n}::{name}", f"namespace ui{n} {{ const int {name} = 2; }}")
    text = f"namespace ui{n} {{ {function('border', name)} }}"
    declare(draft, f"border{n}", f"border{n}", text, name)
    draft.offer(f"ui{n}::border()", f"border{n}", swayed_by=[f"ui{n}::{name}"])


ALL = [
    namespace_round_include,
    extern_c_round_include,
    better_overload,
    overload_above_template,
    overload_found_by_argument,
    overload_of_the_library,
    qualified_library_name,
    specialisation,
    template_body_elsewhere,
    member_body_elsewhere,
    header_only_or_compiled,
    conversion_to_base,
    static_registration,
    name_in_two_namespaces,
    inner_name_hides_outer,
]
