import re
from ipaddress import IPv6Address
from urllib.parse import urljoin, urlsplit

from support.oracle import oracle


@oracle("suffix-range-from-start")
def test_suffix_range_from_start(body, header):
    assert body and body.isascii()
    first, last = re.fullmatch(r"bytes=([0-9]*)-([0-9]*)", header).groups()
    assert first or last
    offsets = range(len(body))
    if not first:
        chosen = sorted(offsets[::-1][: int(last)])
    elif not last:
        chosen = offsets[int(first) :]
    else:
        assert int(first) <= int(last)
        chosen = [offset for offset in offsets if int(first) <= offset <= int(last)]
    if not chosen:
        return [416, f"bytes */{len(body)}", ""]
    content = "".join(body[offset] for offset in chosen)
    return [206, f"bytes {chosen[0]}-{chosen[-1]}/{len(body)}", content]


@oracle("resolved-path-loses-slash")
def test_resolved_path_loses_slash(base, reference):
    assert base.startswith("/") and reference
    assert not {".", ".."} & set(base.split("/"))
    for path in (base, reference):
        # urljoin departs from RFC 3986 on empty segments, so the contract leaves them out.
        assert "//" not in path and not set(path) & set("?#:;")
    return urlsplit(urljoin("https://example.org" + base, reference)).path


@oracle("ipv6-host-cut-at-colon")
def test_ipv6_host_cut_at_colon(authority):
    shape = re.fullmatch(r"(?:\[([^]]+)\]|[A-Za-z0-9.-]+)(?::[A-Za-z0-9+-]*)?", authority)
    assert shape
    if shape[1]:
        IPv6Address(shape[1])
    parts = urlsplit("//" + authority)
    return [parts.hostname, parts.port]
