"""`forward-declarable`: when a declaration will do, and where it is written."""

from conftest import needs_gcc
from marked import MARK, assert_reports_marks, fix, projects

ENGINE = """
== .hdrlint.toml
public = []
== engine.hpp
#pragma once
#include <string>
namespace car {
struct Part { std::string name; };
class Engine : public Part { public: int rpm; };
template <class T> class Box {};
enum Fuel { PETROL };
enum class Gear { LOW };
enum Door : unsigned char { LEFT };
typedef Engine Motor;
}
"""
STANDARD = "#include <map>\n#include <memory>\n#include <vector>\n"


def user(code, mark=""):
    return f'{ENGINE}== user.hpp\n#pragma once\n#include "engine.hpp"{mark}\n{STANDARD}{code}\n'


@projects(
    member=user("struct Car { car::Engine engine; };"),
    base=user("struct Turbo : car::Engine { car::Engine *inner; };"),
    pointer_then_value=user("void f(car::Engine *);\nextern car::Engine spare[2];"),
    access=user("inline int rpm(car::Engine *e) { return e->rpm; }"),
    deletion=user("struct Car { car::Engine *e; ~Car() { delete e; } };"),
    conversion=user("inline car::Part *part(car::Engine *e) { return e; }"),
    copy=user("inline void copy(car::Engine &a, car::Engine &b) { a = b; }"),
    arithmetic=user("struct Row { car::Engine *e; void next() { ++e; } };"),
    template=user("void pack(car::Box<int> *box);"),
    enum=user("void fill(car::Fuel *fuel);"),
    alias=user("void run(car::Motor *motor);"),
    versioned_namespace=user("void f(car::Engine *);").replace(
        "namespace car {",
        "#if V2\n#define OPEN inline namespace v2 {\n#else\n#define OPEN\n#endif\n"
        "namespace car { OPEN",
    ),
    covariant=user(
        "struct Shop { virtual car::Part *make(); };\n"
        "struct Plant : Shop { car::Engine *make() override; };"
    ),
    covariant_namesake=user('#include "shop.hpp"\nstruct Plant : Shop { car::Engine *make(); };')
    + "== shop.hpp\n#pragma once\nstruct Engine {};\nstruct Shop { virtual Engine *make(); };\n",
    nested=user("void f(car::Engine::Piston *);").replace("int rpm;", "struct Piston {};"),
    directive=user("void f(Engine *);").replace("Motor;\n}", "Motor;\n}\nusing namespace car;"),
    base_of_the_same_name=user(
        '#include "shop.hpp"\nnamespace big { struct Shop : ::Shop { car::Engine *make(); }; }'
    )
    + "== shop.hpp\n#pragma once\nnamespace car { struct Part; }\n"
    "struct Shop { virtual car::Part *make(); };\n",
    specialised=user("struct Car { std::map<car::Gear, int> m; };").replace(
        "Motor;\n}", "Motor;\n}\ntemplate <> struct std::less<car::Gear> {};"
    ),
    unknown_base=user("struct Plant : Unknown { car::Engine *make(); };"),
    getter_converts=user("struct Car { car::Engine *e; car::Part *get() { return e; } };"),
    setter_converts=user("struct Car { car::Part *p; void set(car::Engine *e) { p = e; } };"),
    reference_assigned=user("struct Car { car::Engine &a; void set(car::Engine &b) { a = b; } };"),
    second_declarator=user("struct Car { car::Engine *a, b; };"),
    container_member=user("struct Fleet { std::vector<car::Engine> all; };"),
    container_in_use=user("inline int count(std::vector<car::Engine> &v) { return v.size(); }"),
    iterator=user("void f(std::vector<car::Engine>::iterator);"),
    unknown_template=user("template <class T> struct Own;\nvoid f(Own<car::Engine> &);"),
    operator_overload=user("bool operator!(const std::pair<int, car::Engine> &);"),
    default_argument=user("void f(const car::Engine &e = {});"),
    called=user("car::Engine make();\ninline void f() { make(); }"),
    object=user("extern int size;\nstatic car::Engine spare(size);"),
    implicit_destructor=user("struct Car { Car(); std::unique_ptr<car::Engine> e; };"),
    inline_constructor=user("struct Car { Car() {} ~Car(); std::unique_ptr<car::Engine> e; };"),
    defaulted_move=user(
        "struct Car { Car(); ~Car(); Car &operator=(Car &&) = default;\n"
        "std::unique_ptr<car::Engine> e; };"
    ),
    destructor_below=user(
        "struct Car { Car(); ~Car(); std::unique_ptr<car::Engine> e; };\ninline Car::~Car() {}"
    ),
    initialised_owner=user("struct Car { Car(); ~Car(); std::unique_ptr<car::Engine> e{}; };"),
    alias_in_use=user("using P = car::Engine *;\ninline void f(P p) { delete p; }"),
    macro_body=user("struct Car { car::Engine *e; };\n#define RPM(c) (c).e->rpm"),
    macro_argument=user("struct Car { PROPERTY(car::Engine *e READ e) };"),
    slot=user("struct Car { public slots: void f(const std::vector<car::Engine> &); };"),
    enumerator=user("void shift(car::Gear gear = car::Gear::LOW);"),
    plain_enumerator=user("const car::Door first = car::LEFT;"),
    vendored=user("void f(car::Engine *);").replace("engine.hpp", "vendor/engine.hpp"),
)
def test_the_body_is_needed(tree, text):
    assert_reports_marks(tree, "forward-declarable", text)


