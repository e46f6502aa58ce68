"""The `junit` format: a suite for each file with findings, and a failed case for each finding."""

import re
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hdrlint.engine import Diagnostic
from hdrlint.report.model import Report, Span, printable, shown_path
from hdrlint.report.text import remarks


def render(report: Report) -> Iterator[Span]:
    count = len(report.findings)
    suites = Element("testsuites", name="hdrlint", tests=str(count or 1), failures=str(count))
    for path, group in groupby(report.findings, lambda finding: shown_path(finding.path)):
        cases = [_case(finding, path, report) for finding in group]
        size = str(len(cases))
        SubElement(suites, "testsuite", name=path, tests=size, failures=size).extend(cases)
    if not count:  # some servers take a report without tests for a failure
        suite = SubElement(suites, "testsuite", name="hdrlint", tests="1", failures="0")
        SubElement(suite, "testcase", name="no findings", classname="hdrlint")
    indent(suites)
    text = re.sub("[\ufffe\uffff]", "\ufffd", printable(tostring(suites, "unicode")))
    yield '<?xml version="1.0" encoding="UTF-8"?>\n', ""
    yield text.encode("ascii", "xmlcharrefreplace").decode() + "\n", ""  # right in any locale


def _case(finding: Diagnostic, path: str, report: Report) -> Element:
    place = f"{finding.line}:{finding.column}"
    name = f"{finding.rule} at {place}"
    case = Element("testcase", name=name, classname=path, file=path, line=str(finding.line))
    lines = [f"{path}:{place}: {finding.severity}[{finding.rule}]: {finding.message}"]
    lines += [f"{label}: {text}" for label, text in remarks(finding, report)]
    SubElement(case, "failure", message=finding.message, type=finding.rule).text = "\n".join(lines)
    return case
