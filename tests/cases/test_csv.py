import csv
import io
import re

from support.oracle import oracle

FIELD = r'(?:"(?:[^"]|"")*"|[^",\r\n]*)'


@oracle("doubled-quote-vanishes")
def test_doubled_quote_vanishes(record):
    assert record and "\0" not in record
    assert re.fullmatch(f"{FIELD}(?:,{FIELD})*", record)
    (fields,) = csv.reader(io.StringIO(record, newline=""), strict=True)
    return fields


@oracle("line-break-splits-record")
def test_line_break_splits_record(rows):
    assert all(len(row) >= 2 for row in rows)
    assert all(isinstance(field, str) for row in rows for field in row)
    output = io.StringIO(newline="")
    csv.writer(output).writerows(rows)
    return output.getvalue()
