"""The version mechanisms' expected values, checked against a package for each scheme."""

import re

import semantic_version
import semver
from debian.debian_support import version_compare

from support.oracle import oracle


@oracle("prerelease-numbers-sorted-as-text")
def test_sort_versions(versions):
    assert all(map(semver.Version.is_valid, versions))
    return sorted(versions, key=semver.Version.parse)


@oracle("tilde-suffix-outranks-the-release")
def test_compare(left, right):
    assert all(re.fullmatch(r"[0-9][0-9A-Za-z.+~]*", version) for version in (left, right))
    order = version_compare(left, right)
    return (order > 0) - (order < 0)


@oracle("caret-range-too-wide-below-one")
def test_allowed(spec, versions):
    assert re.fullmatch(r"\^[0-9]+\.[0-9]+\.[0-9]+", spec)
    assert all(re.fullmatch(r"[0-9]+(\.[0-9]+)*", version) for version in versions)
    admits = semantic_version.NpmSpec(spec).match
    return [version for version in versions if admits(semantic_version.Version(version))]
