"""Comments that hide findings, and the rule that finds the stale ones."""

import pytest
from marked import assert_reports_marks, fix, projects

STATIC = "static int hits;"


@pytest.mark.parametrize(
    ("code", "is_hidden"),
    [
        (f"{STATIC} // hdrlint: ignore[internal-linkage] one per file", True),
        (f"{STATIC} /* hdrlint: ignore[keyword-macro, internal-linkage] */", True),
        (f"{STATIC} // hdrlint: ignore[ALL]", True),
        (f"// hdrlint: ignore[internal-linkage]\n{STATIC}", True),
        (f"{STATIC}\n\n// hdrlint: ignore-file[internal-linkage]", True),
        (f"{STATIC} // NOLINT", True),
        (f"{STATIC} // NOLINT(internal-linkage)", True),
        (f"{STATIC} // NOLINT(build/namespaces)", True),
        (f"{STATIC} // NOLINT(bugprone-*, cert-*)", True),
        (f"// NOLINTNEXTLINE\n{STATIC}", True),
        (f"// NOLINTBEGIN(cert-dcl59-cpp)\n\n{STATIC}\n// NOLINTEND(cert-dcl59-cpp)", True),
        (f"// NOLINTBEGIN\n// NOLINTBEGIN\n// NOLINTEND\n{STATIC}\n// NOLINTEND", True),
        (f"// NOLINTBEGIN(cert-*)\n// NOLINTBEGIN\n// NOLINTEND\n{STATIC}", True),
        (f"// NOLINTBEGIN(cert-*)\n// NOLINTBEGIN(x)\n// NOLINTEND(cert-*)\n{STATIC}", False),
        (f"// NOLINTBEGIN(build/namespaces)\n// NOLINTEND\n{STATIC}", False),
        (f"// NOLINT(build/header_guard, build/namespaces)\n{STATIC}", False),
        (f"{STATIC} // hdrlint: ignore[keyword-macro]", False),
        (f"// hdrlint: ignore[internal-linkage]\n\n{STATIC}", False),
        (f"int f(void); // hdrlint: ignore[internal-linkage]\n{STATIC}", False),
        (f"{STATIC} // NOLINT(runtime/int)", False),
        (f"{STATIC} // NOLINTNEXTLINE", False),
        (f"// NOLINTBEGIN\n// NOLINTEND\n{STATIC}", False),
        ('static char *note = "// NOLINT";', False),
    ],
)
def test_forms(tree, code, is_hidden):
    tree.write({"a.h": f"#pragma once\n{code}\n"})
    assert len(tree.findings("--select", "internal-linkage")) == (0 if is_hidden else 1)


@pytest.mark.parametrize(
    "comment",
    [
        "hdrlint: ignore[missing-guard]",
        "hdrlint: ignore-file[missing-guard]",
        "NOLINT(build/header_guard)",
    ],
)
def test_a_finding_about_the_whole_file_can_be_hidden(tree, comment):
    assert tree.write({"a.h": f"// Copyright\n\n// {comment}\nint f(void);\n"}).places() == []


def test_cpplints_category_for_literals(tree):
    header = "#pragma once\nusing namespace std::literals;{}\n"
    tree.write({"a.h": header.format(" // NOLINT(build/namespaces_literals)")})
    assert tree.write({"b.h": header.format("")}).places() == ["using-namespace-in-header b.h:2"]


@pytest.mark.parametrize(
    ("comment", "is_kept"),
    [
        ("// registers the codec  // IWYU pragma: keep", True),
        ("// NOLINT(x) /* IWYU pragma: export */", True),
        ("/// IWYU pragma: keep", True),
        ("// IWYU pragma: no_forward_declare X // IWYU pragma: keep", True),
        ("// needs no IWYU pragma: keep", False),
    ],
)
def test_iwyus_keep_counts_anywhere_in_the_line(tree, comment, is_kept):
    tree.write({"a.c": f"#include <math.h> {comment}\nint a;\n"}).run("--fix")
    assert ("math.h" in tree.read("a.c")) == is_kept


@projects(
    comments="""
    == a.h
    #pragma once
    static int used; // hdrlint: ignore[internal-linkage]
    extern int stale; /*!*/ // hdrlint: ignore[internal-linkage]
    extern int misspelt; /*!*/ // hdrlint: ignore[internal-linkgae]
    extern int not_selected; // hdrlint: ignore[keyword-macro]
    extern int for_another_tool; // NOLINT
    == b.h
    /*!*/ // hdrlint: ignore-file[internal-linkage]
    """
)
def test_unused_suppression(tree, text):
    assert_reports_marks(tree, "unused-suppression,internal-linkage", text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("int f(); // hdrlint: ignore[keyword-macro] why", "int f();"),
        ("int f(); /* hdrlint: ignore[keyword-macro] why */ int g();", "int f(); int g();"),
        ("// hdrlint: ignore[keyword-macro]\nint f();", "int f();"),
        ("int f(); // see g; hdrlint: ignore[keyword-macro]", "int f(); // see g;"),
        ("int f(); // hdrlint: ignore[keyword-macro] NOLINT(x)", "int f(); // NOLINT(x)"),
        ("/* hdrlint: ignore[keyword-macro] a\n b */\nint f();", "/* a\n b */\nint f();"),
        ("int f(); /* g */// hdrlint: ignore[keyword-macro]", "int f(); /* g */"),
        (
            f"{STATIC} // hdrlint: ignore[ keyword-macro, internal-linkage ]",
            f"{STATIC} // hdrlint: ignore[ internal-linkage ]",
        ),
        (
            f"{STATIC} // hdrlint: ignore[internal-linkage] hdrlint: ignore[keyword-macro]",
            f"{STATIC} // hdrlint: ignore[internal-linkage]",
        ),
        (
            f"{STATIC} // hdrlint: ignore[keyword-macro, internal-linkage] why",
            f"{STATIC} // hdrlint: ignore[internal-linkage] why",
        ),
    ],
)
def test_stale_suppression_is_removed(tree, before, after):
    rules = "unused-suppression,keyword-macro,internal-linkage"
    fix(tree, rules, f"== a.h\n#pragma once\n{before}\n")
    assert tree.read("a.h") == f"#pragma once\n{after}\n"
