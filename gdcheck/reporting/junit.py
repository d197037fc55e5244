"""A saved report as JUnit XML, for CI servers."""

import re
from xml.etree import ElementTree

from gdcheck.reporting.summary import STATUSES, Report, family_of, standing

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(report: Report) -> str:
    suite = ElementTree.Element(
        "testsuite", name="gdcheck", tests=str(len(report["claims"])), time=str(report["seconds"])
    )
    ElementTree.SubElement(
        ElementTree.SubElement(suite, "properties"), "property", name="seed", value=str(report["seed"])
    )
    for claim in report["claims"]:
        family = family_of(claim)
        test = ElementTree.SubElement(suite, "testcase", classname=family, name=claim["id"], time=str(claim["seconds"]))
        status = STATUSES.get(standing(claim))
        if element := "skipped" if claim.get("known_failure") else status and status.junit:
            message = claim.get("reason") or f"see {claim['counterexample']}"
            ElementTree.SubElement(test, element, message=message).text = claim.get("statement")
        counts = f"{claim['cases']} cases, {claim['inconclusive']} inconclusive, worst margin {claim['worst_margin']}"
        ElementTree.SubElement(test, "system-out").text = f"{claim['status']}: {counts}"
    for attribute, element in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{element}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n'
        + _NOT_XML.sub("\ufffd", ElementTree.tostring(root, "unicode"))
        + "\n"
    )
