"""Options that are tested where their header is not reached."""

import pytest
from marked import assert_reports_marks, files_of, projects

OPTIONS = """
    == options.h
    #pragma once
    #define WITH_PEAKS 1
    == main.c
    #include "options.h"
    #include "meter.h"
    int main(void) { return sizeof(struct meter) * WITH_PEAKS; }
"""
METER = """
    == meter.h
    #pragma once
    struct meter {{
    #ifdef WITH_PEAKS {}
        long peak;
    #endif
        long level;
    }};
"""
OTHER = """
    == other.c
    {}
    #include "meter.h"
    struct meter second;
"""


@projects(
    sources_disagree=OPTIONS + METER.format("/*!*/") + OTHER.format(""),
    sources_agree=OPTIONS + METER.format("") + OTHER.format('#include "options.h"'),
    an_unknown_header_may_set_it=OPTIONS + METER.format("") + OTHER.format('#include "config.h"'),
    a_flag_may_set_it=OPTIONS
    + METER.format("")
    + OTHER.format("")
    + "    == Makefile\n    CFLAGS = -DWITH_PEAKS\n",
    in_a_source=OPTIONS
    + METER.format("")
    + "    == other.c\n    #ifdef WITH_PEAKS /*!*/\n    int peaks;\n    #endif\n",
    an_opt_in_is_no_option=(OPTIONS + METER.format("") + OTHER.format(""))
    .replace("WITH_PEAKS", "METER_INTERNALS")
    .replace("options.h", "inside.h"),
)
def test_a_test_asks_for_the_header_of_options(tree, text):
    assert_reports_marks(tree, "missing-include", text)


@pytest.mark.parametrize(
    ("guarded", "safety"),
    [("struct meter {{\n{}long level;\n}};", "safe"), ("struct meter {{ int n; }};\n{}", "unsafe")],
)
def test_only_a_layout_in_dispute_is_changed_unasked(tree, guarded, safety):
    meter = "#pragma once\n" + guarded.format("#ifdef WITH_PEAKS\nlong peak;\n#endif\n")
    tree.write(files_of(OPTIONS + OTHER.format("")) | {"meter.h": meter + "\n"})
    fixes = [each["fix"] for each in tree.findings() if each["rule"] == "missing-include"]
    assert [fix["safety"] for fix in fixes] == [safety]
