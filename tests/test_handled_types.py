"""An include that provides a type which a file works with, and never names."""

from marked import assert_reports_marks, projects

API = """
    == colour.h
    #pragma once
    struct Colour { int red; };
    == api.h
    #pragma once
    #include <functional>
    #include <map>
    #include <vector>
    #include "colour.h"
    struct Registry {
        using Table = std::map<int, int>;
        const Table &all() const;
        std::vector<int> spare() const;
        Colour *favourite();
        Colour mixed();
        void each(std::function<void()> visit);
        void paint(Colour *);
    };
    == main.cc
    #include "api.h"
"""


@projects(
    a_returned_map=API
    + """
    #include <map>
    #include <utility>
    #include <vector> /*!*/
    int f(Registry r) { for (auto &entry : r.all()) return entry.second; return 0; }
    """,
    a_converted_argument=API
    + """
    #include <functional>
    #include <map> /*!*/
    void f(Registry r) { r.each([] {}); }
    """,
    a_result_by_value=API
    + """
    #include "colour.h"
    void f(Registry r) { auto c = r.mixed(); }
    """,
    a_pointer_that_is_passed_on=API
    + """
    #include "colour.h" /*!*/
    void f(Registry r) { r.paint(r.favourite()); }
    """,
)
def test_it_is_used_though_another_include_brings_it(tree, text):
    assert_reports_marks(tree, "unused-include", text)