@needs_gcc
def test_a_declaration_will_do(tree):
    codes = [
        "void start(car::Engine *engine, const car::Part &part);",
        "car::Engine rebuild(car::Engine old);",
        "void fit(const std::map<int, car::Engine> &all);",
        "std::vector<car::Engine> stock();",
        "struct A { std::vector<car::Engine *> all; std::shared_ptr<car::Part> one; };",
        "struct B { B(); ~B(); std::unique_ptr<car::Engine> e; };",
        "struct C { C(car::Engine *p) : e(p) {} car::Engine *e = nullptr;\n"
        "car::Engine *get() const { return e; } void set(car::Engine *p) { e = p; } };",
        "struct D { virtual car::Engine *make(); };\nstruct E : D { car::Engine *make(); };",
        "struct F { car::Gear gear; car::Door door; };",
        "struct G { friend class car::Engine; void (*on_start)(car::Engine *); };",
    ]
    headers = {f"user{number}.hpp": code for number, code in enumerate(codes)}
    start = f'#pragma once\n#include "engine.hpp" {MARK}\n{STANDARD}'
    text = ENGINE + "".join(f"== {name}\n{start}{code}\n" for name, code in headers.items())
    assert_reports_marks(tree, "forward-declarable", text)
    fix(tree, "forward-declarable", text)
    lines = "".join(f'#include "{name}"\n' for name in headers)
    tree.write({"all.cpp": f'{lines}B b;\n#include "engine.hpp"\n'})
    tree.shell("g++ -fsyntax-only all.cpp")


def test_forward_declaration_leaves_everyone_what_they_need(tree):
    main = '== main.cpp\n#include "user.hpp"\nint main() { return car::Engine().rpm; }\n'
    fix(tree, "forward-declarable", user("std::string describe(car::Engine &engine);") + main)
    assert "namespace car { class Engine; }" in tree.read("user.hpp")
    tree.shell("g++ -fsyntax-only -x c++ -w user.hpp main.cpp")


def test_a_header_that_has_its_own_declaration_gets_no_include(tree):
    other = '#pragma once\n#include "user.hpp"\nnamespace car { class Engine; }\n'
    other += "void stop(car::Engine *);\n"
    main = '== main.cpp\n#include "other.hpp"\nint main() {}\n'
    fix(tree, "forward-declarable", f"{user('void f(car::Engine *);')}== other.hpp\n{other}{main}")
    assert tree.read("other.hpp") == other


def written(tree, code, others=""):
    text = f'{ENGINE}{others}== user.hpp\n#pragma once\n#include "engine.hpp"\n\n{code}'
    fix(tree, "forward-declarable", text)
    return tree.read("user.hpp").removeprefix("#pragma once\n").lstrip("\n")


def test_a_declaration_joins_the_others_in_their_order(tree):
    code = "namespace car {\n  class Axle;\n%s  class Wheel;\n  void f(Engine *);\n}\n"
    assert written(tree, code % "") == code % "  class Engine;\n"


def test_the_first_declaration_opens_its_namespace(tree):
    code = "namespace car\n{\n\n%s\t// Starts it.\n\tvoid f(Engine *);\n}\n"
    assert written(tree, code % "") == code % "\tclass Engine;\n\n"


def test_a_new_block_looks_like_the_projects_others(tree):
    block, code = "namespace %s\n{\n    class %s;\n}\n", "void f(car::Engine *);\n"
    others = "== other.hpp\n#pragma once\n" + block % ("bus", "Seat")
    assert written(tree, code, others) == block % ("car", "Engine") + "\n" + code


def test_the_projects_header_of_declarations_comes_first(tree):
    others = "== car_fwd.hpp\n#pragma once\nnamespace car { template <class T> class Box; }\n"
    code = "void pack(car::Box<int> *);\n"
    assert written(tree, code, others) == f'#include "car_fwd.hpp"\n\n{code}'
